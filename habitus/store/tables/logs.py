"""How far each log has been read, and how that went."""

from __future__ import annotations

import os
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from habitus.store.db.database import Database


class LogState(BaseModel):
    model_config = ConfigDict(defer_build=True)

    cursor: dict[str, Any] | None = None
    read_at: datetime | None = None
    modified: float = 0
    size: int = 0
    prompts: int = 0
    """Typed messages and commands, and whatever else explains why it has replies."""
    replies: int = 0
    silent_bytes: int = 0
    """How much it has grown since it last gave an event."""
    skipped: dict[str, int] = {}
    problem: str | None = None


class Logs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def stamps(self, source: str) -> dict[bytes, str | None]:
        """By `os.fsencode` of the path, since a file's name need not be text."""
        return dict(self._db.rows("SELECT path, stamp FROM logs WHERE source = ?", source))

    def stamp(self, source: str, path: Path) -> str | None:
        stamps = self._db.column("SELECT stamp FROM logs WHERE source = ? AND path = ?", source, os.fsencode(path))
        return stamps[0] if stamps else None

    def get(self, source: str, path: Path) -> LogState:
        body = self._db.value("SELECT body FROM logs WHERE source = ? AND path = ?", source, os.fsencode(path))
        return LogState.model_validate_json(body) if body else LogState()

    def put(self, source: str, path: Path, state: LogState, stamp: str | None) -> None:
        """`stamp` is None until the log has been read to its end."""
        sql = "INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?)"
        self._db.run(sql, source, os.fsencode(path), stamp, state.model_dump_json())

    def drop(self, source: str, path: Path) -> None:
        self._db.run("DELETE FROM logs WHERE source = ? AND path = ?", source, os.fsencode(path))

    def rewind(self) -> None:
        """Have every log read again from its start."""
        self._db.run("DELETE FROM logs")

    def by_source(self) -> dict[str, dict[Path, LogState]]:
        states: dict[str, dict[Path, LogState]] = defaultdict(dict)
        for source, path, body in self._db.rows("SELECT source, path, body FROM logs"):
            states[source][Path(os.fsdecode(path))] = LogState.model_validate_json(body)
        return states
