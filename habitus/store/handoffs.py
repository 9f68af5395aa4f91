"""The latest handoff of each conversation."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from habitus.clock import microseconds, moment
from habitus.store.database import Database


class StoredHandoff(NamedTuple):
    tool: str
    session: str
    project: str
    workspace: str
    at: datetime
    """The time of the last event that it covers."""
    written_at: datetime
    received: bool
    """It came from another of the person's machines."""
    body: str


class StoredHandoffs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, handoff: StoredHandoff) -> None:
        row = (*handoff[:4], microseconds(handoff.at), microseconds(handoff.written_at), *handoff[6:])
        with self._db.writing():
            self._db.run("INSERT OR REPLACE INTO handoffs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)
            self._db.count_change("handoffs")

    def remove(self, tool: str, session: str) -> None:
        with self._db.writing():
            self._db.run("DELETE FROM handoffs WHERE session = ? AND tool = ?", session, tool)
            self._db.count_change("handoffs")

    def get(self, tool: str, session: str) -> StoredHandoff | None:
        return next(iter(self._select("session = ? AND tool = ?", session, tool)), None)

    def newest(self, project: str | None = None, limit: int = -1) -> list[StoredHandoff]:
        return self._select("? IS NULL OR project = ?", project, project, limit=limit)

    def _select(self, where: str, *values: object, limit: int = -1) -> list[StoredHandoff]:
        sql = f"SELECT * FROM handoffs WHERE {where} ORDER BY at DESC, written_at DESC LIMIT ?"
        rows = self._db.rows(sql, *values, limit)
        return [
            StoredHandoff(tool, session, project, workspace, moment(at), moment(written), bool(received), body)
            for tool, session, project, workspace, at, written, received, body in rows
        ]
