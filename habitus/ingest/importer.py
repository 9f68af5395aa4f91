"""Reading logs into the journal."""

from __future__ import annotations

import logging
import os
import stat
import sys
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
from habitus.errors import HabitusError
from habitus.ingest.authorship import Authorship, part_keys
from habitus.ingest.cleaning import Cleaner
from habitus.ingest.copies import only_listed, without_copies
from habitus.ingest.exclusions import EXCLUDED, TRACKED, ExclusionFilter
from habitus.ingest.notes import candidates
from habitus.ingest.projects import ProjectTracker
from habitus.ingest.reports import Report
from habitus.ingest.settings_check import check_sources
from habitus.model import Event
from habitus.places import Places
from habitus.sources.base import Batch, Source, UnreadableLogError
from habitus.sources.parsing.streams import NOT_A_FILE
from habitus.sources.parsing.transcript import OTHER_ENCODING
from habitus.sources.registry import all_sources
from habitus.store.db.grouping import GroupedWrites
from habitus.store.db.identifiers import message_key
from habitus.store.db.locks import locked
from habitus.store.forgetting import Tombstones
from habitus.store.tables.logs import LogState
from habitus.system.clock import now
from habitus.system.projects import expanded

log = logging.getLogger(__name__)

_MOST_NAMED = 10
_CHARS_A_ROW = 2000
"""A long text counts as several rows, which bounds the memory of a group."""


class Log(NamedTuple):
    """A log as it was when it was found."""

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

    @property
    def is_prompt_list(self) -> bool:
        return self.source.is_prompt_list(self.path)

    @property
    def is_copy(self) -> bool:
        return self.source.copies_other_tools or self.is_prompt_list


