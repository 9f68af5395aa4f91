"""The resident process: it holds the lock, keeps a store open, and outlives whatever goes wrong."""

from __future__ import annotations

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import habitus.version as version
from habitus.config import Settings, load_settings
from habitus.core.facade import Habitus
from habitus.core.health import DAEMON_LOCK, DaemonState, daemon_file, daemon_state
from habitus.daemon.jobs import Jobs
from habitus.daemon.schedule import Schedule
from habitus.daemon.services.base import daemon_command
from habitus.daemon.watching import Watcher
from habitus.errors import HabitusError
from habitus.store.db.errors import DamagedStoreError
from habitus.store.db.locks import try_lock
from habitus.store.keys import keychain
from habitus.system.clock import now
from habitus.system.files import write_atomic
from habitus.system.logfile import log_to
from habitus.system.paths import Paths
from habitus.system.processes import NO_WINDOW

log = logging.getLogger(__name__)

_TICK_SECONDS = 2
_UPGRADE_SECONDS = 10
"""Time for an installer to finish writing the files."""
_RETRIED = ("scan", "learn", "publish")
"""The other jobs wait for their next turn."""
_LONGEST_WAIT_FOR_STORE = 15


def run_in_foreground() -> None:
    """Until it is interrupted or terminated."""
    paths = Paths.locate()
    keychain.ask_from_another_process()
    try:
        log_to(paths.logs / "daemon.log")
        if sys.stderr:
            log_to(None)
        _run(paths)
    except (HabitusError, OSError) as error:
        sys.exit(f"habitus: {error}")


def _run(paths: Paths) -> None:
    lock = try_lock(paths, DAEMON_LOCK, wait=1)
    if lock is None:
        holder = daemon_state(paths)
        since = f", since {holder.started_at.astimezone():%Y-%m-%d %H:%M}" if holder.started_at else ""
        raise HabitusError(
            f"A daemon is already running for {paths.home} (process {holder.pid}{since}). "
            "`habitus daemon restart` starts it afresh."
        )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    daemon = _Daemon(paths)
    upgraded = False
    try:
        with suppress(KeyboardInterrupt):
            daemon.run()
            upgraded = True
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        daemon.close()
        lock.release()
    if upgraded:
        if sys.platform == "win32":
            # There `execv` ends this process, and so leaves the control of the logon task.
            sys.exit(subprocess.call(daemon_command(), creationflags=NO_WINDOW))
        os.execv(sys.executable, daemon_command())


class _Daemon:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._state = DaemonState(running=True, pid=os.getpid(), started_at=now())
        self._written: DaemonState | None = None
        self._problems: dict[str, str] = {}
        self._settings: Settings | None = None
        self._config_fingerprint: object = object()
        self._jobs: Jobs | None = None
        self._schedule = Schedule()
        self._watcher = Watcher(self._schedule.touch)

    def run(self) -> None:
        """Returns once another version of habitus has been installed."""
        log.info("started, version %s, process %d", version.VERSION, os.getpid())
        code = _fingerprint(Path(version.__file__))
        wait = 1
        while _fingerprint(Path(version.__file__)) in (code, None):
            self._announce()
            self._follow_config()
            if self._jobs and self._jobs.habitus.store.db.is_replaced():
                self._close_store()
            # Without a good config the exclusions are unknown, so nothing may be read.
            if self._jobs is None and self._settings:
                self._attempt("store", self._open_store)
            if self._jobs:
                self._step(self._jobs)
            if self._jobs:
                wait = 1
            else:
                self._announce()
                time.sleep(wait := min(wait * 2, _LONGEST_WAIT_FOR_STORE))
        log.info("habitus was upgraded, so the daemon starts again")
        time.sleep(_UPGRADE_SECONDS)

    def close(self) -> None:
        self._watcher.stop()
        self._schedule.close()
        self._close_store()
        with suppress(OSError):
            daemon_file(self._paths).unlink()
        log.info("stopped")

    def _step(self, jobs: Jobs) -> None:
        due, touched = self._schedule.take(_TICK_SECONDS)
        self._follow_config()
        if self._jobs is not jobs:
            return
        work: dict[str, Callable[[], None]] = {"scan": partial(jobs.read, touched)} if touched else {}
        work |= {name: job for name, job in jobs.by_name.items() if name in due}
        for name, job in {**work, "notice": jobs.notice_changes}.items():
            if self._jobs is None:
                return
            if self._attempt(name, job):
                self._schedule.succeeded(name)
            elif name in _RETRIED:
                self._schedule.retry(name)

    def _attempt(self, name: str, job: Callable[[], None]) -> bool:
        try:
            job()
        except (HabitusError, OSError) as error:
            self._note("store" if isinstance(error, DamagedStoreError) else name, str(error))
            if isinstance(error, DamagedStoreError):
                self._close_store()
        except Exception as error:
            log.exception("%s failed", name)
            self._problems[name] = f"The daemon's {name} failed ({type(error).__name__}); see `habitus daemon logs`."
        else:
            self._problems.pop(name, None)
            return True
        return False

    def _note(self, name: str, problem: str) -> None:
        if self._problems.get(name) != problem:
            log.error("%s: %s", name, problem)
        self._problems[name] = problem

    def _follow_config(self) -> None:
        if self._config_fingerprint == (fingerprint := _fingerprint(self._paths.config)):
            return
        self._config_fingerprint = fingerprint
        try:
            settings = load_settings(self._paths.config)
        except HabitusError as error:
            self._note(
                "config", f"{error} The daemon " + ("keeps its last good settings." if self._settings else "waits.")
            )
            return
        self._problems.pop("config", None)
        if self._settings not in (None, settings):
            log.info("the config changed")
            self._close_store()
        self._settings = settings

    def _open_store(self) -> None:
        opened = Habitus(self._paths, self._settings)
        self._jobs = Jobs(opened, self._schedule, self._watcher)

    def _close_store(self) -> None:
        jobs, self._jobs = self._jobs, None
        if jobs:
            jobs.habitus.close()

    def _announce(self) -> None:
        problems = self._problems | ({"watch": self._watcher.problem} if self._watcher.problem else {})
        state = self._state.model_copy(
            update={"problems": problems, "suggestions": self._jobs.suggestions if self._jobs else 0}
        )
        if state != self._written:
            with suppress(OSError):
                write_atomic(daemon_file(self._paths), state.model_dump_json())
                self._written = state


def _fingerprint(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
