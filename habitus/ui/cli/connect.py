"""`connect` and `disconnect`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.targets.any_file import AnyFile
from habitus.targets.connect.connections import Connections, Plan
from habitus.ui.cli.output import YesFlag, complete_tool, confirm, say, show

Tools = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TOOL]...", help="Such as claude-code, codex or cursor.", autocompletion=complete_tool),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show the change.")]


def connect(
    tools: Tools = None,
    every: Annotated[bool, typer.Option("--all", help="Every tool that is found on this machine.")] = False,
    file: Annotated[Path | None, typer.Option(metavar="PATH", help="Keep the pack in a block of this file.")] = None,
    guard: Annotated[
        bool | None,
        typer.Option(
            "--guard/--no-guard", help="Also stop the commands and edits that a memory forbids.", show_default=False
        ),
    ] = None,
    yes: YesFlag = False,
    dry_run: DryRun = False,
) -> None:
    """Give a tool the pack, the hooks and the MCP server. Shows the change and asks first."""
    with Habitus() as habitus:
        connections = habitus.connections
        found = [tool for tool, state in connections.states().items() if state.found]
        names = _chosen(tools, file, found if every else [])
        if not names:
            raise HabitusError(
                f"Name a tool, or give --all or --file. Found here: {', '.join(found)}."
                if found
                else "No tool was found on this machine. Name one, such as `habitus connect claude-code`."
            )
        memories = habitus.pack_memories()
        plans, problems = _plans(names, lambda name: connections.plan_connect(name, memories, guard=guard))
        if _agreed(plans, yes, dry_run):
            problems += _apply(connections, plans, "Connected {}. It takes effect in its next conversation.")
            for problem in habitus.publish():
                say(problem)
            if not memories:
                say("There are no memories yet. Run `habitus sync`.")
    _fail_on(problems)


def disconnect(
    tools: Tools = None,
    every: Annotated[bool, typer.Option("--all", help="Every connected tool and file.")] = False,
    file: Annotated[Path | None, typer.Option(metavar="PATH", help="Take the block out of this file.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accepted, though it never asks.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Take out all that `connect` added, and nothing else."""
    # It needs no store, so it works when the key is lost.
    connections = Connections.locate()
    connected = connections.connected()
    names = _chosen(tools, file, connections.everything_connected() if every else [])
    if not (names or every):
        raise HabitusError(f"Name a tool, or give --all or --file. Connected: {', '.join(connected) or 'none'}.")
    plans, problems = _plans(names, connections.plan_disconnect)
    plans = [plan for plan in plans if plan.diff or plan.tool in connected]
    if not (plans or problems):
        say("That was not connected, so nothing was changed.")
    if _agreed(plans, True, dry_run):
        problems += _apply(connections, plans, "Disconnected {}.")
    _fail_on(problems)


def _chosen(tools: list[str] | None, file: Path | None, others: list[str]) -> list[str]:
    return list(dict.fromkeys([*(tools or []), *([AnyFile(file).name] if file else []), *others]))


def _plans(names: list[str], plan: Callable[[str], Plan]) -> tuple[list[Plan], list[str]]:
    """One tool's broken settings do not hold up the others."""
    plans, problems = [], []
    for name in names:
        try:
            plans.append(plan(name))
        except HabitusError as error:
            problems.append(str(error))
    return plans, problems


def _agreed(plans: Sequence[Plan], yes: bool, dry_run: bool) -> bool:
    for plan in plans:
        if plan.diff:
            show(plan.diff)
        for note in plan.notes:
            say(note)
    if dry_run or not plans:
        return False
    confirm("Make these changes?", yes or not any(plan.diff for plan in plans))
    return True


def _apply(connections: Connections, plans: Sequence[Plan], done: str) -> list[str]:
    problems = []
    for plan in plans:
        try:
            connections.apply(plan)
            say(done.format(plan.title))
        except HabitusError as error:
            problems.append(str(error))
    return problems


def _fail_on(problems: list[str]) -> None:
    for problem in problems[:-1]:
        say(f"habitus: {problem}")
    if problems:
        raise HabitusError(problems[-1])