def roots_of(source: Source, context: Context, places: Places) -> list[Path]:
    extra = [Path(expanded(root)) for root in context.settings.sources.extra_roots.get(source.name, ())]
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
        self._projects = ProjectTracker(context)
        self._authorship = Authorship(self._store)
        self._checked = False
        self._writes = GroupedWrites(self._store.db)
        # A pause, purge or forget holds for an import that is under way.
        self._filter = self._store.db.kept_until(
            "bars", lambda: ExclusionFilter(context.settings.sources, context.store.exclusions())
        )
        self._tombstones = self._store.db.kept_until("verdicts", partial(Tombstones, self._store))
        self._follow_exclusions()

    def changed_logs(self, sources: Iterable[Source], touched: Collection[Path] = ()) -> list[Log]:
        """The logs that changed, oldest first, so that a message is credited to its conversation, not to a fork.

        If the `touched` paths all turn out to be logs, only they are looked at.
        """
        self._check_settings()
        self._places = self._context.places(*self._more_projects)
        changed = (found for source in sources for found in self._changed(source, touched))
        return sorted(changed, key=lambda found: (found.modified, found.path))

    def changed_among(self, source: Source, paths: Collection[Path]) -> list[Log]:
        """The logs that changed among the `paths` that a watcher saw. Only a new file needs a search."""
        stamps = {path: self._store.logs.stamp(source.name, path) for path in sorted(paths)}
        if None in stamps.values():
            return self.changed_logs([source], paths)
        found = []
        for path, stamp in stamps.items():
            with suppress(OSError):
                found += [Log.at(source, path)] if source.stamp(path) != stamp else []
        return found

    def read(self, *logs: Log, requested: bool = False, on_commit: Callable[[int], None] = lambda done: None) -> None:
        """Read the logs into the journal. One that was `requested` is read from its start, even if git tracks it.

        `on_commit` is told the size of the logs that are done.
        """
        self._check_settings()
        waiting, done = deque(sorted(logs, key=lambda found: found.is_prompt_list)), 0
        while waiting:
            with locked(self._context.paths, "intake"):
                while waiting and not self._writes.is_due():
                    found = waiting.popleft()
                    self._read_log(found, requested, partial(on_commit, done))
                    done += found.size
                self._writes.commit()
            on_commit(done)
        self._projects.follow()

    def read_captured_prompts(self) -> None:
        """Read and delete the prompts that hooks captured."""
        feed = all_sources()["feed"]
        for path in sorted(self._context.paths.captured_prompts.glob("*.jsonl")):
            with suppress(FileNotFoundError):
                self.read(Log.at(feed, path))
                path.unlink()
            self._store.logs.drop(feed.name, path)

    def add(self, event: Event, folder: str) -> bool:
        """Keep a cleaned event that comes from no log. False if a pause or an exclusion keeps it out."""
        if self._filter().refuses(event, folder):
            return False
        self._context.note_projects([event.project] if event.project else [])
        self._store.journal.add([event])
        return True

    def _changed(self, source: Source, touched: Collection[Path]) -> Iterator[Log]:
        self.report.looked[source.name] = roots = roots_of(source, self._context, self._places)
        paths: dict[Path, None] = {}
        for root in roots:
            try:
                root.stat()
                paths.update(dict.fromkeys(source.find(root)))
            except PermissionError:
                paths[root] = None
            except (FileNotFoundError, NotADirectoryError):
                continue
            except Exception as error:
                self.report.tools[source.name].skipped[f"{root}: {_described(error)}"] += 1
        if touched and all(path in paths for path in touched):
            paths = dict.fromkeys(touched)
            stamps = {os.fsencode(path): self._store.logs.stamp(source.name, path) for path in paths}
        else:
            stamps = self._store.logs.stamps(source.name)
        for path in paths:
            self.report.tools[source.name].files += 1
            known = stamps.pop(os.fsencode(path), None)
            try:
                _check_readable(path)
                if (stamp := source.stamp(path)) != known:
                    yield Log.at(source, path, stamp)
            except (PermissionError, UnreadableLogError) as error:
                problem = self._filter().refuses_log(source, path, requested=True) or _described(error)
                self._store.logs.put(source.name, path, LogState(problem=problem), None)
                self._report_problem(source, path, problem)
            except OSError:
                continue
        for gone in [name for name in stamps if not os.path.isfile(name)]:
            self._store.logs.drop(source.name, Path(os.fsdecode(gone)))

    def _report_problem(self, source: Source, path: Path, problem: str) -> None:
        if problem in (EXCLUDED, TRACKED) or len(self.report.unread) >= _MOST_NAMED:
            self.report.tools[source.name].skipped[problem] += 1
        elif path not in self.report.unread:
            self.report.unread[path] = problem
            self.report.notes.append(f"{source.name}: {path}: {problem}")

    def _check_settings(self) -> None:
        """Raises, before anything is read, if an exclusion cannot match."""
        if not self._checked:
            faults, warnings = check_sources(self._context)
            if faults:
                raise HabitusError(
                    f"{' '.join(faults)} No log is read until {self._context.paths.config} is corrected."
                )
            self.report.notes += warnings
            self._checked = True

    def _read_log(self, found: Log, requested: bool, on_commit: Callable[[], None]) -> None:
        source, path = found.source, found.path
        state = LogState() if requested else self._store.logs.get(source.name, path)
        state.silent_bytes = state.silent_bytes + found.size - state.size if found.size >= state.size else 0
        state.size, state.modified, state.read_at = found.size, found.modified, now()
        state.problem = self._filter().refuses_log(source, path, requested=requested)
        retry = False
        for batch in () if state.problem else self._batches(found, state):
            if self._writes.is_due():
                self._writes.commit()
                on_commit()
            if isinstance(batch, Exception):
                state.problem, retry = _described(batch), isinstance(batch, OSError)
            else:
                cleaned = self._cleaned(batch, datetime.fromtimestamp(found.modified, UTC))
                rows = sum(1 + len(event.text) // _CHARS_A_ROW for event in cleaned.events)
                self._writes.add(partial(self._keep, cleaned, found, state), rows)
        if state.problem:
            self._report_problem(source, path, state.problem)
        # Repairing its permissions does not change a file's stamp.
        self._writes.add(partial(self._store.logs.put, source.name, path, state, None if retry else found.stamp))

    def _batches(self, found: Log, state: LogState) -> Iterator[Batch | Exception]:
        """The log's batches, ending with the source's error if it raises one. That costs the log, not the run."""
        try:
            yield from found.source.read(found.path, state.cursor, self._places)
        except Exception as error:
            if not isinstance(error, OSError | UnreadableLogError):
                log.exception("the %s reader failed", found.source.name)
            yield error

    def _cleaned(self, batch: Batch, written: datetime) -> Batch:
        """A copy that is fit to keep, in which `folders` holds every folder that the log gave for each event.

        The source goes on before it is written, and may change what it gave.
        """
        events = [self._clean(event, written) for event in batch.events]
        folders = {
            event.key: (*filter(None, [raw.project]), *batch.folders.get(raw.key, ()))
            for raw, event in zip(batch.events, events, strict=True)
        }
        notes = [self._clean(note, written) for note in batch.notes]
        return Batch(
            events,
            deepcopy(batch.cursor),
            Counter(batch.skipped),
            [*batch.withdrawn],
            folders,
            dict(batch.remotes),
            notes,
        )

    def _keep(self, batch: Batch, found: Log, state: LogState) -> None:
        source, store, skipped = found.source, self._store, batch.skipped
        admitted = self._admitted(batch, found)
        self._projects.note({event.project for event in admitted if event.project}, batch.remotes)
        # A purge may name the project as it is called since a move.
        moved = [(event, self._projects.filed(event)) for event in admitted]
        events = [new for old, new in moved if new is old or not self._filter().refuses(new, None)]
        events = list(map(self._tombstones().cover, self._authorship.unsplit(events)))
        events = only_listed(store, events) if found.is_prompt_list else without_copies(store, events, source, skipped)
        added = list(self._authorship.review(store.journal.add(events, is_copy=found.is_copy)))
        if batch.withdrawn:
            tools = {source.name, *(event.tool for event in batch.events)}
            keys = [message_key(tool, key) for key in batch.withdrawn for tool in tools]
            store.withdraw([each for key in keys for each in (key, *part_keys(key))])
        if notes := [note for note in batch.notes if not self._filter().refuses(note, None)]:
            store.admit(candidates(notes, store.device))
        if skipped.pop(OTHER_ENCODING, None):
            state.problem = f"it holds {OTHER_ENCODING}"
            self._report_problem(source, found.path, state.problem)
        state.cursor = batch.cursor
        state.skipped = dict(Counter(state.skipped) + skipped)
        state.prompts += sum(e.role == "human" or e.injection in ("command", "subagent") for e in batch.events)
        state.replies += sum(event.role == "assistant" for event in batch.events)
        state.silent_bytes = 0 if batch.events or found.is_prompt_list else state.silent_bytes
        store.logs.put(source.name, found.path, state, None)
        tally = self.report.tools[source.name]
        tally.skipped += skipped
        tally.seen += sum(event.role == "human" for event in batch.events) + len(batch.notes)
        for event in added:
            self.report.tools[event.tool].typed += event.role == "human"
        self.report.conversations.update((event.tool, event.session) for event in added)

    def _admitted(self, batch: Batch, found: Log) -> list[Event]:
        """The events that no exclusion, pause or purge covers. The typed ones among the rest are counted."""
        exclusions, written = self._filter(), datetime.fromtimestamp(found.modified, UTC)
        held = {event.key: pause for event in batch.events if (pause := exclusions.pause_holding(event, written))}
        if unseen := sorted(held.keys() - self._store.journal.known(held)):
            pause = held[unseen[0]]
            self._store.record([pause.model_copy(update={"messages": tuple(sorted({*pause.messages, *unseen}))})])
            exclusions = self._filter()
        events = []
        for event in batch.events:
            reasons = [exclusions.refuses(event, folder) for folder in batch.folders[event.key] or [None]]
            if event.role == "human":
                # A purge names the parts of a message that was split.
                reasons.append(exclusions.refuses(event.model_copy(update={"key": part_keys(event.key)[1]}), None))
            if found.is_prompt_list and (own := found.source.own_log(found.path, event)):
                reasons.append(exclusions.refuses_log(found.source, own, requested=True))
            if (reason := next(filter(None, reasons), None)) is None:
                events.append(event)
            elif event.role == "human":
                batch.skipped[reason] += 1
        return events

    def _follow_exclusions(self) -> None:
        """Read every log again if the exclusions changed: what is no longer excluded lies behind the cursors."""
        names = ("read_tracked_logs", "exclude_tools", "exclude_projects", "exclude_paths")
        rules = orjson.dumps({name: getattr(self._context.settings.sources, name) for name in names}).decode()
        if rules != self._store.db.meta("exclusions"):
            with self._store.db.writing():
                self._store.logs.rewind()
                self._store.db.set_meta("exclusions", rules)


def _check_readable(path: Path) -> None:
    """Raises for a pipe or a device, and for a folder that cannot be listed."""
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        os.scandir(path).close()
        os.stat(os.path.join(path, "."))
    elif not stat.S_ISREG(mode):
        raise UnreadableLogError(NOT_A_FILE)


def _described(error: Exception) -> str:
    if isinstance(error, UnreadableLogError):
        return str(error)
    if isinstance(error, PermissionError):
        on_mac = ", or allow Python under Privacy & Security" if sys.platform == "darwin" else ""
        return f"cannot be read: {error.strerror}; make it readable{on_mac}"
    if isinstance(error, OSError):
        return f"cannot be read: {error.strerror or type(error).__name__}"
    return f"its reader failed with {type(error).__name__}"
