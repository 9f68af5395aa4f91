"""The command line. A command's module is imported only when it runs or help is shown."""

from __future__ import annotations

import io
import os
import sys
from importlib import import_module

import typer

from habitus import __version__
from habitus.errors import HabitusError
from habitus.text import one_line

COMMANDS: dict[str, dict[str, str]] = {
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

_EXAMPLES = """Examples:

habitus sync && habitus pack

habitus remember "Never commit without asking me"

habitus connect codex"""


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"habitus {__version__}")
        raise typer.Exit


def _main(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    """One memory of who you are and how you work, learned from your AI tools' logs and shared by all of them."""
    if context.invoked_subcommand is None:
        print(context.get_help())


def build_app(only: str | None = None) -> typer.Typer:
    app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback(invoke_without_command=True, epilog=_EXAMPLES)(_main)
    known = any(only in commands for commands in COMMANDS.values())
    for panel, commands in COMMANDS.items():
        for name, place in commands.items():
            if name == only or not known:
                module, attribute = place.split(":")
                command = getattr(import_module(f"habitus.ui.cli.{module}"), attribute)
                if isinstance(command, typer.Typer):
                    app.add_typer(command, name=name, rich_help_panel=panel)
                else:
                    app.command(name, rich_help_panel=panel)(command)
    return app


def run() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            build_app(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="habitus")
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except HabitusError as error:
        sys.exit(f"habitus: {one_line(str(error))}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(one_line(f"habitus: {where}{error.strerror or error}."))
