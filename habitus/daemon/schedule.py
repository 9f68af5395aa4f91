"""When the daemon's jobs are due. APScheduler keeps the time, and hands each due job to the daemon's main thread.

Jobs run there, one at a time, so that a signal to stop can interrupt a long one.
"""

from __future__ import annotations

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, timedelta
from pathlib import Path
from queue import Empty, SimpleQueue

from apscheduler.executors.debug import DebugExecutor
from apscheduler.jobstores.base import ConflictingIdError, JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.date import DateTrigger
from apscheduler.triggers.interval import IntervalTrigger

from habitus.system.clock import now

log = logging.getLogger(__name__)

_JUMP_SECONDS = 10
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 10, 3600


class Schedule:
    def __init__(self) -> None:
        self._due: SimpleQueue[str | tuple[str, Path]] = SimpleQueue()
        self._failures = Counter[str]()
        self._intervals: Mapping[str, float] = {}
        self._offset = time.time() - time.monotonic()
        self._scheduler = BackgroundScheduler(
            timezone=UTC, executors={"default": DebugExecutor()}, job_defaults={"misfire_grace_time": None}
        )
        self._scheduler.start()

    def repeat(self, intervals: Mapping[str, float]) -> None:
        """Start afresh: each job is due now, and then every so many seconds."""
        self._intervals = intervals
        self._scheduler.remove_all_jobs()
        for job, seconds in intervals.items():
            self._scheduler.add_job(self._due.put, IntervalTrigger(seconds=seconds, timezone=UTC), [job])
            self._due.put(job)

    def ask(self, job: str, after: float = 0) -> None:
        """Make the job due once. Asking again before then does not put it off."""
        if after:
            self._once(job, after, f"soon {job}")
        else:
            self._due.put(job)

    def retry(self, job: str) -> None:
        """Make a job that failed due again, after twice as long each time."""
        if not self.is_retrying(job):
            seconds = min(_FIRST_RETRY_SECONDS * 2 ** self._failures[job], _LONGEST_RETRY_SECONDS)
            self._failures[job] += 1
            self._once(job, seconds, f"retry {job}")

    def succeeded(self, job: str) -> None:
        if self._failures.pop(job, 0):
            with suppress(JobLookupError):
                self._scheduler.remove_job(f"retry {job}")

    def is_retrying(self, job: str) -> bool:
        return self._scheduler.get_job(f"retry {job}") is not None

    def touch(self, source: str, path: Path) -> None:
        """Note that a watched file changed."""
        self._due.put((source, path))

    def take(self, timeout: float) -> tuple[set[str], dict[str, set[Path]]]:
        """The jobs that are due and the paths that changed, waiting up to `timeout` for either."""
        offset = time.time() - time.monotonic()
        if abs(offset - self._offset) > _JUMP_SECONDS:
            # The scheduler goes by the wall clock, and would wait out a jump backwards.
            log.info("the clock jumped, or the machine slept")
            self.repeat(self._intervals)
        self._offset = offset
        jobs, touched = set(), defaultdict(set)
        with suppress(Empty):
            due = self._due.get(timeout=timeout)
            while True:
                if isinstance(due, str):
                    jobs.add(due)
                else:
                    touched[due[0]].add(due[1])
                due = self._due.get_nowait()
        return jobs, touched

    def close(self) -> None:
        self._scheduler.shutdown(wait=False)

    def _once(self, job: str, seconds: float, name: str) -> None:
        with suppress(ConflictingIdError):
            self._scheduler.add_job(self._due.put, DateTrigger(now() + timedelta(seconds=seconds), UTC), [job], id=name)
