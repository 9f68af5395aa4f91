"""One conversation of the Python API in the store: its messages, its branches, and learning from them."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Literal

from habitus.config import load_settings
from habitus.conversation.context import ChatMessage
from habitus.core.facade import Habitus
from habitus.errors import ModelUnavailableError
from habitus.ingest.cleaning import Cleaner
from habitus.ingest.importer import LogImporter
from habitus.model import Event, Role
from habitus.store.tables.branchings import API_TOOL, MAIN, Branch, Branching, Step
from habitus.store.tables.journal import Selection
from habitus.system.clock import now
from habitus.worker.client import WorkerCrashedError

Speaker = Literal["system", "user", "assistant"]
ROLES: dict[Speaker, Role] = {"user": "human", "assistant": "assistant", "system": "injected"}
_SPEAKERS = {role: speaker for speaker, role in ROLES.items()}


class Session:
    def __init__(self, habitus: Habitus, name: str, folder: str | None) -> None:
        self.habitus = habitus
        self.name = name
        known = habitus.store.branchings.get(name)
        self.folder = folder or (known.folder if known else os.getcwd())
        self._unkept: dict[str, Event] = {}
        """Said while paused or excluded: the conversation goes on with them, but only this object has them."""
        self._lock = threading.RLock()

    def state(self) -> Branching:
        stored = self.habitus.store.branchings.get(self.name)
        return stored or Branching(session=self.name, folder=self.folder, branches={MAIN: Branch()})

    @contextmanager
    def changing(self) -> Iterator[Branching]:
        # A chat can stay open for days, and a new exclusion must hold at once.
        self.habitus.settings = load_settings(self.habitus.paths.config)
        with self._lock, self.habitus.store.db.writing():
            state = self.state()
            yield state
            self.habitus.store.branchings.put(state)

    def append(self, state: Branching, speaker: Speaker, content: str) -> None:
        steps, journal = state.branches[state.current].steps, self.habitus.store.journal
        # The journal is ordered by time, which a coarse or corrected clock must not upset.
        earlier = [event.at + timedelta(microseconds=1) for event in journal.events(self._all(), last=1)]
        event = Event(
            key=os.urandom(12).hex(),
            tool=API_TOOL,
            session=self.name,
            at=max([now(), *earlier]),
            role=ROLES[speaker],
            text=content,
            project=self.folder,
            follows=steps[-1].message if steps else "start",
        )
        clean = Cleaner(self.habitus.settings, whole_replies=True)(event)
        if not LogImporter(self.habitus).add(clean, self.folder):
            self._unkept[clean.key] = clean
        steps.append(Step(clean.key))

    def events(self, steps: Sequence[Step]) -> list[tuple[Step, Event]]:
        """Without those that have since been purged."""
        known = {event.key: event for event in self.habitus.store.journal.events(self._all())} | self._unkept
        return [(step, known[step.message]) for step in steps if step.message in known]

    def messages(self, steps: Sequence[Step]) -> list[ChatMessage]:
        messages: list[ChatMessage] = []
        source = None
        for step, event in self.events(steps):
            label = f'[Merged from the branch "{step.merged_from}"] ' if step.merged_from not in (None, source) else ""
            messages.append({"role": _SPEAKERS[event.role], "content": label + event.text})
            source = step.merged_from
        return messages

    def learn(self) -> None:
        """Extract from what this conversation has said. Another import's backlog is not waited for."""
        store = self.habitus.store
        if not store.backlog.holds_tool(API_TOOL):
            return
        before = store.db.changes("memories")
        try:
            self.habitus.syncing.learn(enough=lambda: not store.backlog.holds_tool(API_TOOL))
        except (ModelUnavailableError, WorkerCrashedError) as error:
            warnings.warn(
                f"{error} The messages are kept, and give their memories later.", RuntimeWarning, stacklevel=4
            )
        if store.db.changes("memories") != before:
            self.habitus.publish()

    def _all(self) -> Selection:
        return Selection(API_TOOL, self.name)
