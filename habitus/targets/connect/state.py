"""Whether a tool's connection still works."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from habitus.errors import HabitusError
from habitus.targets import any_file
from habitus.targets.base import Target
from habitus.targets.connect.pending import PendingFile, changing
from habitus.targets.connect.record import Record
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.edits.base import starts_habitus
from habitus.targets.hook_failures import failures
from habitus.targets.wiring import Wiring

_SMALLEST_PACK = 200


@dataclass(frozen=True)
class ConnectionState:
    title: str
    found: bool = False
    connected: bool = False
    hook_last_ran: datetime | None = None
    problems: tuple[str, ...] = ()
    """Each is one line that names its cure."""
    awaiting: str | None = None
    """What the person has yet to do in the tool itself."""


def state_of(target: Target, wiring: Wiring, record: Record) -> ConnectionState:
    tool, found = target.name, target.is_found(wiring.places)
    if tool not in record.tools:
        return ConnectionState(target.title, found)
    edits, run, cure = record.edits(tool), wiring.paths.hook_runs / tool, cure_for(tool)
    ran = datetime.fromtimestamp(run.stat().st_mtime, UTC) if run.exists() else None
    problems = [problem for edit in edits for problem in _problems_with(edit, cure)]
    for edit in target.edits(wiring):
        if isinstance(edit, PackBlock) and edit not in edits:
            problems.append(f"{target.title} now reads {edit.path}. {cure}")
    if any(starts_habitus(vars(edit)) for edit in edits) and not Path(record.tools[tool].python).exists():
        problems.append(f"It starts habitus with {record.tools[tool].python}, which is gone. {cure}")
    for event, error in failures(wiring.paths, tool).items():
        problems.append(f"Its {event} hook failed with {error}. Run `habitus sync`; if it fails again, report it.")
    awaiting = f"Its hook has not run yet. {target.hook_needs}" if target.hook_needs and ran is None else None
    return ConnectionState(target.title, found, True, ran, tuple(dict.fromkeys(problems)), awaiting)


def cure_for(tool: str) -> str:
    argument = f'--file "{tool.removeprefix(any_file.PREFIX)}"' if tool.startswith(any_file.PREFIX) else tool
    return f"Run `habitus connect {argument}`, or `habitus disconnect {argument}`."


def _problems_with(edit: Edit, cure: str) -> Iterator[str]:
    try:
        with changing(edit.path):
            text = PendingFile(edit.path).text
            if not edit.is_in(text):
                yield f"What habitus added to {edit.path} is gone. {cure}"
            elif isinstance(edit, PackBlock) and (room := edit.room(text)) is not None and room < _SMALLEST_PACK:
                yield f"Your own rules leave no room for the pack in {edit.path}. Shorten them."
    except HabitusError as error:
        yield str(error)
