"""`fork` and its commands."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from habitus.conversation.brief import conversation_starting
from habitus.conversation.finding import find_conversations
from habitus.conversation.forking import Fork, plan_fork
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.targets.launching import launch
from habitus.text.strings import one_line
from habitus.ui.cli.output import JsonFlag, existing_folder, local_time, say, show, show_json

fork = typer.Typer(
    help="Find the past conversation that is the best place to start, and continue from it.", no_args_is_help=True
)


@fork.command()
def find(
    task: Annotated[str, typer.Argument(help="What you are about to do, in any words.")],
    project: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Favour this project. By default, the current one.")
    ] = None,
    only: Annotated[bool, typer.Option("--only", help="Search only that project, and the rest of its space.")] = False,
    space: Annotated[str | None, typer.Option(metavar="NAME", help="Search only the projects of this space.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most results.")] = 5,
    keywords: Annotated[bool, typer.Option("--keywords", help="Do not wait for the model.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Rank the conversations of every tool by meaning, keywords, recency and project."""
    if only and space:
        raise HabitusError("Give --only or --space, not both.")
    with Habitus() as habitus:
        matches, note = find_conversations(
            habitus, task, existing_folder(project), limit=limit, only_here=only, space=space, by_meaning=not keywords
        )
    if note:
        say(note)
    if as_json:
        show_json(matches)
        return
    for match in matches:
        show(one_line(f"{match.id} {match.tool} {local_time(match.at)} {match.project or ''}"))
        show(f"  {match.opening}\n  why: {'; '.join(match.why)}\n")
    say("`habitus fork start ID --in TOOL` continues from one." if matches else "No conversation matches.")


@fork.command()
def start(
    session: Annotated[str, typer.Argument(metavar="ID", help="A conversation's id, or the start of it.")],
    tool: Annotated[
        str | None, typer.Option("--in", metavar="TOOL", help="By default, the tool that it was in.")
    ] = None,
    project: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to open it. By default, its own project.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the command or the brief, and open nothing.")
    ] = False,
) -> None:
    """Continue from a conversation: by the tool's own fork where it has one, else with a brief."""
    with Habitus() as habitus:
        conversation = conversation_starting(habitus, session)
        folder = project and existing_folder(project).absolute()
        plan = plan_fork(habitus, conversation, tool or conversation.tool, folder=folder)
    open_fork(plan, dry_run=dry_run)


def open_fork(plan: Fork, *, dry_run: bool = False) -> None:
    if plan.command and not dry_run:
        sys.exit(launch(plan.command, plan.folder))
    show(shlex.join(plan.command) if plan.native and plan.command else plan.brief.rstrip())
    if plan.problem:
        say(plan.problem)
