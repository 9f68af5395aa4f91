"""Running the command line, and ending each failure in one line."""

from __future__ import annotations

import errno
import io
import os
import sys

from habitus.errors import HabitusError
from habitus.text.strings import one_line


def _arguments() -> list[str]:
    """The bare command shows the help in a script, and gets on with it at a terminal."""
    from habitus.ui.cli.output import at_terminal

    if sys.argv[1:] or not at_terminal():
        return sys.argv[1:]
    from habitus.core.facade import Habitus

    with Habitus() as habitus:
        return ["init" if habitus.queries.is_empty() else "review"]


def _run_command() -> None:
    if sys.argv[1:] == ["mcp"]:
        # A tool waits for the server at each start, and there is nothing to parse.
        from habitus.ui.mcp.server import serve

        serve()
        return
    from habitus.ui.cli.app import run_app

    sys.argv[1:] = _arguments()
    run_app(next(iter(sys.argv[1:]), None))


def _drop_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            _run_command()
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
        if os.name == "nt" and error.errno == errno.EINVAL and not error.filename:
            # This is how Windows reports a closed pipe.
            _drop_output()
            return
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(one_line(f"habitus: {where}{error.strerror or error}."))
