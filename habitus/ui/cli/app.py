"""The command line. A command's module is imported only when it runs or help is shown."""

from __future__ import annotations

import io
import os
import sys
from importlib import import_module
from typing import Any

import typer

from habitus import __version__
from habitus.errors import HabitusError
from habitus.text import one_line
from habitus.ui.cli.examples import EXAMPLES, OVERALL, epilog
from habitus.ui.cli.output import at_terminal

COMMANDS: dict[str, dict[str, str]] = {
    "Start here": {
        "init": "init:init",
        "review": "review:review",
    },
    "Learn": {
        "sync": "sync:sync",
        "import": "sync:import_",
        "reextract": "sync:reextract",
        "explain": "explain:explain",
        "demo": "demo:demo",
    },
    "Look": {
        "pack": "pack:pack",
        "list": "memories:list_",
        "show": "memories:show",
        "search": "memories:search",
        "journal": "journal:journal",
        "fork": "fork:fork",
    },
    "Carry on": {
        "handoff": "handoff:handoff",
    },
    "Correct": {
        "remember": "verdicts:remember",
        "accept": "verdicts:accept",
        "reject": "verdicts:reject",
        "edit": "verdicts:edit",
        "pin": "verdicts:pin",
        "unpin": "verdicts:unpin",
        "forget": "verdicts:forget",
    },
    "Set up": {
        "connect": "connect:connect",
        "disconnect": "connect:disconnect",
        "mcp": "mcp:mcp",
        "status": "status:status",
        "doctor": "status:doctor",
        "config": "config:config",
        "daemon": "daemon:daemon",
        "devices": "devices:devices",
        "uninstall": "uninstall:uninstall",
    },
    "Your data": {
        "pause": "privacy:pause",
        "resume": "privacy:resume",
        "purge": "privacy:purge",
        "export": "safekeeping:export",
        "backup": "safekeeping:backup",
        "restore": "safekeeping:restore",
        "key": "safekeeping:key",
    },
}
"""By help panel, each command's `module:name`: a function, or a Typer with commands of its own."""

_HELP = ["-h", "--help"]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"habitus {__version__}")
        raise typer.Exit


def _main(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    """One memory of who you are and how you work, learned from your AI tools' logs and shared by all of them.

    With no command, it runs `init` the first time and `review` after that.
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


def build_app(only: str | None = None) -> typer.Typer:
    app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": _HELP})
    app.callback(invoke_without_command=True, epilog=epilog(OVERALL))(_main)
    known = any(only in commands for commands in COMMANDS.values())
    for panel, commands in COMMANDS.items():
        for name, place in commands.items():
            if name == only or not known:
                module, attribute = place.split(":")
                command = getattr(import_module(f"habitus.ui.cli.{module}"), attribute)
                examples = epilog(EXAMPLES.get(name, ()))
                if isinstance(command, typer.Typer):
                    app.add_typer(command, name=name, rich_help_panel=panel, epilog=examples)
                else:
                    app.command(name, rich_help_panel=panel, epilog=examples)(command)
    return app


def _hide_flag_types(command: Any) -> None:
    """Typer's help writes `<bool>` beside a flag, as if it took a value."""
    for parameter in command.get_params(typer.Context(command, help_option_names=_HELP)):
        if getattr(parameter, "is_bool_flag", False):
            parameter.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _hide_flag_types(inner)


def _arguments() -> list[str]:
    """The bare command shows the help in a script, and gets on with it at a terminal."""
    if sys.argv[1:] or not at_terminal():
        return sys.argv[1:]
    from habitus.core.facade import Habitus

    with Habitus() as habitus:
        return ["review" if habitus.store.memories.counts() or habitus.store.journal.newest() else "init"]


def run() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            sys.argv[1:] = _arguments()
            command = typer.main.get_command(build_app(sys.argv[1] if len(sys.argv) > 1 else None))
            _hide_flag_types(command)
            command(prog_name="habitus")
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except HabitusError as error:
        sys.exit(f"habitus: {one_line(str(error))}")
    except UnicodeEncodeError:
        sys.exit("habitus: An argument is not valid UTF-8 text. Check how your terminal is set.")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(one_line(f"habitus: {where}{error.strerror or error}."))
