"""Reading logs into the journal."""

from __future__ import annotations

import logging
import os
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import orjson

from habitus.context import Context
from habitus.ingest.cleaning import Cleaner
from habitus.ingest.exclusions import ExclusionFilter
from habitus.ingest.reports import Report
from habitus.model import Event
from habitus.places import Places
from habitus.sources.base import Batch, Source, UnreadableLogError
from habitus.sources.registry import all_sources
from habitus.store.db.grouping import GroupedWrites
from habitus.store.db.identifiers import message_key
from habitus.store.db.locks import locked
from habitus.store.forgetting import Tombstones
from habitus.store.tables.journal import Selection
from habitus.store.tables.logs import LogState
from habitus.system.clock import now

log = logging.getLogger(__name__)

COPY = "a copy of a conversation read from its own tool"
_CHARS_A_ROW = 2000
"""A long text counts as several rows, which bounds the memory of a group."""


class Log(NamedTuple):
    source: Source
    path: Path
    stamp: str
    modified: float
    size: int

    @classmethod
    def at(cls, source: Source, path: Path, stamp: str | None = None) -> Log:
        status = path.stat()
        # A database's latest writes are in its write-ahead log.
        written = os.path.getmtime(wal) if os.path.exists(wal := f"{path}-wal") else 0
        return cls(source, path, stamp or source.stamp(path), max(status.st_mtime, written), status.st_size)


def roots_of(source: Source, context: Context, places: Places) -> list[Path]:
    extra = [Path(root).expanduser() for root in context.settings.sources.extra_roots.get(source.name, ())]
    return list(dict.fromkeys([*source.roots(places), *extra]))


def enabled_sources(context: Context) -> list[Source]:
    return [source for source in all_sources().values() if source.name not in context.settings.sources.exclude_tools]


