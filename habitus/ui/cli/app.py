"""The command line as typer parses and describes it."""

from __future__ import annotations

from typing import Any

import typer

from habitus import __version__
from habitus.ui.cli.commands import COMMANDS, command_named
from habitus.ui.cli.examples import EXAMPLES, OVERALL, epilog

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
        for name in commands:
            if name == only or not known:
                command = command_named(name)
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


def run_app(only: str | None) -> None:
    command = typer.main.get_command(build_app(only))
    _hide_flag_types(command)
    command(prog_name="habitus")
