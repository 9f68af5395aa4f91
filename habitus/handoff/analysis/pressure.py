"""How full the context window is."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from habitus.handoff.contract import Pressure
from habitus.model import Event

_LARGE = 1_000_000


@cache
def _windows() -> dict[str, int]:
    return tomllib.loads(Path(__file__).with_name("windows.toml").read_text(encoding="utf-8"))


def _usual_window(model: str) -> int | None:
    return next((size for pattern, size in _windows().items() if re.search(pattern, model.lower())), None)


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
    if window is None and (usual := _usual_window(model)):
        window = usual if most <= usual else max(most, _LARGE)
    return Pressure(tokens=tokens, window=window, share=round(tokens / window, 3) if tokens and window else None)