class LogImporter:
    """One run over some logs. What it did is in `report`."""

    def __init__(self, context: Context, *more_projects: Path) -> None:
        self.report = Report()
        self._context = context
        self._store = context.store
        self._clean = Cleaner(context.settings)
        self._more_projects = more_projects
        self._places = context.places(*more_projects)
        self._projects: set[str] = set()
        self._writes = GroupedWrites(self._store.db)
        # A pause, purge or forget holds for an import that is under way.
        self._gate = self._store.db.kept_until(
            "bars", lambda: ExclusionFilter(context.settings.sources, context.store.exclusions())
        )
        self._tombstones = self._store.db.kept_until("verdicts", partial(Tombstones, self._store))
        self._follow_exclusions()

    def changed_logs(self, sources: Iterable[Source]) -> list[Log]:
        """Oldest first, so that a message is credited to its own conversation, not to a fork of it."""
        self._places = self._context.places(*self._more_projects)
        return sorted(
            (found for source in sources for found in self._changed(source)), key=lambda c: (c.modified, c.path)
        )

    def changed_among(self, source: Source, paths: Collection[Path]) -> list[Log]:
        """For a watcher, which knows what changed. Only a file that has not been read before needs a search."""
        stamps = {path: self._store.logs.stamp(source.name, path) for path in sorted(paths)}
        if None in stamps.values():
            return self.changed_logs([source])
        found = []
        for path, stamp in stamps.items():
            with suppress(OSError):
                found += [Log.at(source, path)] if source.stamp(path) != stamp else []
        return found

    def read(self, *logs: Log, requested: bool = False, on_commit: Callable[[int], None] = lambda done: None) -> None:
        """A log that was `requested` is read from its start, even if git tracks it.

        `on_commit` is told the size of the logs that are done.
        """
        waiting, done = deque(logs), 0
        while waiting:
            with locked(self._context.paths, "intake"):
                while waiting and not self._writes.is_due():
                    found = waiting.popleft()
                    self._read_log(found, requested, partial(on_commit, done))
                    done += found.size
                self._writes.commit()
            on_commit(done)

    def read_spool(self) -> None:
        """The prompts that hooks captured."""
        feed = all_sources()["feed"]
        for path in sorted(self._context.paths.spool.glob("*.jsonl")):
            with suppress(FileNotFoundError):
                self.read(Log.at(feed, path))
                path.unlink()
            self._store.logs.drop(feed.name, path)

    def add(self, event: Event, folder: str) -> bool:
        """Keep a cleaned event that comes from no log. False if a pause or an exclusion keeps it out."""
        if self._gate().refuses(event, folder):
            return False
        self._context.note_projects([event.project] if event.project else [])
        self._store.journal.add([event])
        return True

    def _changed(self, source: Source) -> Iterator[Log]:
        stamps = self._store.logs.stamps(source.name)
        self.report.looked[source.name] = roots = roots_of(source, self._context, self._places)
        paths: dict[Path, None] = {}
        for root in filter(os.path.exists, roots):
            try:
                paths.update(dict.fromkeys(source.find(root)))
            except Exception as error:
                self.report.tools[source.name].skipped[f"{root}: {_described(error)}"] += 1
        for path in paths:
            self.report.tools[source.name].files += 1
            with suppress(OSError):
                if (stamp := source.stamp(path)) != stamps.pop(os.fsencode(path), None):
                    yield Log.at(source, path, stamp)
        for gone in [name for name in stamps if not os.path.exists(name)]:
            self._store.logs.drop(source.name, Path(os.fsdecode(gone)))

    def _read_log(self, found: Log, requested: bool, on_commit: Callable[[], None]) -> None:
        source, path = found.source, found.path
        tally = self.report.tools[source.name]
        state = LogState() if requested else self._store.logs.get(source.name, path)
        state.silent_bytes = state.silent_bytes + found.size - state.size if found.size >= state.size else 0
        state.size, state.modified, state.read_at = found.size, found.modified, now()
        state.problem = self._gate().refuses_log(source, path, requested=requested)
        retry = False
        for batch in () if state.problem else self._batches(found, state):
            if self._writes.is_due():
                self._writes.commit()
                on_commit()
            if isinstance(batch, Exception):
                state.problem, retry = _described(batch), isinstance(batch, OSError)
            else:
                # The source goes on before this is written, and may change what it gave.
                cleaned = Batch(
                    list(map(self._clean, batch.events)),
                    deepcopy(batch.cursor),
                    Counter(batch.skipped),
                    [*batch.withdrawn],
                )
                folders = [event.project for event in batch.events]
                rows = sum(1 + len(event.text) // _CHARS_A_ROW for event in cleaned.events)
                self._writes.add(partial(self._keep, cleaned, folders, found, state), rows)
        if state.problem:
            tally.skipped[state.problem] += 1
        # Repairing its permissions does not change a file's stamp.
        self._writes.add(partial(self._store.logs.put, source.name, path, state, None if retry else found.stamp))

    def _batches(self, found: Log, state: LogState) -> Iterator[Batch | Exception]:
        """What a source raises costs its log, not the run; what the store raises is not caught here."""
        try:
            yield from found.source.read(found.path, state.cursor, self._places)
        except Exception as error:
            if not isinstance(error, OSError | UnreadableLogError):
                log.exception("the %s reader failed", found.source.name)
            yield error

    def _keep(self, batch: Batch, folders: list[str | None], found: Log, state: LogState) -> None:
        """`batch` is cleaned; `folders` are the working directories that its log gave."""
        source, store, skipped = found.source, self._store, batch.skipped
        admitted = self._admitted(list(zip(batch.events, folders, strict=True)), found, skipped)
        events = list(map(self._tombstones().cover, admitted))
        self._note_projects(events)
        added = store.journal.add(self._without_copies(events, source, skipped), is_copy=source.copies_other_tools)
        if batch.withdrawn:
            tools = {source.name, *(event.tool for event in batch.events)}
            store.withdraw([message_key(tool, key) for key in batch.withdrawn for tool in tools])
        state.cursor = batch.cursor
        state.skipped = dict(Counter(state.skipped) + skipped)
        state.prompts += sum(e.role == "human" or e.injection in ("command", "subagent") for e in batch.events)
        state.replies += sum(event.role == "assistant" for event in batch.events)
        state.silent_bytes = 0 if batch.events else state.silent_bytes
        store.logs.put(source.name, found.path, state, None)
        tally = self.report.tools[source.name]
        tally.skipped += skipped
        tally.seen += sum(event.role == "human" for event in batch.events)
        for event in added:
            self.report.tools[event.tool].typed += event.role == "human"
        self.report.conversations.update((event.tool, event.session) for event in added)

    def _admitted(self, cleaned: list[tuple[Event, str | None]], found: Log, skipped: Counter[str]) -> list[Event]:
        gate, written = self._gate(), datetime.fromtimestamp(found.modified, UTC)
        held = {event.key: pause for event, _ in cleaned if (pause := gate.pause_holding(event, written))}
        if unseen := sorted(held.keys() - self._store.journal.known(held)):
            pause = held[unseen[0]]
            self._store.record([pause.model_copy(update={"messages": tuple(sorted({*pause.messages, *unseen}))})])
            gate = self._gate()
        events = []
        for event, folder in cleaned:
            if (reason := gate.refuses(event, folder)) is None:
                events.append(event)
            elif event.role == "human":
                skipped[reason] += 1
        return events

    def _without_copies(self, events: list[Event], source: Source, skipped: Counter[str]) -> list[Event]:
        journal = self._store.journal
        for session in {event.session for event in events}:
            recorders = journal.recorders(session)
            if not source.copies_other_tools:
                for tool in [tool for tool, is_copy in recorders.items() if is_copy]:
                    self._store.withdraw(journal.keys(Selection(tool, session)))
            elif not all(recorders.values()):
                skipped[COPY] += sum(event.session == session and event.role == "human" for event in events)
                events = [event for event in events if event.session != session]
        return events

    def _note_projects(self, events: Iterable[Event]) -> None:
        if new := {event.project for event in events if event.project} - self._projects:
            self._context.note_projects(sorted(new), again=True)
            self._projects |= new

    def _follow_exclusions(self) -> None:
        """What is no longer excluded lies behind the cursors."""
        names = ("read_tracked_logs", "exclude_tools", "exclude_projects", "exclude_paths")
        rules = orjson.dumps({name: getattr(self._context.settings.sources, name) for name in names}).decode()
        if rules != self._store.db.meta("exclusions"):
            with self._store.db.writing():
                self._store.logs.rewind()
                self._store.db.set_meta("exclusions", rules)


def _described(error: Exception) -> str:
    if isinstance(error, UnreadableLogError):
        return str(error)
    if isinstance(error, OSError):
        return f"cannot be read: {error.strerror or type(error).__name__}"
    return f"its reader failed with {type(error).__name__}"
