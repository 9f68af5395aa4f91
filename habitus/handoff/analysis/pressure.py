"""How full the context window is."""

from __future__ import annotations

from collections.abc import Iterable

from habitus.handoff.contract import Pressure
from habitus.model import Event

_LARGE = 1_000_000
_WINDOWS = {
    "[1m]": _LARGE,
    "claude": 200_000,
    "gemini": 1_048_576,
    "gpt-4.1": 1_047_576,
    "gpt-4o": 128_000,
    "gpt-5": 272_000,
    "qwen3-coder": 262_144,
    "deepseek": 128_000,
}
"""By a part of the model's name, for logs that do not give the window."""


def pressure_of(events: Iterable[Event]) -> Pressure:
    """The latest usage against the window. Usage above the window that a model's name suggests proves a larger one."""
    tokens, window, model, most = None, None, "", 0
    for event in events:
        if event.model and event.model != model:
            model, most = event.model, 0
        window = event.context_window or window
        if event.injection == "compaction":
            # Some tools log the usage from before the compaction here, so it is unknown until the next reply.
            tokens = None
        elif event.context_tokens:
            tokens, most = event.context_tokens, max(most, event.context_tokens)
    if window is None and (usual := next((size for name, size in _WINDOWS.items() if name in model.lower()), None)):
        window = usual if most <= usual else max(most, _LARGE)
    return Pressure(tokens=tokens, window=window, share=round(tokens / window, 3) if tokens and window else None)
