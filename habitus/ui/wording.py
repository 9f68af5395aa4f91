"""How the command line and the TUI both word times, amounts and places."""

from __future__ import annotations

import shlex
from datetime import datetime
from pathlib import PureWindowsPath

from habitus.memory import Memory
from habitus.system.spaces import PREFIX


def local_time(at: datetime | None) -> str:
    return "never" if at is None else at.astimezone().strftime("%Y-%m-%d %H:%M")


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def project_name(project: str | None) -> str:
    # This class splits on both kinds of slash.
    return PureWindowsPath(project or "").name


def is_in_space(memory: Memory) -> bool:
    return (memory.realm or "").startswith(PREFIX)


def place_of(memory: Memory) -> str:
    """Where the memory applies, in a word or two."""
    if memory.scope == "user":
        return memory.realm.replace(":", " ", 1) if memory.realm else "everywhere"
    return project_name(memory.project) or "no project"


def space_command(name: str, folders: list[str]) -> str:
    return shlex.join(["habitus", "space", "add", name, *folders])
