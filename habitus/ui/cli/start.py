"""Running the command line, and ending each failure in one line."""

from __future__ import annotations

import io
import os
import sys

from habitus.errors import HabitusError
from habitus.text.strings import one_line
from habitus.ui.cli.commands import QUICK, command_named
from habitus.ui.cli.output import at_terminal
from habitus.ui.cli.parameters import plain_call


def _arguments() -> list[str]:
    """The bare command shows the help in a script, and gets on with it at a terminal."""
    if sys.argv[1:] or not at_terminal():
        return sys.argv[1:]
    from habitus.core.facade import Habitus

    with Habitus() as habitus:
        return ["review" if habitus.store.memories.counts() or habitus.store.journal.newest() else "init"]


def _dispatch(name: str | None = None, *words: str) -> None:
    if name in QUICK and (arguments := plain_call(command := command_named(name), words)) is not None:
        # The statuses are typer's.
        try:
            command(**arguments)
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            _drop_output()
            sys.exit(1)
    else:
        from habitus.ui.cli.app import run_app

        run_app(name)


def _drop_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            sys.argv[1:] = _arguments()
            _dispatch(*sys.argv[1:])
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        _drop_output()
    except HabitusError as error:
        sys.exit(f"habitus: {one_line(str(error))}")
    except UnicodeEncodeError:
        sys.exit("habitus: An argument is not valid UTF-8 text. Check how your terminal is set.")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(one_line(f"habitus: {where}{error.strerror or error}."))
