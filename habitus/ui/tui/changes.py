"""Everything that the person can do to memories, each with its way back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from habitus.core import spaces
from habitus.core.facade import Habitus
from habitus.model import Event, Memory, Scope, Verdict
from habitus.ui.wording import is_in_space, project_name

if TYPE_CHECKING:
    from habitus.core.review import Review

Undo = Callable[[], None]


class Change(NamedTuple):
    done: str
    """What to tell the person."""
    ids: Sequence[str]
    make: Callable[[Habitus], Undo | None]
    adds: bool = False
    """It makes a new memory, whose id joins `ids` once it is known."""


def accept(memories: Sequence[Memory], done: str = "Accepted") -> Change:
    return _ruling(done, memories, lambda review: [review.accept(*_ids(memories))])


def reject(memories: Sequence[Memory]) -> Change:
    return _ruling("Rejected", memories, lambda review: [review.reject(*_ids(memories))])


def keep(memories: Sequence[Memory]) -> Change:
    return _ruling("Kept", memories, lambda review: [review.keep(*_ids(memories))])


def prefer(kept: Memory, other: Memory) -> Change:
    return _ruling("Kept only", [kept], lambda review: [review.reject(other.id), review.accept(kept.id)])


def merge(kept: Memory, others: Sequence[Memory]) -> Change:
    return _ruling("Merged into", [kept], lambda review: [review.merge(kept.id, *_ids(others))])


def switch_pin(memories: Sequence[Memory]) -> Change:
    if all(memory.pinned for memory in memories):
        return _ruling("Unpinned", memories, lambda review: [review.unpin(*_ids(memories))])
    return _ruling("Pinned", memories, lambda review: [review.pin(*_ids(memories))])


def switch_check(memories: Sequence[Memory], *, on: bool) -> Change:
    def make(habitus: Habitus) -> Undo:
        habitus.guard.switch(memories, on=on)
        return lambda: habitus.guard.switch(memories, on=not on)

    return Change(f"Check switched {'on' if on else 'off'}: {_named(memories)}", _ids(memories), make)


def switch_scope(memories: Sequence[Memory]) -> Change:
    """From one project to its space, if it has one, or to everywhere; and back."""
    if all(memory.scope == "user" for memory in memories):
        return set_scope(memories, "project")
    return set_scope(memories, "space" if any(map(is_in_space, memories)) else "user")


def set_scope(memories: Sequence[Memory], scope: Scope | Literal["space"]) -> Change:
    """Candidates are accepted too: choosing where one holds says that it holds."""
    candidates = [m for m in memories if m.status == "candidate" or (m.status == "active" and not m.confirmed)]

    def rule(review: Review) -> list[Verdict]:
        moved = review.set_scope(scope, *_ids(memories))
        return [moved, review.accept(*_ids(candidates))] if candidates else [moved]

    where = {"user": "every project", "space": "its space", "project": "one project only"}[scope]
    accepted = any(memory.status == "candidate" for memory in memories)
    return _ruling(f"{'Accepted' if accepted else 'Now'} for {where}", memories, rule)


def place(memories: Sequence[Memory], root: str) -> Change:
    def rule(review: Review) -> list[Verdict]:
        return [verdict for memory in memories for verdict in review.place(memory.id, root)]

    return _ruling(f"Now for {project_name(root)} only", memories, rule)


def make_space(name: str, folders: Sequence[str]) -> Change:
    def make(habitus: Habitus) -> Undo:
        spaces.add_space(habitus, name, folders)
        return lambda: spaces.remove_space(habitus, name, folders)

    return Change(f"What is learned in the space {name} now stays there.", [], make)


def edit(memory: Memory, text: str) -> Change:
    change = _ruling("Reworded", [memory], lambda review: [review.edit(memory.id, text)])
    return change._replace(done=f"Reworded: {text}")


def forget(memories: Sequence[Memory]) -> Change:
    def make(habitus: Habitus) -> None:
        habitus.review.forget(*_ids(memories))

    return Change("Forgotten. Your tools' own logs still hold what you typed.", _ids(memories), make)


def add(text: str, folder: Path | None) -> Change:
    ids: list[str] = []

    def make(habitus: Habitus) -> Undo:
        memory = habitus.writing.remember(text, folder)
        ids.append(memory.id)
        written = [each for each in habitus.queries.statements_of(memory) if each.origin == "remembered"]
        return lambda: habitus.writing.take_back(written[-1:])

    return Change(f"Added: {text}", ids, make, adds=True)


def add_said(message: Event, start: int, end: int) -> Change:
    ids: list[str] = []

    def make(habitus: Habitus) -> Undo:
        before = habitus.queries.statements_in(message)
        ids.append(habitus.writing.remember_said(message, start, end).id)
        after = habitus.queries.statements_in(message)
        # It takes the place of what the extractor made of the very same words.
        added, displaced = [s for s in after if s not in before], [s for s in before if s not in after]
        return lambda: habitus.writing.take_back(added, displaced)

    return Change(f"Added: {message.text[start:end]}", ids, make, adds=True)


def _ruling(done: str, memories: Sequence[Memory], rule: Callable[[Review], list[Verdict]]) -> Change:
    def make(habitus: Habitus) -> Undo:
        from habitus.core.review import Review

        review = Review(habitus, publish=False)
        verdicts = rule(review)

        def undo() -> None:
            for verdict in reversed(verdicts):
                review.undo(verdict.id)

        return undo

    return Change(f"{done}: {_named(memories)}", _ids(memories), make)


def _named(memories: Sequence[Memory]) -> str:
    return memories[0].text if len(memories) == 1 else f"{len(memories)} memories"


def _ids(memories: Sequence[Memory]) -> list[str]:
    return [memory.id for memory in memories]
