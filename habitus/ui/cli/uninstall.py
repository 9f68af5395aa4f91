"""`uninstall`."""

from __future__ import annotations

from typing import Annotated

import typer

from habitus.daemon.removal import remove
from habitus.system.paths import Paths
from habitus.ui.cli.output import YesFlag, confirm, say


def uninstall(
    data: Annotated[bool, typer.Option("--data", help="Delete the store, its backups and its key too.")] = False,
    yes: YesFlag = False,
) -> None:
    """Take out the login service and every connection. Your data stays unless you add --data."""
    paths = Paths.locate()
    confirm("Take out the service and every connection" + (f", and delete {paths.home}?" if data else "?"), yes)
    remove(paths, data=data)
    say("Took out the login service and every connection.")
    say("Deleted your data." if data else f"Your data is still in {paths.home}; `habitus uninstall --data` deletes it.")
