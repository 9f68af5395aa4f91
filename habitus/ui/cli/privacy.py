"""`pause`, `resume` and `purge`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from habitus.core import privacy
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.sources.registry import all_sources
from habitus.text.strings import one_line
from habitus.ui.cli.journal import (
    BeforeOption,
    ProjectOption,
    SessionOption,
    SinceOption,
    ToolOption,
)
from habitus.ui.cli.output import YesFlag, confirm, counted, fail_on, parse_time, say, show


def pause() -> None:
    """Stop listening. What you say until `habitus resume` is never read, not even later."""
    with Habitus() as habitus:
        say("Paused. `habitus resume` ends the pause." if privacy.pause(habitus) else "It is paused already.")


def resume(
    tool: Annotated[str | None, typer.Option("--in", metavar="TOOL", help="Open this tool on the handoff.")] = None,
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="With --in: the project to hand off.")] = None,
) -> None:
    """End a pause. With --in, open another tool on the latest conversation's handoff instead."""
    if tool is not None:
        from habitus.ui.cli.handoff import resume_in

        resume_in(tool, project)
    if project:
        raise HabitusError("--project goes with --in. Name the tool to open, as in `habitus resume --in codex`.")
    with Habitus() as habitus:
        say("Resumed." if privacy.resume(habitus) else "It was not paused.")


def purge(
    tool: ToolOption = None,
    project: ProjectOption = None,
    session: SessionOption = None,
    since: SinceOption = None,
    before: BeforeOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: YesFlag = False,
) -> None:
    """Remove a part of the journal, and the memories that rest on it alone. It is not read again."""
    if not (tool or project or session or since or before):
        raise HabitusError("Say what to purge: --tool, --project, --conversation, --since or --before.")
    with Habitus() as habitus:
        tools = sorted({*all_sources(), *habitus.queries.tools(), "habitus"})
        if tool and tool not in tools:
            raise HabitusError(f"There is no tool {tool!r}. Known: {', '.join(tools)}.")
        label = _project_named(habitus, project) if project else None
        plan = privacy.plan_purge(
            habitus,
            tool=tool,
            project=label,
            session=session and habitus.queries.full_session(session),
            since=parse_time(since),
            until=parse_time(before),
        )
        amount = f"{counted(plan.events, 'event')} and {counted(len(plan.memories), 'memory', 'memories')}"
        show(f"This would remove {amount}" + (f" of {label}." if label else "."))
        for memory in plan.memories:
            show(f"  {memory.id} {one_line(memory.text)}")
        if not dry_run:
            confirm("Purge them? It cannot be undone.", yes)
            privacy.purge(habitus, plan)
            say(f"Purged {amount}.")
            fail_on(habitus.problems)


def _project_named(habitus: Habitus, folder: Path) -> str:
    """A folder that is gone must be named exactly, or a slip would purge the repository around it."""
    if folder.expanduser().is_dir():
        return habitus.project_of(folder)
    roots = habitus.queries.projects()
    named = {
        label for root, label in roots.items() if root == os.path.abspath(folder) or Path(root).name == str(folder)
    }
    if len(named) != 1:
        raise HabitusError(f"{folder} is not a folder, and {len(named)} known projects go by that name. Give its path.")
    return named.pop()
