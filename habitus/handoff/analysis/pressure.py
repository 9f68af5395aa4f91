"""How full the context window is."""

from __future__ import annotations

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


class Gauge:
    def __init__(self) -> None:
        self._tokens: int | None = None
        self._window: int | None = None
        self._model = ""
        self._most = 0

    def see(self, event: Event) -> None:
        if event.model and event.model != self._model:
            self._model, self._most = event.model, 0
        self._window = event.context_window or self._window
        if event.injection == "compaction":
            # Some tools log the usage from before the compaction here, so it is unknown until the next reply.
            self._tokens = None
        elif event.context_tokens:
            self._tokens, self._most = event.context_tokens, max(self._most, event.context_tokens)

    def pressure(self) -> Pressure:
        window = self._window or next((size for name, size in _WINDOWS.items() if name in self._model.lower()), None)
        if not self._window and window and self._most > window * 1.1:
            window = max(window, _LARGE)
        share = round(self._tokens / window, 3) if self._tokens and window else None
        return Pressure(tokens=self._tokens, window=window, share=share)
