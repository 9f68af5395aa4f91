"""`space` and its commands."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from habitus.core import spaces
from habitus.core.facade import Habitus
from habitus.ui.cli.output import JsonFlag, existing_folder, fail_on, say, show_json, show_table
from habitus.ui.wording import counted, space_command

space = typer.Typer(help="Keep what is learned at one employer or client inside its projects.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Such as work, or a client's name.")]


@space.command()
def add(
    name: Name,
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Each covers the projects under it.")],
) -> None:
    """Make a space, or add folders to one. What was and will be learned there holds there and nowhere else."""
    with Habitus() as habitus:
        made = spaces.add_space(habitus, name, [existing_folder(folder) for folder in folders])
    amounts = f"{counted(len(made.projects), 'known project')} and {counted(made.memories, 'memory', 'memories')}"
    say(f"The space {made.name} holds {amounts}, under {', '.join(made.folders)}.")
    fail_on(habitus.problems)


@space.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List your spaces, and those that your folders and remotes suggest."""
    with Habitus() as habitus:
        known, suggested = spaces.list_spaces(habitus), spaces.suggest_spaces(habitus)
    if as_json:
        show_json([each._asdict() for each in known])
        return
    if known:
        rows = [(each.name, len(each.projects), each.memories, ", ".join(each.folders)) for each in known]
        show_table(("space", "projects", "memories", "folders"), rows)
    else:
        say("There are no spaces. `habitus space add work DIR` makes one.")
    for each in suggested:
        say(f"Suggested, for {each.reason}: {space_command(each.name, each.folders)}")


@space.command()
def remove(
    name: Name,
    folders: Annotated[list[Path] | None, typer.Argument(metavar="[DIR]...", help="By default, all of them.")] = None,
) -> None:
    """Remove a space, or some of its folders. What was learned there about you then holds everywhere."""
    with Habitus() as habitus:
        before = {memory.id for memory in habitus.memories() if memory.realm and memory.scope == "user"}
        spaces.remove_space(habitus, name, folders or ())
        freed = sum(memory.id in before and not memory.realm for memory in habitus.memories())
    say(f"Removed. {counted(freed, 'memory now holds', 'memories now hold')} everywhere.")
    fail_on(habitus.problems)
