"""`AIConversation`: memory shared by all conversations, and branches that belong to one."""

from __future__ import annotations

import builtins
import os
import uuid
import weakref
from collections.abc import Sequence
from typing import Self, get_args

from habitus.conversation import branches, commands
from habitus.conversation.context import ChatMessage, comparison, memory_context
from habitus.conversation.session import ROLES, Session, Speaker
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.ingest.cleaning import valid_text
from habitus.model import Importance, Kind, Memory
from habitus.store.tables.branchings import Branching, Step
from habitus.text.strings import estimate_tokens


class AIConversation:
    """It needs no set-up and no daemon.

    `project` is a folder, by default the current one. `id` reopens a conversation, or names a new one. `budget` is the
    most tokens for the memories. `home` is the folder of a store; give each person their own.
    """

    def __init__(
        self,
        project: str | os.PathLike[str] | None = None,
        id: str | None = None,
        budget: int | None = None,
        home: str | os.PathLike[str] | None = None,
    ) -> None:
        if budget is not None and (not isinstance(budget, int) or budget < 1):
            raise HabitusError(f"budget is a number of tokens above 0, not {budget!r}.")
        habitus = Habitus(home)
        self._close = weakref.finalize(self, habitus.close)
        self.id = valid_text(str(id or uuid.uuid4()))
        folder = None if project is None else valid_text(os.path.abspath(os.path.expanduser(project)))
        session = Session(habitus, self.id, folder)
        self.memory = SharedMemory(session, budget or habitus.settings.pack.budget)
        self.conversation = Conversation(session, budget or habitus.settings.pack.budget)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def record_interaction(self, role: Speaker, content: str) -> str | None:
        """Record a message. A user's `/fork` line is carried out instead, and its answer returned for you to show."""
        return self.conversation.record(role, content)

    def get_context_for_ai(self) -> str:
        """The person, their settings and their memories; and the branches, while they are being compared."""
        return "\n".join(filter(None, [self.memory.get_chat_context(), self.conversation._comparison()]))

    def get_ai_context(self) -> list[ChatMessage]:
        """A system message with the context, then the current branch's messages, as the OpenAI client takes them."""
        return [{"role": "system", "content": self.get_context_for_ai()}, *self.conversation.get_branch_content()]

    def close(self) -> None:
        """Let the worker go. It also happens when the object is dropped."""
        self._close()


class SharedMemory:
    def __init__(self, session: Session, budget: int) -> None:
        self._session = session
        self._budget = budget

    def store(
        self,
        content: str,
        memory_type: Kind | None = None,
        importance: Importance | None = None,
        tags: Sequence[str] | None = None,
    ) -> Memory:
        """Add a memory, active at once. What is not given is worked out from the words."""
        _check_text(content)
        _check("memory_type", memory_type, (*get_args(Kind), None))
        _check("importance", importance, (*get_args(Importance), None))
        tags = [tags] if isinstance(tags, str) else tags
        writing = self._session.habitus.writing
        return writing.remember(content, self._session.folder, kind=memory_type, importance=importance, tags=tags)

    def get_chat_context(self) -> str:
        """The same on every branch."""
        self._session.learn()
        habitus = self._session.habitus
        project = habitus.project_of(self._session.folder)
        return memory_context(habitus.store.memories.active_in(project), project, self._budget)


