"""Read-only questions about the memories and the journal. The user interfaces ask these, and never the store."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from habitus.context import Context
from habitus.errors import HabitusError
from habitus.model import Event, Memory, Role, Statement
from habitus.store.tables.journal import SPOKEN, Conversation, Selection
from habitus.store.tables.memories import Facet, Listed

if TYPE_CHECKING:
    from habitus.store.tables.branchings import Branching

__all__ = ["SPOKEN", "Conversation", "Facet", "Listed", "Queries", "Selection"]


class Queries:
    def __init__(self, context: Context) -> None:
        self._store = context.store

    def browse(
        self, filters: Mapping[Facet, str], first: Literal["likeliest", "pinned"], words: str = ""
    ) -> list[Listed]:
        """The memories that fit every filter and have the words."""
        return self._store.memories.browse(filters, first, words)

    def unconfirmed(self) -> list[Listed]:
        """The active memories that the person has not ruled on, the least sure first: a wrong one does harm."""
        return self._store.memories.unconfirmed()

    def count_unconfirmed(self) -> int:
        return self._store.memories.count_unconfirmed()

    def polish_waits(self) -> int:
        """How many results of `polish` wait for the person."""
        return len(self._store.polishing.waiting())

    def facets(self, status: str) -> list[tuple[Facet, str, int]]:
        """The filters that `browse` could be given, each with how many memories fit it."""
        return self._store.memories.facets(status)

    def most_repeated(self, limit: int) -> list[Memory]:
        return self._store.memories.most_repeated(limit)

    def statements_of(self, memory: Memory) -> list[Statement]:
        """Each time that it was said, oldest first."""
        return self._store.statements.of_memory(memory.id)

    def statements_in(self, message: Event) -> list[Statement]:
        return self._store.statements.in_messages([message.key])

    def remembered_spans(self, messages: Collection[Event]) -> dict[str, list[range]]:
        """By message key, the stretches that are evidence of an active memory."""
        spans = defaultdict(list)
        for said in self._store.statements.in_messages([message.key for message in messages]):
            if (memory := self._store.memories.holding(said.key)) and memory.status == "active":
                spans[said.message].append(range(said.start, said.end))
        return spans

    def message(self, key: str) -> Event | None:
        return self._store.journal.get(key)

    def events(self, selection: Selection, *, last: int | None = None) -> Iterator[Event]:
        return self._store.journal.events(selection, last=last)

    def search_events(self, words: str, selection: Selection, limit: int) -> list[Event]:
        return self._store.journal.search(words, selection, limit)

    def neighbours(self, message: Event, role: Role) -> tuple[list[Event], list[Event]]:
        """The message of `role` just before this one, and the one just after it, where there is one."""
        return self._store.journal.before(message, role), self._store.journal.after(message, role)

    def conversations(self, limit: int) -> list[Conversation]:
        """Newest first."""
        return self._store.journal.conversations(limit=limit)

    def full_session(self, prefix: str) -> str:
        """The one conversation id that starts with `prefix`."""
        sessions = {found.session for found in self._store.journal.conversations(session=prefix)}
        if len(sessions) != 1 and prefix not in sessions:
            raise HabitusError(
                f"{len(sessions)} conversations have an id that starts {prefix!r}. `habitus journal` shows ids."
            )
        return prefix if prefix in sessions else sessions.pop()

    def branching(self, session: str) -> Branching | None:
        return self._store.branchings.get(session)

    def projects(self) -> dict[str, str]:
        """The root of each checkout on this machine, with what memories call its project."""
        return self._store.projects.roots()

    def tools(self) -> list[str]:
        """Those that have a conversation in the journal."""
        return list(self._store.journal.typed_by_tool())

    def backlog(self) -> int:
        """How many typed messages the extractor has yet to read."""
        return len(self._store.backlog)

    def is_empty(self) -> bool:
        return not (self._store.memories.counts() or self._store.journal.newest())

    def activity_by_day(self) -> tuple[dict[str, int], dict[str, int]]:
        """By local date, how many messages were typed, and how many memories were first said."""
        return self._store.journal.typed_by_day(), self._store.memories.first_said_by_day()

    def versions(self) -> tuple[int, int]:
        """Two numbers that rise, whichever process writes: with the memories and verdicts, and with the journal."""
        changes = self._store.db.changes
        return changes("memories") + changes("verdicts"), self._store.journal.ever_added()
