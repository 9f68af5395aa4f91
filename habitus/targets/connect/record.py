"""Our record of what is connected, and of how to undo it. It holds no memory and none of the person's settings."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from habitus.errors import HabitusError
from habitus.system.files import write_atomic
from habitus.targets.edits import KINDS, Edit
from habitus.targets.edits.base import Undo


@dataclass
class Connection:
    python: str
    variables: dict[str, str]
    """Those that moved the tool's files when it was connected. A login service may not have them."""
    guard: bool = False


@dataclass
class Applied:
    edit: Edit
    undo: Undo
    owners: list[str]
    """Two tools can read one file."""


@dataclass
class Record:
    tools: dict[str, Connection] = field(default_factory=dict)
    applied: list[Applied] = field(default_factory=list)
    made: list[str] = field(default_factory=list)
    """The files and folders that did not exist before."""

    @classmethod
    def load(cls, path: Path) -> Record:
        try:
            stored = json.loads(path.read_bytes())
            return cls(
                {tool: Connection(**connection) for tool, connection in stored["tools"].items()},
                [Applied(_edit(**entry["edit"]), entry["undo"], entry["owners"]) for entry in stored["applied"]],
                stored["made"],
            )
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise HabitusError(f"{path} cannot be read. Delete it, then connect your tools again.") from None

    def save(self, path: Path) -> None:
        stored = asdict(self)
        for entry, applied in zip(stored["applied"], self.applied, strict=True):
            entry["edit"]["kind"] = type(applied.edit).__name__
        write_atomic(path, json.dumps(stored, indent=1, default=str))

    def edits(self, tool: str) -> list[Edit]:
        return [applied.edit for applied in self.applied if tool in applied.owners]


def _edit(kind: str, path: str, **fields: Any) -> Edit:
    if "keys" in fields:
        fields["keys"] = tuple(fields["keys"])
    return KINDS[kind](Path(path), **fields)
