"""The threads that do the TUI's work, and its undo stack."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.ui.tui.changes import Change, Undo

T = TypeVar("T")


class TaskQueue:
    """Changes are made one at a time, in the order of the keys. Reading waits for neither them nor the packs."""

    def __init__(self, habitus: Habitus) -> None:
        self._habitus = habitus
        self._readers = ThreadPoolExecutor(4, "read")
        self._writer = ThreadPoolExecutor(1, "write")
        self._history: list[tuple[Change, Undo]] = []
        self._unpublished = False

    async def read(self, query: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._readers.submit(query))

    def apply(self, change: Change) -> asyncio.Future[Change]:
        def make() -> Change:
            if undo := change.make(self._habitus):
                self._history.append((change, undo))
            else:
                # What cannot be undone may have taken away what earlier changes were made to.
                self._history = [step for step in self._history if not set(step[0].ids) & set(change.ids)]
            return change

        return self._write(make)

    def undo(self) -> asyncio.Future[Change]:
        """Gives the change that was taken back."""

        def take_back() -> Change:
            if not self._history:
                raise HabitusError("There is nothing to undo.")
            change, undo = self._history[-1]
            undo()
            self._history.pop()
            return change

        return self._write(take_back)

    def publish(self) -> list[str]:
        """Rewrite the packs if anything has changed. Returns the problems."""
        if not self._unpublished:
            return []
        self._unpublished = False
        return self._habitus.publish()

    def close(self) -> list[str]:
        """Finish the changes that are still queued, so that quitting at once loses none."""
        self._writer.shutdown()
        self._readers.shutdown(cancel_futures=True)
        return self.publish()

    def _write(self, step: Callable[[], Change]) -> asyncio.Future[Change]:
        def run() -> Change:
            change = step()
            self._unpublished = True
            return change

        return asyncio.shield(asyncio.wrap_future(self._writer.submit(run)))
