"""`remember`, and the person's verdicts on memories."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from habitus.core.facade import Habitus
from habitus.core.review import Review
from habitus.errors import HabitusError
from habitus.model import Importance, Kind, Memory, Scope
from habitus.text.strings import one_line
from habitus.ui.cli.memories import Id
from habitus.ui.cli.output import JsonFlag, existing_folder, place_of, say, show, show_json

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids of memories, or their starts.")]
ScopeOption = Annotated[Scope | None, typer.Option(help="Every project, or only its own.")]


def remember(
    text: Annotated[str, typer.Argument(help="One thing that every tool should know.")],
    kind: Annotated[Kind | None, typer.Option(help="By default, worked out from the words.")] = None,
    scope: ScopeOption = None,
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="Make it a memory of this project.")] = None,
    importance: Annotated[Importance | None, typer.Option(help="High ones get into the pack first.")] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", help="May be given several times.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a memory, active at once, and print its id."""
    scope = scope or ("project" if project else None)
    with Habitus() as habitus:
        folder = existing_folder(project)
        memory = habitus.writing.remember(text, folder, kind=kind, scope=scope, importance=importance, tags=tags)
        _report(habitus, f"Remembered ({place_of(memory)})", memory)
    if as_json:
        show_json(memory)
    else:
        show(memory.id)


def accept(ids: Ids) -> None:
    """Make candidates active, or bring back superseded or rejected memories."""
    _rule("Accepted", ids, lambda review: review.accept(*ids))


def reject(ids: Ids) -> None:
    """Keep memories out of the pack and the inbox, even if they are said again."""
    _rule("Rejected", ids, lambda review: review.reject(*ids))


def pin(ids: Ids) -> None:
    """Put memories first in the pack, where nothing replaces them unasked."""
    _rule("Pinned", ids, lambda review: review.pin(*ids))


def unpin(ids: Ids) -> None:
    """Take the pin off memories."""
    _rule("Unpinned", ids, lambda review: review.unpin(*ids))


def edit(
    memory_id: Id,
    text: Annotated[str | None, typer.Argument(help="Its new words.")] = None,
    scope: ScopeOption = None,
) -> None:
    """Reword a memory, which also accepts it, or change its scope."""
    if text is None and scope is None:
        raise HabitusError('Give the new words, as in `habitus edit ID "TEXT"`, or a --scope.')

    def change(review: Review) -> None:
        if text is not None:
            review.edit(memory_id, text)
        if scope:
            review.set_scope(scope, memory_id)

    _rule("Changed", [memory_id], change)


def forget(ids: Ids) -> None:
    """Blank memories wherever habitus holds them. It cannot be undone."""
    with Habitus() as habitus:
        memories = [habitus.memory(each) for each in ids]
        habitus.review.forget(*ids)
        say(f"Forgot {', '.join(memory.id for memory in memories)}. Your tools' own logs still hold what you typed.")
        for earlier in habitus.memories_with_ids([other for memory in memories for other in memory.replaces]):
            if earlier.status == "active":
                say(f"Active again: {earlier.id} {one_line(earlier.text)}")
        for problem in habitus.problems:
            say(problem)


def _rule(done: str, ids: Sequence[str], act: Callable[[Review], object]) -> None:
    with Habitus() as habitus:
        found = [habitus.memory(each).id for each in ids]
        act(habitus.review)
        for each in found:
            _report(habitus, done, habitus.memory(each))


def _report(habitus: Habitus, done: str, memory: Memory) -> None:
    say(f"{done}: {memory.id} {one_line(memory.text)}")
    for label, ids in (("It replaces", memory.replaces), ("It may contradict", memory.conflicts)):
        for other in habitus.memories_with_ids(ids):
            say(f"{label}: {other.id} {one_line(other.text)}")
    while habitus.problems:
        say(habitus.problems.pop(0))
