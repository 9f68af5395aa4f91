"""What the daemon has yet to do. The scheduler and the watcher add to it from their own threads."""

from __future__ import annotations

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC
from pathlib import Path

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.interval import IntervalTrigger

log = logging.getLogger(__name__)

_JUMP_SECONDS = 10


class Agenda:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._due: dict[str, float] = {}
        self._touched: dict[str, set[Path]] = defaultdict(set)
        self._intervals: Mapping[str, float] = {}
        self._offset = time.time() - time.monotonic()
        # A job only adds a name to the agenda, so it needs no thread of its own.
        self._scheduler = BackgroundScheduler(timezone=UTC, executors={"default": DebugExecutor()})
        self._scheduler.start()

    def repeat(self, intervals: Mapping[str, float]) -> None:
        """Ask for each job now, and then every so many seconds."""
        self._intervals = intervals
        for job, seconds in intervals.items():
            trigger = IntervalTrigger(seconds=seconds, timezone=UTC)
            self._scheduler.add_job(
                self.ask, trigger, [job], id=job, replace_existing=True, coalesce=True, misfire_grace_time=None
            )
            self.ask(job)

    def ask(self, job: str, after: float = 0) -> None:
        with self._changed:
            due = time.monotonic() + after
            self._due[job] = min(due, self._due.get(job, due))
            self._changed.notify()

    def touch(self, owner: str, path: Path) -> None:
        with self._changed:
            self._touched[owner].add(path)
            self._changed.notify()

    def take(self, timeout: float) -> tuple[set[str], dict[str, set[Path]]]:
        """The jobs that are due and the paths that changed, waiting up to `timeout` for either."""
        offset = time.time() - time.monotonic()
        if abs(offset - self._offset) > _JUMP_SECONDS:
            # The scheduler goes by the wall clock, and would wait out a jump backwards.
            log.info("the clock jumped, or the machine slept")
            self.repeat(self._intervals)
        self._offset = offset
        with self._changed:
            if not self._touched:
                self._changed.wait(max(min([timeout, *(due - time.monotonic() for due in self._due.values())]), 0))
            jobs = {job for job, due in self._due.items() if due <= time.monotonic()}
            self._due = {job: due for job, due in self._due.items() if job not in jobs}
            touched, self._touched = self._touched, defaultdict(set)
        return jobs, touched

    def close(self) -> None:
        self._scheduler.shutdown(wait=False)
