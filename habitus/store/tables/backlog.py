"""The typed messages that the extractor has yet to read."""

from __future__ import annotations

from collections.abc import Collection

from habitus.store.db.database import Database, each

MOST_ATTEMPTS = 3
"""One in a batch and two alone. A message that was being read each time the worker died is set aside."""

_CHOSEN = "event IN (SELECT id FROM events WHERE key IN (SELECT unhex(value) FROM json_each(?)))"


class Backlog:
    def __init__(self, db: Database) -> None:
        self._db = db

    def __len__(self) -> int:
        return int(self._db.value("SELECT count(*) FROM backlog WHERE attempts < ?", MOST_ATTEMPTS))

    def next(self, count: int) -> list[str]:
        """The newest messages; but one that has failed before comes alone, so that it takes no other with it."""
        suspect = self._keys("attempts > 0 AND attempts < ? ORDER BY attempts DESC, b.at DESC LIMIT 1", MOST_ATTEMPTS)
        return suspect or self._keys("attempts = 0 ORDER BY b.at DESC LIMIT ?", count)

    def holds_tool(self, tool: str) -> bool:
        where = "attempts < ? AND conversation IN (SELECT id FROM conversations WHERE tool = ?) LIMIT 1"
        return bool(self._keys(where, MOST_ATTEMPTS, tool))

    def all(self) -> list[str]:
        return self._keys("1")

    def set_aside(self) -> list[str]:
        return self._keys("attempts >= ?", MOST_ATTEMPTS)

    def count_attempt(self, keys: Collection[str], change: int = 1) -> None:
        self._db.run(f"UPDATE backlog SET attempts = attempts + ? WHERE {_CHOSEN}", change, each(keys))

    def finish(self, key: str) -> None:
        self._db.run(f"DELETE FROM backlog WHERE {_CHOSEN}", each([key]))

    def add(self, keys: Collection[str]) -> None:
        sql = "INSERT OR IGNORE INTO backlog (event, at) SELECT id, at FROM events WHERE key = unhex(?)"
        self._db.run_many(sql, ((key,) for key in keys))

    def refill(self) -> None:
        self._db.run(
            """INSERT OR REPLACE INTO backlog (event, at)
               SELECT e.id, e.at FROM conversations c CROSS JOIN events e ON conversation = c.id AND role = 'human'"""
        )

    def _keys(self, where: str, *values: object) -> list[str]:
        sql = f"SELECT key FROM backlog b JOIN events e ON e.id = b.event WHERE {where}"
        return [key.hex() for key in self._db.column(sql, *values)]
