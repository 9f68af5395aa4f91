"""`uninstall`."""

from __future__ import annotations

from typing import Annotated

import typer

from habitus.daemon.removal import describe_removal, remove
from habitus.system.paths import Paths
from habitus.ui.cli.output import YesFlag, confirm, fail_on, say, show


def uninstall(
    data: Annotated[
        bool, typer.Option("--data", help="Delete the store, its backups, its key and the handoffs too.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: YesFlag = False,
) -> None:
    """Take out the login service and every connection. Your data stays unless you add --data."""
    paths = Paths.locate()
    if dry_run or not yes:
        show("\n".join(describe_removal(paths, data=data)) or "There is nothing to take out.")
    if data:
        say("Without its key, no backup of the store opens. What you forgot is read again if you start anew.")
    if dry_run:
        return
    confirm("Go ahead?", yes)
    problems = remove(paths, data=data)
    say("Took out the login service and every connection.")
    fail_on(problems)
    say("Deleted your data." if data else f"Your data is still in {paths.home}; `habitus uninstall --data` deletes it.")
