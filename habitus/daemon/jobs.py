"""The daemon's work on one open store."""

from __future__ import annotations

import ctypes
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from habitus.core.facade import Habitus
from habitus.core.pruning import suggestions
from habitus.core.retention import drop_old_events
from habitus.daemon.agenda import Agenda
from habitus.daemon.devices import SOON_SECONDS, DeviceSync
from habitus.daemon.handoffs import HandoffMonitor
from habitus.daemon.watching import Watcher
from habitus.errors import HabitusError
from habitus.ingest.importer import enabled_sources, roots_of
from habitus.ingest.reports import Report
from habitus.store.backups import back_up_if_due
from habitus.system.files import private_folder

log = logging.getLogger(__name__)

_HOOKS = "<hooks>"
_HOUR = 3600
_LONGEST_BACKOFF = _HOUR


class Jobs:
    def __init__(self, habitus: Habitus, agenda: Agenda, watcher: Watcher) -> None:
        self.habitus = habitus
        self.suggestions = 0
        self._agenda = agenda
        self._watcher = watcher
        self._published: object = None
        self._failures = 0
        self._retry_at = 0.0
        self._devices = DeviceSync(habitus)
        self._lookout = HandoffMonitor(habitus)
        self.by_name: dict[str, Callable[[], None]] = {
            "scan": self.scan,
            "handoffs": self._lookout.write,
            "devices": self._devices.sync,
            "learn": self.learn,
            "publish": self.publish,
            "index": self.index,
            "backup": self.back_up,
            "tidy": self.tidy,
        }
        """In the order they run."""
        settings = habitus.settings
        agenda.repeat(
            {
                "scan": settings.daemon.poll_seconds,
                "devices": settings.devices.sync_seconds,
                "publish": _HOUR / 4,
                "index": _HOUR,
                "backup": min(_HOUR, settings.backup.every_hours * _HOUR),
                "tidy": 6 * _HOUR,
            }
        )

    def scan(self) -> None:
        self._watch()
        self._after_reading(self.habitus.syncing.read())
        _give_memory_back(self.habitus)

    def read(self, touched: Mapping[str, set[Path]]) -> None:
        if any(not path.is_file() for paths in touched.values() for path in paths):
            self._watch()
        self._after_reading(self.habitus.syncing.read(touched=touched))

    def notice_changes(self) -> None:
        """Other processes write to the store too."""
        self.habitus.worker.reap()
        if self._lookout.has_work():
            self._agenda.ask("handoffs")
        if self._devices.is_behind():
            self._agenda.ask("devices", after=SOON_SECONDS)
        if time.monotonic() >= self._retry_at and self.habitus.syncing.has_work():
            self._agenda.ask("learn")
        if self._state() != self._published:
            self._agenda.ask("publish")

    def learn(self) -> None:
        try:
            notes = self.habitus.syncing.learn(lambda *_: self._publish_if_changed())
        except Exception:
            self._failures += 1
            self._retry_at = time.monotonic() + min(15 * 2**self._failures, _LONGEST_BACKOFF)
            raise
        self._failures = 0
        for note in notes:
            log.warning("%s", note)
        self._publish_if_changed()
        self._agenda.ask("index", after=1)
        _give_memory_back(self.habitus)

    def publish(self) -> None:
        self._published = self._state()
        if problems := self.habitus.publish():
            raise HabitusError(" ".join(problems))

    def index(self) -> None:
        """Conversations are indexed a step at a time, so that a new message never waits long."""
        if time.monotonic() >= self._retry_at and self.habitus.syncing.sample_conversations():
            self._agenda.ask("index", after=1)
        else:
            self.habitus.syncing.keep_index()

    def back_up(self) -> None:
        backup = self.habitus.settings.backup
        if made := back_up_if_due(self.habitus.store, backup.every_hours, backup.keep):
            log.info("backed up to %s", made)
            _give_memory_back(self.habitus)

    def tidy(self) -> None:
        drop_old_events(self.habitus)
        self.suggestions = len(suggestions(self.habitus.store))
        _give_memory_back(self.habitus)

    def _publish_if_changed(self) -> None:
        if self._state() != self._published:
            with suppress(HabitusError):
                self.publish()

    def _state(self) -> object:
        db = self.habitus.store.db
        return (
            db.changes("memories"),
            [*self.habitus.store.erasures.unfinished()],
            db.value("SELECT count(*) FROM projects"),
        )

    def _after_reading(self, report: Report) -> None:
        self._lookout.note(report.conversations)
        for tool, tally in report.tools.items():
            if tally.typed:
                log.info("%s: %d new typed message(s)", tool, tally.typed)
        if self._state() != self._published:
            self._watch()

    def _watch(self) -> None:
        habitus, places = self.habitus, self.habitus.places()
        roots = {source.name: roots_of(source, habitus, places) for source in enabled_sources(habitus)}
        drops = [private_folder(folder) for folder in (habitus.paths.spool, self._lookout.requests)]
        if self._watcher.watch(roots | {_HOOKS: drops}):
            # What was written while the watches were being set up sends no event.
            self._agenda.ask("scan", after=0.5)


def _give_memory_back(habitus: Habitus) -> None:
    habitus.store.db.value("PRAGMA shrink_memory")
    # glibc keeps what a big import freed; other systems have no such call.
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
