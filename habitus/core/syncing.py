"""The main job: logs to journal, journal to memories, memories to packs."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from habitus.context import Context
from habitus.core.publish import publish
from habitus.core.retention import drop_old_events
from habitus.errors import HabitusError, ModelUnavailableError
from habitus.extractors.version import extractor_version
from habitus.ingest.importer import Log, LogImporter, enabled_sources
from habitus.ingest.reports import Progress, Report, no_progress
from habitus.sources.registry import broken_plugins, logs_under
from habitus.store.index import matches_manifest
from habitus.system.clock import now
from habitus.worker.client import WorkerCrashedError
from habitus.worker.preparing import downloaded_bytes
from habitus.worker.protocol import model_of

log = logging.getLogger(__name__)

_WORTH_WARMING = 30
"""With this many messages waiting the model is sure to be needed, so it starts while the reading goes on."""
_MOST_CRASHES = 6


class Syncing:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def sync(self, progress: Progress = no_progress, *, here: Path | None = None, newest_first: bool = False) -> Report:
        """`here` is a project to look in besides the known ones."""
        started = now()
        return self.finish(self.read(progress, here=here, newest_first=newest_first, warm=True), started, progress)

    def read(
        self,
        progress: Progress = no_progress,
        *,
        touched: Mapping[str, Collection[Path]] | None = None,
        here: Path | None = None,
        newest_first: bool = False,
        warm: bool = False,
    ) -> Report:
        """Bring the journal up to date. Unless `warm`, the worker is not started.

        `touched` narrows it to the paths that a watcher saw change, by source.
        """
        if self._context.paths.paused.exists():
            return Report(notes=["habitus is paused, so no log was read. `habitus resume` ends the pause."])
        intake = LogImporter(self._context, *([here] if here else []))
        intake.report.notes += [f"The source plug-in {name} is broken: {why}" for name, why in broken_plugins().items()]
        intake.read_captured_prompts()
        sources = enabled_sources(self._context)
        if touched is not None:
            logs = [f for s in sources if s.name in touched for f in intake.changed_among(s, touched[s.name])]
            self._read_logs(intake, logs, progress, warm=warm)
            return intake.report
        # The other tools' logs say where the projects are.
        for in_projects in (False, True):
            logs = intake.changed_logs(source for source in sources if source.in_projects == in_projects)
            self._read_logs(intake, logs[::-1] if newest_first else logs, progress, warm=warm)
        return intake.report

    def import_logs(self, path: Path, progress: Progress = no_progress) -> Report:
        started = now()
        intake = LogImporter(self._context)
        logs = [Log.at(source, file) for source, file in logs_under(path.expanduser().absolute())]
        for found in logs:
            intake.report.tools[found.source.name].files += 1
        logs.sort(key=lambda found: (found.source.copies_other_tools, found.modified, found.path))
        self._read_logs(intake, logs, progress, warm=True, requested=True)
        return self.finish(intake.report, started, progress)

    def reextract(self, progress: Progress = no_progress) -> Report:
        started = now()
        with self._store.db.writing():
            self._store.backlog.refill()
            self._store.texts.start_over()
            self._store.db.set_meta("extractor", "")
        return self.finish(Report(), started, progress)

    def finish(self, report: Report, started: datetime, progress: Progress = no_progress) -> Report:
        """Learn from what was read, write the packs, and count the memories that are new since `started`."""
        try:
            report.notes += self.learn(progress)
        except (ModelUnavailableError, WorkerCrashedError) as error:
            report.failure = f"{error} The journal is kept, and the next `habitus sync` extracts from it."
        report.notes += publish(self._context)
        drop_old_events(self._context)
        if not report.failure:
            self.keep_index()
        for memory in self._store.memories.learned_since(started):
            tally = report.tools[memory.evidence[-1].tool]
            tally.memories += memory.status == "active"
            tally.candidates += memory.status == "candidate"
        return report

    def has_work(self) -> bool:
        store = self._store
        other_model = store.db.meta("model") not in (None, model_of(self._context.settings))
        unweighed = store.db.changes("verdicts") != (store.db.meta("verdicts weighed") or 0)
        upgraded = store.db.meta("extractor") not in (None, extractor_version())
        return bool(len(store.backlog) or store.texts.count_to_embed() or other_model or unweighed or upgraded)

    def learn(
        self, progress: Progress = no_progress, enough: Callable[[], bool] = lambda: False, *, polite: bool = False
    ) -> list[str]:
        """Have the worker go through the backlog, and return what the person should know of it.

        If `polite`, the worker keeps to one core, for nobody is waiting.
        """
        if not self.has_work():
            return []
        total = left = len(self._store.backlog) + self._store.texts.count_to_embed()
        aside = len(self._store.backlog.set_aside())
        while True:
            progress("learning", max(total - left, 0), total)
            step = self._step(no_progress if polite else progress, polite=polite)
            if not (left := step["left"]) or enough():
                break
            total = max(total, left)
        notes = [step["note"]] if step["note"] else []
        if (aside := len(self._store.backlog.set_aside()) - aside) > 0:
            notes.append(f"{aside} message(s) made the extractor fail and were set aside; `habitus status` names them.")
        return notes

    def sample_conversations(self) -> bool:
        """One step of indexing conversations by meaning, if that is cheap now. True if more is left."""
        behind, worker = self._store.passages.count_behind(), self._context.worker
        return bool(behind and (behind >= _WORTH_WARMING or worker.is_warm()) and worker.call("sample", polite=True))

    def keep_index(self) -> None:
        store, worker = self._store, self._context.worker
        if not store.memories.counts():
            return
        if store.unindexed() or worker.is_running() or not matches_manifest(self._context.paths.index):
            # Only search needs it, and that mends it too.
            with suppress(WorkerCrashedError):
                worker.call("upkeep")

    def _show_preparing(self, progress: Progress) -> None:
        if progress is not no_progress and (size := downloaded_bytes(model_of(self._context.settings))) is not None:
            progress("preparing", size, 0)

    def _step(self, progress: Progress = no_progress, *, polite: bool = False) -> dict[str, Any]:
        crashes, trusting = 0, self._context.settings.sources.trust_headless
        waiting = partial(self._show_preparing, progress)
        while True:
            try:
                return dict(self._context.worker.call("learn", waiting=waiting, trust_headless=trusting, polite=polite))
            except WorkerCrashedError:
                if (crashes := crashes + 1) == _MOST_CRASHES:
                    raise
                log.warning("the worker died, and is started again")
                time.sleep(0.1 * 2**crashes)

    def _read_logs(
        self, intake: LogImporter, logs: list[Log], progress: Progress, *, warm: bool, requested: bool = False
    ) -> None:
        total = sum(found.size for found in logs)
        finished = threading.Event()
        learner = threading.Thread(target=self._learn_until, args=(finished,), daemon=True)

        def on_commit(done: int) -> None:
            progress("reading", done, total)
            if warm and not learner.ident and sum(t.typed for t in intake.report.tools.values()) >= _WORTH_WARMING:
                learner.start()

        try:
            intake.read(*logs, requested=requested, on_commit=on_commit)
        finally:
            finished.set()
        while learner.is_alive():
            self._show_preparing(progress)
            learner.join(1)

    def _learn_until(self, finished: threading.Event) -> None:
        """On the other core. What goes wrong here is met again, and reported, once the reading is done."""
        with suppress(HabitusError):
            while not finished.is_set():
                if not self._step()["left"]:
                    finished.wait(0.2)
