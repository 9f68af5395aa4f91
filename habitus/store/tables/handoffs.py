"""The latest handoff of each conversation."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from habitus.store.db.database import Database
from habitus.system.clock import microseconds, moment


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

    def hold_received(self, device: str, root: str, payload: str) -> None:
        """Keep another machine's handoff until a checkout of its repository is known here."""
        self._db.run("INSERT OR REPLACE INTO arrived_handoffs VALUES (?, ?, ?)", device, root, payload)

    def held(self) -> list[tuple[str, str, str]]:
        """The device, root and payload of each received handoff that waits."""
        return list(self._db.rows("SELECT * FROM arrived_handoffs"))

    def release(self, device: str, root: str, payload: str) -> None:
        self._db.run("DELETE FROM arrived_handoffs WHERE (device, root, payload) = (?, ?, ?)", device, root, payload)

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
