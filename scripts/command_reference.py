"""Rewrite docs/commands.md from the commands themselves: `python scripts/command_reference.py`."""

from collections.abc import Iterator
from pathlib import Path

import typer
from typer.core import TyperCommand, TyperGroup

from habitus.ui.cli.app import build_app
from habitus.ui.cli.commands import COMMANDS
from habitus.ui.cli.examples import EXAMPLES

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

<!-- Written by scripts/command_reference.py. Change the commands' help, then run it. -->

| | |
|---|---|
| `habitus` | At a terminal: `init` while the store is empty, `review` after that. In a script: the help. |
| `habitus COMMAND --help` | What this page says of that command. |
| `habitus --version` | The version. |
| `habitus --install-completion` | Tab completion of commands, options and tools in bash, zsh, fish or PowerShell. |

Data goes to stdout and messages to stderr. Nothing prompts when stdin is not a terminal. A memory's id can be cut to
any start that no other id shares.
"""


def reference() -> str:
    commands = typer.main.get_command(build_app()).commands
    lines = [INTRODUCTION, "| group | commands |", "|---|---|"]
    for group, names in COMMANDS.items():
        lines.append(f"| {group} | {', '.join(f'[{name}](#habitus-{name})' for name in names)} |")
    for group, names in COMMANDS.items():
        lines += ["", f"## {group}"]
        for name in names:
            lines += section(name, commands[name])
    return "\n".join(lines) + "\n"


def section(name: str, command: TyperCommand | TyperGroup) -> Iterator[str]:
    context = typer.Context(command)
    yield from ("", f"{'#' * (3 + name.count(' '))} habitus {name}", "", command.help or "")
    rows = [record for parameter in command.params if (record := parameter.get_help_record(context))]
    if rows:
        usage = " ".join(command.collect_usage_pieces(context))
        yield from ("", f"| `habitus {name} {usage}` | |", "|---|---|")
        yield from (f"| `{cell(flags)}` | {cell(meaning)} |" for flags, meaning in rows)
    if name in EXAMPLES:
        yield from ("", "```sh", *(f"habitus {example}" for example in EXAMPLES[name]), "```")
    for inner in command.commands if isinstance(command, TyperGroup) else ():
        yield from section(f"{name} {inner}", command.commands[inner])


def cell(text: str) -> str:
    return " ".join(text.replace("\\[", "[").split()).replace("|", "\\|")


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
