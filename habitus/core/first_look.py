"""Learns from the newest conversations alone, so that a first profile shows within seconds."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from habitus.context import Context
from habitus.core.syncing import Syncing
from habitus.ingest.reports import Progress

SECONDS, MOST_SECONDS = 5, 30
"""How long it takes; and how long while it has too few memories to show. Preparing the model does not count."""
_ENOUGH_MEMORIES = 3
_ROUND_MESSAGES = 80


class _RoundIsFullError(Exception):
    """Reading can stop at any report of progress, and go on later."""


class FirstLook:
    def __init__(self, context: Context, progress: Progress) -> None:
        self._store, self._syncing, self._progress = context.store, Syncing(context), progress
        self._started = time.monotonic()

    def take(self, here: Path | None) -> bool:
        """Read and learn in turns. True if so little is left that a sync will finish it at once."""
        while True:
            with suppress(_RoundIsFullError):
                self._syncing.read(self._while_reading, here=here, newest_first=True)
                if len(self._store.backlog) < _ROUND_MESSAGES:
                    return True
            self._syncing.learn(self._while_learning, self._is_late)
            if self._is_late():
                return False

    def _while_reading(self, stage: str, done: int, total: int) -> None:
        if len(self._store.backlog) >= _ROUND_MESSAGES or self._is_late():
            raise _RoundIsFullError

    def _while_learning(self, stage: str, done: int, total: int) -> None:
        if stage == "preparing":
            self._started = time.monotonic()
            self._progress("preparing", done, total)
        else:
            self._progress("learning", int(10 * (time.monotonic() - self._started)), 10 * self._seconds())

    def _seconds(self) -> int:
        return SECONDS if self._store.memories.counts().get("active", 0) >= _ENOUGH_MEMORIES else MOST_SECONDS

    def _is_late(self) -> bool:
        return time.monotonic() - self._started > self._seconds()
