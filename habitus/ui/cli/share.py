"""`share`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from habitus.core import sharing
from habitus.core.facade import Habitus
from habitus.ui.cli.output import YesFlag, confirm, existing_folder, say, show
from habitus.ui.wording import counted


def share(
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, the current folder.")] = None,
    file: Annotated[Path | None, typer.Option(metavar="PATH", help="By default, the project's AGENTS.md.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if the block is out of date.")] = False,
    yes: YesFlag = False,
) -> None:
    """Write the project's reviewed rules and decisions into its AGENTS.md, for the team. Shows the change first."""
    with Habitus() as habitus:
        plan = sharing.plan_share(habitus, existing_folder(project), file)
        if plan.unreviewed:
            left = counted(plan.unreviewed, "memory", "memories")
            say(f"Left out {left} that you have not reviewed. `habitus accept ID` lets one in.")
        if not plan.file.changed:
            say(f"{plan.file.path} is up to date." if plan.lines else "You have nothing to share in this project.")
            return
        show(plan.file.diff().rstrip())
        if check:
            say(f"{plan.file.path} is out of date. `habitus share` updates it.")
            raise typer.Exit(1)
        confirm("Write this?", yes)
        sharing.share(habitus, plan)
    say(f"Wrote {plan.file.path}, with {counted(len(plan.lines), 'line')} of yours. Commit it to give it to the team.")
