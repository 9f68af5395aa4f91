"""One conversation of the Python API in the store: its messages, its branches, and learning from them."""

from __future__ import annotations

import os
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from habitus.config import load_settings
from habitus.conversation.messages import Message, Speaker, ToolCall
from habitus.core.facade import Habitus
from habitus.errors import HabitusError, ModelUnavailableError
from habitus.ingest.cleaning import Cleaner
from habitus.ingest.importer import LogImporter
from habitus.model import Event, Role
from habitus.store.tables.branchings import API_TOOL, MAIN, Branch, Branching, Step
from habitus.store.tables.journal import Selection
from habitus.system.clock import now
from habitus.text.strings import BLANK
from habitus.worker.client import WorkerCrashedError

_ROLES: dict[Speaker, Role] = {"user": "human", "assistant": "assistant", "system": "injected", "tool": "tool_result"}
_SPEAKERS = {role: speaker for speaker, role in _ROLES.items()}


class Session:
    def __init__(self, habitus: Habitus, name: str, folder: str | None, app: str | None) -> None:
        self.habitus = habitus
        self.name = name
        known = habitus.store.branchings.get(name)
        self.folder = folder or (known.folder if known else os.getcwd())
        self._app = known.app if known else app or ""
        if app is not None and app != self._app:
            raise HabitusError(f"The conversation {name} is another app's. Give it another id.")
        self._as_said: dict[str, Message] = {}
        """This object's own messages, before redaction. They are never written anywhere."""
        self._unkept: set[str] = set()
        """Those said while paused or excluded: the conversation goes on with them, but the journal has none."""
        self._lock = threading.RLock()

    def state(self) -> Branching:
        stored = self.habitus.store.branchings.get(self.name)
        return stored or Branching(session=self.name, folder=self.folder, app=self._app, branches={MAIN: Branch()})

    @contextmanager
    def changing(self) -> Iterator[Branching]:
        # A chat can stay open for days, and a new exclusion must hold at once.
        self.habitus.settings = load_settings(self.habitus.paths.config)
        with self._lock, self.habitus.store.db.writing():
            state = self.state()
            yield state
            self.habitus.store.branchings.put(state)

    def append(self, state: Branching, message: Message) -> None:
        """Add a message to the current branch, and to the journal with an event for each of its tool calls."""
        steps, journal = state.branches[state.current].steps, self.habitus.store.journal
        # The journal is ordered by time, which a coarse or corrected clock must not upset.
        earlier = [event.at + timedelta(microseconds=1) for event in journal.events(self._all(), last=1)]
        event = Event(
            key=os.urandom(12).hex(),
            tool=API_TOOL,
            session=self.name,
            at=max([now(), *earlier]),
            role=_ROLES[message.role],
            text=message.text,
            project=self.folder,
            follows=steps[-1].message if steps else "start",
            call=message.answers,
            failed=message.failed,
        )
        clean, importer = Cleaner(self.habitus.settings, whole_replies=True), LogImporter(self.habitus)
        kept = clean(event)
        if not importer.add(kept, self.folder):
            self._unkept.add(kept.key)
        for number, call in enumerate(message.calls):
            fields = {"key": f"{event.key}:{number}", "role": "tool_call", "action": "other", "follows": kept.key}
            fields |= {"call": call.id, "name": call.name, "text": call.arguments}
            importer.add(clean(event.model_copy(update=fields)), self.folder)
        self._as_said[kept.key] = message
        steps.append(Step(kept.key))

    def known(self, steps: Sequence[Step]) -> list[tuple[Step, Message]]:
        """The steps' messages as they were said, or else as the journal has them. Forgets and purges hold for both."""
        events: dict[str, Event] = {}
        calls: dict[str | None, list[ToolCall]] = defaultdict(list)
        for event in self.habitus.store.journal.events(self._all()):
            events[event.key] = event
            if event.role == "tool_call":
                calls[event.follows].append(ToolCall(event.call or "", event.name or "", event.text))
        found = []
        for step in steps:
            kept, said = events.get(step.message), self._as_said.get(step.message)
            if kept and (said is None or BLANK in kept.text + "".join(call.arguments for call in calls[kept.key])):
                found.append(
                    (step, Message(_SPEAKERS[kept.role], kept.text, tuple(calls[kept.key]), kept.call, kept.failed))
                )
            elif said and (kept or step.message in self._unkept):
                found.append((step, said))
        return found

    def messages(self, steps: Sequence[Step]) -> list[Message]:
        """As `known`, with a label where messages from another branch begin."""
        messages, source = [], None
        for step, message in self.known(steps):
            begins = step.merged_from not in (None, source)
            messages.append(message.labelled(f'[Merged from the branch "{step.merged_from}"] ') if begins else message)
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
