"""`remember`, and the person's verdicts on memories."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from habitus.core.authorship import AgentShell, Verb
from habitus.core.facade import Habitus
from habitus.core.review import Review
from habitus.errors import HabitusError
from habitus.model import Importance, Kind, Memory, Scope
from habitus.text.strings import one_line
from habitus.ui.cli.memories import Id
from habitus.ui.cli.output import JsonFlag, current_folder, existing_folder, fail_on, place_of, say, show, show_json

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids of memories, or their starts.")]
ScopeOption = Annotated[Scope | None, typer.Option(help="Every project, or only its own.")]

_UNASKED = "this is the shell of a model ({}), and the log does not show that the person asked for it."


def remember(
    text: Annotated[str, typer.Argument(help="One thing that every tool should know.")],
    kind: Annotated[Kind | None, typer.Option(help="By default, worked out from the words.")] = None,
    scope: ScopeOption = None,
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="Make it a memory of this project.")] = None,
    importance: Annotated[Importance | None, typer.Option(help="High ones get into the pack first.")] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", help="May be given several times.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a memory, active at once, and print its id. A model that runs it unasked only proposes one."""
    scope = scope or ("project" if project else None)
    with Habitus() as habitus:
        folder = existing_folder(project) if project else current_folder()
        if (shell := AgentShell.current(habitus, current_folder())) and not shell.asked("remember", text=text):
            memory = _propose(habitus, shell, text, folder, kind, scope)
        else:
            memory = habitus.writing.remember(text, folder, kind=kind, scope=scope, importance=importance, tags=tags)
            _report(habitus, f"Remembered ({place_of(memory)})", memory)
    if as_json:
        show_json(memory)
    else:
        show(memory.id)


def accept(ids: Ids) -> None:
    """Make candidates active, or bring back superseded or rejected memories."""
    _rule("Accepted", ids, lambda review: review.accept(*ids), "accept")


def reject(ids: Ids) -> None:
    """Keep memories out of the pack and the inbox, even if they are said again."""
    _rule("Rejected", ids, lambda review: review.reject(*ids))


def pin(ids: Ids) -> None:
    """Put memories first in the pack, where nothing replaces them unasked."""
    _rule("Pinned", ids, lambda review: review.pin(*ids), "pin")


def unpin(ids: Ids) -> None:
    """Take the pin off memories."""
    _rule("Unpinned", ids, lambda review: review.unpin(*ids))


def edit(
    memory_id: Id,
    text: Annotated[str | None, typer.Argument(help="Its new words.")] = None,
    scope: Annotated[
        Literal["user", "space", "project"] | None, typer.Option(help="Everywhere, in its space, or in its project.")
    ] = None,
    project: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Accept it for this project, as for a web chat's decision.")
    ] = None,
) -> None:
    """Reword a memory, which also accepts it, or change where it holds."""
    if text is None and scope is None and project is None:
        raise HabitusError('Give the new words, as in `habitus edit ID "TEXT"`, a --scope or a --project.')
    if project and scope not in (None, "project"):
        raise HabitusError("--project makes it hold in that project alone. Leave out --scope.")
    folder = project and existing_folder(project)

    def change(review: Review) -> None:
        if text is not None:
            review.edit(memory_id, text)
        if folder:
            review.place(memory_id, folder)
        elif scope:
            review.set_scope(scope, memory_id)

    _rule("Changed", [memory_id], change, "edit", text)


def forget(ids: Ids) -> None:
    """Blank memories wherever habitus holds them. It cannot be undone. Exits 1 if a copy could not be removed."""
    with Habitus() as habitus:
        memories = [habitus.memory(each) for each in ids]
        habitus.review.forget(*ids)
    say(f"Forgot {', '.join(memory.id for memory in memories)}. Your tools' own logs still hold what you typed.")
    fail_on(habitus.problems)


def _rule(
    done: str, ids: Sequence[str], act: Callable[[Review], object], verb: Verb | None = None, text: str | None = None
) -> None:
    """With `verb`, it puts words in the person's mouth, so in a model's shell they must have asked for it."""
    with Habitus() as habitus:
        memories = [habitus.memory(each) for each in ids]
        shell = AgentShell.current(habitus, current_folder()) if verb else None
        if verb and shell and not shell.asked(verb, text=text, memories=memories):
            if text is None:
                say(f"Nothing was changed: {_UNASKED.format(shell.tool)} They can do it in `habitus review`.")
            else:
                _propose(habitus, shell, text, current_folder(), memories[0].kind, memories[0].scope)
            return
        act(habitus.review)
        for memory in memories:
            _report(habitus, done, habitus.memory(memory.id))


def _propose(
    habitus: Habitus, shell: AgentShell, text: str, folder: Path | None, kind: Kind | None, scope: Scope | None
) -> Memory:
    memory = habitus.writing.propose(text, shell.tool, folder, kind=kind, scope=scope)
    if memory.status == "candidate":
        _report(habitus, "Proposed", memory)
        say(f"It waits in `habitus review`: {_UNASKED.format(shell.tool)}")
    else:
        _report(habitus, f"Already {memory.status}", memory)
    return memory


def _report(habitus: Habitus, done: str, memory: Memory) -> None:
    say(f"{done}: {memory.id} {one_line(memory.text)}")
    for label, ids in (("It replaces", memory.replaces), ("It may contradict", memory.conflicts)):
        for other in habitus.memories_with_ids(ids):
            say(f"{label}: {other.id} {one_line(other.text)}")
    while habitus.problems:
        say(habitus.problems.pop(0))
