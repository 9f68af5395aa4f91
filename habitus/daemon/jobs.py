"""The daemon's work on one open store."""

from __future__ import annotations

import ctypes
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from habitus.core.facade import Habitus
from habitus.core.pruning import suggestions
from habitus.core.retention import drop_old_events
from habitus.daemon.devices import SOON_SECONDS, DeviceSync
from habitus.daemon.polishing import polish_if_due
from habitus.daemon.schedule import Schedule
from habitus.daemon.watching import Watcher
from habitus.errors import HabitusError
from habitus.handoff.service.monitor import HandoffMonitor
from habitus.ingest.importer import enabled_sources, roots_of
from habitus.ingest.reports import Report
from habitus.store.backups import back_up_if_due
from habitus.system.files import private_folder

log = logging.getLogger(__name__)

_HOOKS = "<hooks>"
_HOUR = 3600


class Jobs:
    def __init__(self, habitus: Habitus, schedule: Schedule, watcher: Watcher) -> None:
        self.habitus = habitus
        self.suggestions = 0
        self._schedule = schedule
        self._watcher = watcher
        self._published: object = None
        self._devices = DeviceSync(habitus)
        self._handoff_monitor = HandoffMonitor(habitus)
        self.by_name: dict[str, Callable[[], None]] = {
            "scan": self.scan,
            "handoffs": self._handoff_monitor.write,
            "devices": self._devices.sync,
            "learn": self.learn,
            "publish": self.publish,
            "index": self.index,
            "backup": self.back_up,
            "tidy": self.tidy,
            "polish": lambda: polish_if_due(habitus),
        }
        """In the order they run."""
        settings = habitus.settings
        schedule.repeat(
            {
                "scan": settings.daemon.poll_seconds,
                "devices": settings.devices.sync_seconds,
                "publish": _HOUR / 4,
                "index": _HOUR,
                "backup": min(_HOUR, settings.backup.every_hours * _HOUR),
                "tidy": 6 * _HOUR,
                "polish": _HOUR,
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
        """Ask for the jobs that the store's state calls for. Other processes write to it too."""
        self.habitus.worker.reap()
        if self.habitus.store.redated.clock_went_back():
            self.habitus.store.update_memories()
        if self._handoff_monitor.has_work():
            self._schedule.ask("handoffs")
        if self._devices.is_behind():
            self._schedule.ask("devices", after=SOON_SECONDS)
        if not self._schedule.is_retrying("learn") and self.habitus.syncing.has_work():
            self._schedule.ask("learn")
        if self._state() != self._published:
            self._schedule.ask("publish")

    def learn(self) -> None:
        for note in self.habitus.syncing.learn(lambda *_: self._publish_if_changed(), polite=True):
            log.warning("%s", note)
        self._publish_if_changed()
        self._schedule.ask("index", after=1)
        _give_memory_back(self.habitus)

    def publish(self) -> None:
        self._published = self._state()
        if problems := self.habitus.publish():
            raise HabitusError(" ".join(problems))

    def index(self) -> None:
        """Conversations are indexed a step at a time, so that a new message never waits long."""
        if not self._schedule.is_retrying("learn") and self.habitus.syncing.sample_conversations():
            self._schedule.ask("index", after=1)
        else:
            self.habitus.syncing.keep_index()

    def back_up(self) -> None:
        backup = self.habitus.settings.backup
        if made := back_up_if_due(self.habitus.store, backup.every_hours, backup.keep):
            log.info("backed up to %s", made)
            _give_memory_back(self.habitus)

    def tidy(self) -> None:
        drop_old_events(self.habitus)
        self.suggestions = len(suggestions(self.habitus))
        _give_memory_back(self.habitus)

    def _publish_if_changed(self) -> None:
        """Write the packs between two steps of learning, which may take long."""
        if self._state() != self._published:
            try:
                self.publish()
            except (HabitusError, OSError):
                # Learning goes on. As a job of its own, the failure is reported and tried again.
                self._schedule.ask("publish")

    def _state(self) -> object:
        """Differs whenever the packs may be out of date."""
        store = self.habitus.store
        return store.db.changes("memories"), [*store.erasures.unfinished()], store.projects.all(), store.spaces.all()

    def _after_reading(self, report: Report) -> None:
        self._handoff_monitor.note(report.conversations)
        for tool, tally in report.tools.items():
            if tally.typed:
                log.info("%s: %d new typed message(s)", tool, tally.typed)
        if self._state() != self._published:
            self._watch()

    def _watch(self) -> None:
        habitus, places = self.habitus, self.habitus.places()
        roots = {source.name: roots_of(source, habitus, places) for source in enabled_sources(habitus)}
        from_hooks = [
            private_folder(folder) for folder in (habitus.paths.captured_prompts, self._handoff_monitor.requests)
        ]
        if self._watcher.watch(roots | {_HOOKS: from_hooks}):
            # What was written while the watches were being set up sends no event.
            self._schedule.ask("scan", after=0.5)


def _give_memory_back(habitus: Habitus) -> None:
    habitus.store.db.release_memory()
    # glibc keeps what a big import freed; other systems have no such call.
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
