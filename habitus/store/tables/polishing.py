"""What `polish` has had a model read, which requests it handed out, and the proposals that wait for the person."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence

from habitus.store.db.database import Database

_REQUESTS_KEPT = 20


class Polishing:
    def __init__(self, db: Database) -> None:
        self._db = db

    def read(self) -> set[str]:
        """The ids of quotes."""
        return set(self._db.column("SELECT quote FROM polish_read"))

    def note_read(self, quotes: Collection[str], run: str) -> None:
        self._db.run_many("INSERT OR REPLACE INTO polish_read VALUES (?, ?)", ((quote, run) for quote in quotes))

    def forget_read(self, run: str) -> None:
        self._db.run("DELETE FROM polish_read WHERE run = ?", run)

    def handed_out(self) -> list[tuple[list[str], list[str]]]:
        """Each request's projects and the ids of its quotes, newest first."""
        return [(projects, quotes) for projects, quotes in json.loads(self._db.meta("polish requests") or "[]")]

    def note_handed_out(self, projects: Sequence[str], quotes: Sequence[str]) -> None:
        with self._db.writing():
            self._db.set_meta("polish requests", json.dumps([(projects, quotes), *self.handed_out()][:_REQUESTS_KEPT]))

    def hold(self, run: str, body: str) -> None:
        self._db.run("INSERT INTO polish_waiting VALUES (?, ?)", run, body)

    def waiting(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT run, body FROM polish_waiting ORDER BY rowid"))

    def release(self, run: str) -> None:
        self._db.run("DELETE FROM polish_waiting WHERE run = ?", run)

    def discard_waiting(self) -> None:
        """They hold quotes, so they go whenever something is forgotten or purged. Their quotes can be sent again."""
        self._db.run("DELETE FROM polish_read WHERE run IN (SELECT run FROM polish_waiting)")
        self._db.run("DELETE FROM polish_waiting")
