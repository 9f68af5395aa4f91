"""The few typed messages by whose meaning a conversation is found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from habitus.store.db.database import EACH, Database, each

PASSAGE_CHARS = 300
_BEHIND = "FROM conversations c LEFT JOIN sampled s ON s.conversation = c.id WHERE s.last_at IS NOT c.last_at"


class Unsampled(NamedTuple):
    conversation: int
    last_at: int


class Typed(NamedTuple):
    event: int
    text: str
    has_vector: bool


class Passages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def count_behind(self) -> int:
        return int(self._db.value(f"SELECT count(*) {_BEHIND}"))

    def behind(self, limit: int) -> list[Unsampled]:
        """The newest conversations that have grown since they were sampled."""
        rows = self._db.rows(f"SELECT c.id, c.last_at {_BEHIND} ORDER BY c.last_at DESC LIMIT ?", limit)
        return [Unsampled(*row) for row in rows]

    def typed_in(self, conversation: int) -> list[Typed]:
        rows = self._db.rows(
            """SELECT id, substr(text, 1, ?), EXISTS (SELECT 1 FROM passages WHERE event = id) FROM events
               WHERE conversation = ? AND role = 'human' ORDER BY at, id""",
            *(PASSAGE_CHARS, conversation),
        )
        return [Typed(*row) for row in rows]

    def put(self, sampled: Collection[Unsampled], vectors: Mapping[Typed, bytes]) -> None:
        """What was purged or blanked while it was being embedded is left out."""
        with self._db.writing():
            self._db.run_many(
                "INSERT OR REPLACE INTO passages SELECT id, ? FROM events WHERE id = ? AND substr(text, 1, ?) = ?",
                ((vector, typed.event, PASSAGE_CHARS, typed.text) for typed, vector in vectors.items()),
            )
            self._db.run_many("INSERT OR REPLACE INTO sampled SELECT id, ?2 FROM conversations WHERE id = ?1", sampled)
            self._db.count_change("passages")

    def ids(self) -> list[str]:
        return [str(event) for event in self._db.column("SELECT event FROM passages")]

    def vectors(self, ids: Collection[str]) -> dict[str, bytes]:
        rows = self._db.rows(f"SELECT event, vector FROM passages WHERE event IN {EACH}", each(map(int, ids)))
        return {str(event): vector for event, vector in rows}

    def beside(self, ids: Collection[str]) -> list[dict[str, bytes]]:
        """For each conversation that has one of these passages, all its vectors by message key."""
        found: dict[int, dict[str, bytes]] = defaultdict(dict)
        for conversation, key, vector in self._db.rows(
            f"""SELECT conversation, key, vector FROM events e CROSS JOIN passages p ON p.event = e.id
                WHERE role = 'human' AND conversation IN (SELECT conversation FROM events WHERE id IN {EACH})""",
            each(map(int, ids)),
        ):
            found[conversation][key.hex()] = vector
        return list(found.values())

    def latest_vectors(self, count: int) -> list[bytes]:
        return self._db.column("SELECT vector FROM passages ORDER BY event DESC LIMIT ?", count)

    def start_over(self) -> None:
        self._db.run("DELETE FROM passages")
        self._db.run("DELETE FROM sampled")
        self._db.count_change("passages")