class Conversation:
    """The messages and their branches. A name is matched whatever its case."""

    def __init__(self, session: Session, budget: int) -> None:
        self._session = session
        self._budget = budget

    @property
    def current(self) -> str:
        return self._session.state().current

    def record(self, role: Speaker, content: str) -> str | None:
        _check("role", role, tuple(ROLES))
        _check_text(content)
        if role == "user" and commands.is_command(content):
            return commands.run_command(self, content)
        with self._session.changing() as state:
            self._session.append(state, role, content)
            if role == "user":
                state.comparing_turns -= 1
                if (names := commands.asks_to_compare(content, state.branches)) is not None:
                    chosen = names or (state.comparing if state.comparing_turns >= 0 else [])
                    state.comparing, state.comparing_turns = branches.to_compare(state, chosen), 0
                elif state.comparing_turns < 0:
                    state.comparing = []
        return None

    def get_branch_content(self, name: str | None = None) -> builtins.list[ChatMessage]:
        """The messages of a branch, by default the current one, with those that it inherited."""
        state = self._session.state()
        return self._session.messages(state.branches[branches.named(state, name or state.current)].steps)

    def create(self, name: str, from_message: int | None = None) -> None:
        """Branch off and switch. It inherits the current branch's messages, or only the first `from_message`."""
        with self._session.changing() as state:
            steps = state.branches[state.current].steps
            inherited = len(steps)
            if from_message is not None:
                shown = [step for step, _ in self._session.events(steps)]
                if not 0 <= from_message <= len(shown):
                    raise HabitusError(f"This branch has {len(shown)} messages, so none is number {from_message}.")
                inherited = steps.index(shown[from_message]) if from_message < len(shown) else inherited
            branches.create(state, name, inherited)

    def switch(self, name: str) -> None:
        with self._session.changing() as state:
            branches.switch(state, name)

    def list(self) -> builtins.list[str]:
        return [*self._session.state().branches]

    def tree(self) -> str:
        return branches.tree(self._session.state())

    def compare(self, *names: str) -> str:
        """Put the branches' own parts in the context, up to and with the person's next message. No names means all."""
        with self._session.changing() as state:
            state.comparing, state.comparing_turns = branches.to_compare(state, names), 1
        return self._comparison()

    def merge(self, name: str | None = None) -> None:
        """Bring a branch's outcome into the current one. The current one is merged into its parent, and left."""
        with self._session.changing() as state:
            source = branches.named(state, name or state.current)
            target = state.current if source != state.current else state.branches[source].parent
            if target is None:
                raise HabitusError("Name the branch to merge into main, as in `/fork merge NAME`.")
            state.branches[target].steps += [
                Step(step.message, source) for step in self._outcome(state, source, target)
            ]
            branches.switch(state, target)

    def rename(self, old: str, new: str) -> None:
        with self._session.changing() as state:
            branches.rename(state, old, new)

    def delete(self, name: str) -> None:
        """Its messages stay in the journal, and the memories that they gave stay too."""
        with self._session.changing() as state:
            branches.delete(state, name)

    def _outcome(self, state: Branching, source: str, target: str) -> builtins.list[Step]:
        """Its last exchange, and as many before that as the budget allows."""
        had = {step.message for step in state.branches[target].steps}
        steps = state.branches[source].steps
        after = max((place + 1 for place, step in enumerate(steps) if step.message in had), default=0)
        own = self._session.events(steps[after:])
        if not own:
            raise HabitusError(f"The branch {source} has nothing that {target} lacks.")
        starts = [place for place, (_, event) in enumerate(own) if event.role == "human" or place == 0]
        fitting = (at for at in starts if sum(estimate_tokens(event.text) for _, event in own[at:]) <= self._budget)
        return [step for step, _ in own[next(fitting, starts[-1]) :]]

    def _comparison(self) -> str:
        state = self._session.state()
        if not state.comparing:
            return ""
        shared = branches.shared_steps(state, state.comparing)
        parts = {name: self._session.messages(state.branches[name].steps[shared:]) for name in state.comparing}
        return comparison(
            self._session.messages(state.branches[state.comparing[0]].steps[:shared]), parts, self._budget
        )


def _check_text(content: object) -> None:
    if not isinstance(content, str):
        raise HabitusError(f"content must be text, not {type(content).__name__}.")


def _check(argument: str, value: object, allowed: tuple[str | None, ...]) -> None:
    if value not in allowed:
        raise HabitusError(f"{argument} must be one of {', '.join(filter(None, allowed))}, not {value!r}.")
