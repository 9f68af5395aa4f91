"""`daemon` and its commands."""

from __future__ import annotations

import os
import sys
import time
from collections import deque
from typing import TYPE_CHECKING, Annotated

import typer

from habitus.system.paths import Paths
from habitus.ui.cli.output import say, show

if TYPE_CHECKING:
    from habitus.daemon.control import Control

daemon = typer.Typer(help="The login service that keeps every pack fresh.", no_args_is_help=True)


def _control() -> Control:
    from habitus.daemon.control import Control

    return Control(Paths.locate())


@daemon.command()
def run(variables: Annotated[list[str] | None, typer.Option("--env", hidden=True)] = None) -> None:
    """Run in the foreground."""
    from habitus.daemon.loop import run_in_foreground

    os.environ.update(variable.partition("=")[::2] for variable in variables or ())
    run_in_foreground()


@daemon.command()
def install() -> None:
    """Start it now and at every login. It is given the variables that are set now, such as CODEX_HOME."""
    service = _control().install()
    say(f"Installed the {service.title} {service.file}, and started the daemon.")
    for note in service.notes():
        say(note)


@daemon.command()
def uninstall() -> None:
    """Stop it, and take the login service out."""
    say("Removed the login service." if _control().uninstall() else "No login service was installed.")


@daemon.command()
def start() -> None:
    """Start it in the background."""
    say("Started the daemon." if _control().start() else "The daemon is running already.")


@daemon.command()
def stop() -> None:
    """Stop it until the next login."""
    say("Stopped the daemon." if _control().stop() else "The daemon was not running.")


@daemon.command()
def restart() -> None:
    """Stop it and start it again."""
    _control().stop()
    start()


@daemon.command()
def logs(
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many.")] = 50,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on printing what is added.")] = False,
) -> None:
    """Print the end of its log, which holds no message text."""
    path = Paths.locate().logs / "daemon.log"
    if not path.exists():
        say("The daemon has not run yet. `habitus daemon install` starts it.")
        return
    offset, most = 0, lines
    while True:
        with path.open("rb") as file:
            file.seek(offset if offset <= path.stat().st_size else 0)
            for line in deque(file, maxlen=most):
                show(line.decode("utf-8", "replace").rstrip())
            offset, most = file.tell(), sys.maxsize
        if not follow:
            return
        sys.stdout.flush()
        time.sleep(0.5)
