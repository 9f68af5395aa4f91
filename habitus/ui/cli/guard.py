"""`guard`: the checks, what they would do, and their switches."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.guard.rulebook import reason
from habitus.targets.environment import shell_tool
from habitus.ui.cli.output import JsonFlag, existing_folder, place_of, say, show, show_json, show_table

guard = typer.Typer(help="See, try and switch the checks that stop what a memory forbids.", no_args_is_help=True)

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Memories' ids, or the start of each.")]


@guard.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the memories that have a check."""
    with Habitus() as habitus:
        described = [(memory, habitus.guard.describe(memory)) for memory in habitus.pack_memories()]
        found = [(memory, checks) for memory, checks in described if checks]
        _say_if_unused(habitus)
    if as_json:
        show_json([{"id": m.id, "text": m.text, "checks": each.checks, "on": each.is_on} for m, each in found])
    elif found:
        rows = [(m.id, "on" if each.is_on else "off", place_of(m), "; ".join(each.checks)) for m, each in found]
        show_table(("id", "guard", "applies", "check"), rows)
    else:
        say('No memory has a check. Try `habitus remember "Use pnpm, not npm"`.')


@guard.command("test")
def try_(
    command: Annotated[str, typer.Argument(help="A shell line, in quotes. It is not run.")],
    edit: Annotated[bool, typer.Option("--edit", help="It is the path of a file to edit.")] = False,
    read: Annotated[bool, typer.Option("--read", help="It is the path of a file to read.")] = False,
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="Where it would run. By default, here.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Say what the guard would do if a model tried this: deny, ask or nothing."""
    with Habitus() as habitus:
        stops = habitus.guard.test("edit" if edit else "read" if read else "command", command, existing_folder(project))
        _say_if_unused(habitus)
    answer = stops[0].answer if stops else None
    why = reason(stops, to_person=answer == "ask")
    if as_json:
        show_json({"answer": answer, "reason": why or None, "memories": sorted({stop.rule.memory for stop in stops})})
    else:
        show(f"{answer}: {why}" if stops else "nothing: it goes against no check, and would go on as usual.")


@guard.command()
def off(ids: Ids) -> None:
    """Switch off the checks of these memories. They stay in the pack."""
    if shell_tool():
        raise HabitusError("Only the person can switch a check off. Ask them to run this in their own terminal.")
    _switch(ids, on=False)


@guard.command()
def on(ids: Ids) -> None:
    """Switch them on again."""
    _switch(ids, on=True)


def _switch(ids: list[str], *, on: bool) -> None:
    with Habitus() as habitus:
        memories = [habitus.memory(each) for each in ids]
        habitus.guard.switch(memories, on=on)
    for memory in memories:
        say(f"The check is {'on' if on else 'off'}: {memory.text}")


def _say_if_unused(habitus: Habitus) -> None:
    if not habitus.connections.guarded():
        say("No tool has the guard yet. `habitus connect TOOL --guard` adds it.")
