"""`AIConversation`: memory shared by an app's conversations, and branches that belong to one."""

from __future__ import annotations

import builtins
import os
import uuid
import weakref
from collections.abc import Sequence
from typing import Any, Self, get_args

from habitus.conversation import branches, commands
from habitus.conversation.arguments import check_choice, check_count, check_text
from habitus.conversation.context import comparison, memory_context
from habitus.conversation.knowledge import active_memories, app_memories
from habitus.conversation.messages import (
    ChatMessage,
    Content,
    Message,
    Speaker,
    latest_within,
    paired,
    read_messages,
    shortened,
    written,
)
from habitus.conversation.session import Session
from habitus.conversation.stores import Folder, open_store
from habitus.core.writing import memory_text, noted_root, written_statement
from habitus.errors import HabitusError
from habitus.ingest.cleaning import valid_text
from habitus.model import Importance, Kind, Memory
from habitus.store.apps import decisions_moved
from habitus.store.tables.branchings import API_TOOL, Branching, Step, Style
from habitus.system.clock import now
from habitus.text.strings import estimate_tokens

CONTEXT_TOKENS = 100_000
_NOTE_TOKENS = 24
"""For the system message's own frame, and the note that says how many messages were left out."""


class AIConversation:
    """A chat with memory and branches. It needs no set-up and no daemon.

    `user` names one user of your app, who gets a store of their own; without it the chat is the machine's owner's.
    `project` is a folder, by default the current one. `id` reopens a conversation, or names a new one. `budget` is the
    most tokens for the memories. `home` is the store's folder. `app` keeps apps on one store from sharing memories.
    """

    def __init__(
        self,
        project: Folder | None = None,
        id: str | None = None,
        budget: int | None = None,
        home: Folder | None = None,
        *,
        user: str | None = None,
        app: str | None = None,
    ) -> None:
        check_count("budget", budget)
        habitus = open_store(home, user)
        self._close = weakref.finalize(self, habitus.close)
        self.id = valid_text(str(id or uuid.uuid4()))
        folder = None if project is None else valid_text(os.path.abspath(os.path.expanduser(project)))
        self._session = Session(habitus, self.id, folder, None if app is None else valid_text(str(app)))
        self._budget = budget or habitus.settings.pack.budget
        self.memory = SharedMemory(self._session, self._budget)
        self.conversation = Conversation(self._session, self._budget)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def record_interaction(
        self,
        role: Speaker,
        content: Content,
        *,
        tool_calls: Sequence[Any] | None = None,
        tool_call_id: str | None = None,
    ) -> str | None:
        """Record a message. A user's `/fork` line is carried out instead, and its answer returned for you to show."""
        return self.conversation.record(role, content, tool_calls=tool_calls, tool_call_id=tool_call_id)

    def get_context_for_ai(self) -> str:
        """The person, their settings and their memories; and the branches, while they are being compared."""
        return self._context(self._budget)

    def get_ai_context(self, budget: int | None = None, *, provider: Style | None = None) -> list[ChatMessage]:
        """One system message, then the latest messages of the current branch, within `budget` tokens in all.

        Tool calls and images are in the shape in which they were recorded, unless you name a `provider`.
        """
        check_count("budget", budget)
        check_choice("provider", provider, (*get_args(Style), None))
        budget, state = budget or CONTEXT_TOKENS, self._session.state()
        said = self._session.messages(state.branches[state.current].steps)
        # Anthropic takes no system message after the first.
        instructions = "\n".join(dict.fromkeys(message.text for message in said if message.role == "system"))
        parts = [self._context(min(self._budget, budget // 4)), shortened(instructions, budget // 4)]
        chat = paired([message for message in said if message.role != "system"])
        shown = latest_within(chat, budget - estimate_tokens("\n".join(parts)) - _NOTE_TOKENS)
        if len(shown) < len(chat):
            parts.append(f"({len(chat) - len(shown)} earlier messages are left out.)")
        system = Message("system", "\n".join(filter(None, parts)))
        return written([system, *shown], provider or state.style, convert=provider is not None)

    def close(self) -> None:
        """Let the worker go. It also happens when the object is dropped."""
        self._close()

    def _context(self, budget: int) -> str:
        return "\n".join(filter(None, [self.memory._written(budget), self.conversation._comparison(budget)]))


class SharedMemory:
    """What the app knows. Decisions follow the branches; who the person is and how they work are shared by all."""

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
        """Add a memory, active for this app at once. What is not given is worked out from the words."""
        check_text("content", content)
        check_choice("memory_type", memory_type, (*get_args(Kind), None))
        check_choice("importance", importance, (*get_args(Importance), None))
        habitus = self._session.habitus
        statement = written_statement(
            habitus,
            content,
            "remembered",
            project=noted_root(habitus, self._session.folder),
            tool=API_TOOL,
            session=self._session.name,
            kind=memory_type,
            importance=importance,
            tags=[memory_text(tag).lower() for tag in ([tags] if isinstance(tags, str) else tags)] if tags else None,
        )
        with self._session.changing() as state:
            if statement.kind == "decision":
                state.branches[state.current].adopted[statement.message] = statement.at
            habitus.store.admit([statement])
        habitus.publish()
        for memory, keys in app_memories(habitus, state):
            if statement.key in keys:
                return memory
        raise HabitusError("That was forgotten or purged on request, so it was not kept.")

    def get_chat_context(self) -> str:
        """The memories that hold on the current branch, as text for a model."""
        return self._written(self._budget)

    def _written(self, budget: int) -> str:
        self._session.learn()
        habitus = self._session.habitus
        project = habitus.project_of(self._session.folder)
        memories = active_memories(habitus, self._session.state(), project)
        return memory_context(memories, project, budget, habitus.realms_of(project))


class Conversation:
    """The messages and their branches. A name is matched whatever its case."""

    def __init__(self, session: Session, budget: int) -> None:
        self._session = session
        self._budget = budget

    @property
    def current(self) -> str:
        return self._session.state().current

    def record(
        self,
        role: Speaker,
        content: Content,
        *,
        tool_calls: Sequence[Any] | None = None,
        tool_call_id: str | None = None,
    ) -> str | None:
        """As `AIConversation.record_interaction`."""
        check_choice("role", role, get_args(Speaker))
        if content is None and role != "assistant":
            check_text("content", content)
        messages, style = read_messages(role, content, tool_calls, tool_call_id)
        typed = messages[-1].text if messages[-1].role == "user" else None
        if typed and len(messages) == 1 and commands.is_command(typed):
            return commands.run_command(self, typed)
        with self._session.changing() as state:
            if typed is not None:
                self._follow_comparison(state, typed)
            state.style = style or state.style
            for message in messages:
                self._session.append(state, message)
        return None

    def get_branch_content(self, name: str | None = None) -> builtins.list[ChatMessage]:
        """The messages of a branch, by default the current one, with those that it inherited."""
        state = self._session.state()
        steps = state.branches[branches.named(state, name or state.current)].steps
        return written(self._session.messages(steps), state.style)

    def create(self, name: str, from_message: int | None = None) -> None:
        """Branch off and switch. It inherits the current branch's messages, or only the first `from_message`."""
        with self._session.changing() as state:
            steps = state.branches[state.current].steps
            inherited = len(steps)
            if from_message is not None:
                shown = [step for step, _ in self._session.known(steps)]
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
        return self._comparison(self._budget)

    def merge(self, name: str | None = None) -> str:
        """Bring a branch's decisions and last exchanges into the current one, and say what was left out.

        With no name, the current branch is merged into its parent, and left.
        """
        with self._session.changing() as state:
            source = branches.named(state, name or state.current)
            target = state.current if source != state.current else state.branches[source].parent
            if target is None:
                raise HabitusError("Name the branch to merge into main, as in `/fork merge NAME`.")
            steps, left_out = self._outcome(state, source, target)
            if not (adopted := branches.adopt(state, source, target, now())):
                raise HabitusError(f"The branch {source} has nothing that {target} lacks.")
            state.branches[target].steps += [Step(step.message, source) for step in steps]
            branches.switch(state, target)
            decisions_moved(self._session.habitus.store, adopted)
        self._session.habitus.publish()
        note = f" Left out its {left_out} earlier messages to fit the budget; they stay on {source}." * bool(left_out)
        return f"Merged {len(steps)} messages and all the decisions of {source}.{note} On the branch {target}."

    def rename(self, old: str, new: str) -> None:
        with self._session.changing() as state:
            branches.rename(state, old, new)

    def delete(self, name: str) -> None:
        """Remove a branch, and the decisions that only it has. Its messages stay in the journal."""
        with self._session.changing() as state:
            branches.delete(state, name)

    def _follow_comparison(self, state: Branching, typed: str) -> None:
        """Start a comparison if the person's message asks for one, and end the last one once its turn is over."""

        def discussed() -> str:
            steps = [step for branch in state.branches.values() for step in branch.steps]
            return " ".join(message.text for _, message in self._session.known(steps))

        state.comparing_turns -= 1
        if (names := commands.asks_to_compare(typed, state.branches, discussed)) is not None:
            chosen = names or (state.comparing if state.comparing_turns >= 0 else [])
            state.comparing, state.comparing_turns = branches.to_compare(state, chosen), 0
        elif state.comparing_turns < 0:
            state.comparing = []

    def _outcome(self, state: Branching, source: str, target: str) -> tuple[builtins.list[Step], int]:
        """The last exchange of `source` and as many before it as fit the budget, and how many messages that leaves."""
        had = state.branches[target].holds()
        own = self._session.known([step for step in state.branches[source].steps if step.message not in had])
        starts = [place for place, (_, message) in enumerate(own) if message.role == "user" or place == 0] or [0]
        start = next((at for at in starts if sum(each.tokens for _, each in own[at:]) <= self._budget), starts[-1])
        return [step for step, _ in own[start:]], start

    def _comparison(self, budget: int) -> str:
        state = self._session.state()
        if not state.comparing:
            return ""
        shared = branches.shared_steps(state, state.comparing)
        parts = {name: self._session.messages(state.branches[name].steps[shared:]) for name in state.comparing}
        return comparison(self._session.messages(state.branches[state.comparing[0]].steps[:shared]), parts, budget)
