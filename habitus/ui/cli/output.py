"""Data goes to stdout and messages to stderr. A person's text is printed as text, never as markup or escapes."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from habitus.errors import HabitusError
from habitus.memory import Memory
from habitus.text.strings import one_line, visible
from habitus.ui.wording import counted as counted
from habitus.ui.wording import local_time as local_time
from habitus.ui.wording import place_of as place_of

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]

_UNESCAPED_CONTROL = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def say(message: str) -> None:
    print(visible(message), file=sys.stderr)


def show(text: str) -> None:
    print(visible(text))


def show_json(value: object, *, indent: int | None = 2) -> None:
    print(safe_json(json.dumps(value, ensure_ascii=False, indent=indent, default=_jsonable)))


def safe_json(text: str) -> str:
    """The same JSON with escapes for the control characters that JSON allows, which could drive a terminal."""
    return _UNESCAPED_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, stderr: bool = False) -> None:
    """Only the last column wraps, and only on a terminal, so that a row is one line in a pipe."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=stderr, highlight=False)
    cells = [[one_line(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) + 2 for column in list(zip(*cells, strict=True))[:-1]]
    room = console.width - sum(widths)
    for number, (*left, last) in enumerate(cells):
        start = "".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(left, widths, strict=True))
        lines = [line.plain for line in Text(last).wrap(console, room)] if console.is_terminal and room > 20 else [last]
        text = (start + ("\n" + " " * sum(widths)).join(lines)).rstrip()
        if number == 0:
            console.print(Text(text, style="bold"), soft_wrap=True)
        else:
            print(text, file=console.file)


def at_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def confirm(question: str, yes: bool) -> None:
    """Go on only if the person agrees."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise HabitusError("Nothing was changed, since there is no terminal to ask on. Add --yes to go ahead.")
    typer.confirm(question, abort=True, err=True)


def fail_on(problems: Sequence[str]) -> None:
    """Name what a command left undone, and exit with 1 if there is any."""
    for problem in problems:
        say(problem)
    if problems:
        raise typer.Exit(1)


def complete_tool(incomplete: str) -> list[str]:
    from importlib.metadata import entry_points

    return [name for name in sorted(entry_points(group="habitus.targets").names) if name.startswith(incomplete)]


def parse_time(text: str | None) -> datetime | None:
    """In local time, unless it names a zone."""
    try:
        return None if text is None else datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise HabitusError(f"{text!r} is not a date. Write it as 2026-03-01, or 2026-03-01T09:30.") from None


def current_folder() -> Path | None:
    """None if it has been deleted."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


def existing_folder(folder: Path | None) -> Path:
    """By default the current one."""
    if (chosen := folder.expanduser() if folder else current_folder()) is None:
        raise HabitusError("The current folder has been deleted. Change to another, or name one.")
    if not chosen.is_dir():
        raise HabitusError(f"{chosen} is not a folder. Give the folder of a project.")
    return chosen


def _jsonable(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, Memory):
        return json.loads(value.json())
    dump = getattr(value, "model_dump", None)
    return dump(mode="json") if dump else str(value)
