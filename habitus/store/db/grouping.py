"""Committing the writes of several logs together.

Events' keys are random, so a commit encrypts and writes a page of their index for nearly every event once the store is
large, unless it holds enough events for them to share pages.
"""

from __future__ import annotations

from collections.abc import Callable

from habitus.store.db.database import Database

_MOST_ROWS = 4000
"""Others wait for the write lock while these are written."""


class GroupedWrites:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._waiting: list[Callable[[], None]] = []
        self._rows = 0
        self._committed = 0

    def add(self, write: Callable[[], None], rows: int = 1) -> None:
        self._waiting.append(write)
        self._rows += rows

    def is_due(self) -> bool:
        """Groups start small and double, so that the worker soon has something to do."""
        return self._rows > min(self._committed, _MOST_ROWS)

    def commit(self) -> None:
        writes, self._waiting = self._waiting, []
        self._committed, self._rows = self._committed + self._rows, 0
        with self._db.writing():
            for write in writes:
                write()
