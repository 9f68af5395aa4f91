"""DistinctTexts, the distinct wordings among statements, and how each pair of neighbours is related."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from habitus.model import Relation, Status
from habitus.store.db.database import EACH, Database, each

if TYPE_CHECKING:
    from habitus.extractors.compare.meaning import Meaning


class Claim(NamedTuple):
    key: str
    text: str
    vector: bytes | None


def _meaning(text: str) -> Meaning:
    """Imported late, since the language files take long to load."""
    from habitus.extractors.compare.meaning import meaning_of

    return meaning_of(text)


class DistinctTexts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, key: str, text: str) -> bool:
        """Whether it is new. Its text is the least of its spellings, so that order of arrival does not matter."""
        self.mark_stale([key])
        known = self._db.value("SELECT text FROM claims WHERE key = ?", key)
        if known is not None and known <= text:
            return False
        self._db.run(
            "INSERT INTO claims VALUES (?, ?, NULL) ON CONFLICT DO UPDATE SET text = ?2, vector = NULL", key, text
        )
        self._file_topics(key, text)
        if known is not None:
            self._db.count_change("vectors")
        return True

    def link_by_topic(self, key: str, text: str) -> None:
        """Reconcile at once as far as can be without the model; the worker does it again with vectors."""
        from habitus.extractors.compare.relating import relate

        related = {other.key: relate(_meaning(text), _meaning(other.text), None) for other in self.on_topic(key)}
        self._link(key, {other: relation for other, relation in related.items() if relation})

    def on_topic(self, key: str) -> list[Claim]:
        return self._claims(
            """key != ?1 AND key IN (SELECT theirs.claim FROM claim_topics ours
               JOIN claim_topics theirs USING (topic) WHERE ours.claim = ?1)""",
            key,
        )

    def topics(self) -> Iterator[tuple[str, str]]:
        return self._db.rows("SELECT topic, claim FROM claim_topics")

    def to_embed(self, limit: int) -> list[Claim]:
        return self._claims("vector IS NULL LIMIT ?", limit)

    def count_to_embed(self) -> int:
        return int(self._db.value("SELECT count(*) FROM claims WHERE vector IS NULL"))

    def embedded(self, keys: Collection[str] | None = None) -> list[Claim]:
        if keys is None:
            return self._claims("vector IS NOT NULL")
        return self._claims(f"vector IS NOT NULL AND key IN {EACH}", each(keys))

    def shown(self, statuses: Collection[Status]) -> list[str]:
        """The claims of the memories with these statuses."""
        # Written so that it reads indexes alone: a join would decrypt every statement and memory.
        sql = f"""SELECT DISTINCT claim FROM statements WHERE +rowid IN (SELECT rowid FROM statements WHERE memory IN
                  (SELECT id FROM memories WHERE +number IN (SELECT number FROM memories WHERE status IN {EACH})))"""
        return self._db.column(sql, each(statuses))

    def set_embedding(self, claim: Claim, relations: Mapping[str, Relation], lookalikes: Collection[str]) -> None:
        sql = "UPDATE claims SET vector = ? WHERE key = ? AND text = ?"
        if self._db.run(sql, claim.vector, claim.key, claim.text):
            self._link(claim.key, relations)
            self._db.run("DELETE FROM lookalikes WHERE claim = ?1 OR other = ?1", claim.key)
            sql = f"INSERT INTO lookalikes SELECT ?, key FROM claims WHERE key IN {EACH}"
            self._db.run(sql, claim.key, each(lookalikes))
            self._db.count_change("vectors")

    def start_over(self) -> None:
        """Have every claim embedded and linked again, after a change of model or of extractor."""
        self._db.run("UPDATE claims SET vector = NULL")
        self._db.count_change("vectors")
        for claim in self._claims("1"):
            self._file_topics(claim.key, claim.text)

    def links(self, keys: Collection[str]) -> dict[str, dict[str, Relation]]:
        links: dict[str, dict[str, Relation]] = defaultdict(dict)
        for claim, other, relation in self._db.rows(f"SELECT * FROM links WHERE claim IN {EACH}", each(keys)):
            links[claim][other] = relation
        return links

    def drop_unused(self, keys: Collection[str]) -> None:
        self.mark_stale([*keys, *(other for others in self.links(keys).values() for other in others)])
        unused = "NOT EXISTS (SELECT 1 FROM statements WHERE claim = claims.key)"
        if self._db.run(f"DELETE FROM claims WHERE key IN {EACH} AND {unused}", each(keys)):
            self._db.count_change("vectors")

    def mark_stale(self, keys: Collection[str]) -> None:
        self._db.run_many("INSERT OR IGNORE INTO unsettled VALUES (?)", ((key,) for key in keys))

    def _file_topics(self, key: str, text: str) -> None:
        self._db.run("DELETE FROM claim_topics WHERE claim = ?", key)
        self._db.run_many("INSERT INTO claim_topics VALUES (?, ?)", ((topic, key) for topic in {*_meaning(text).keys}))

    def _link(self, key: str, relations: Mapping[str, Relation]) -> None:
        self.mark_stale([key, *self.links([key])[key]])
        self._db.run("DELETE FROM links WHERE claim = ?1 OR other = ?1", key)
        alive = self._db.column(f"SELECT key FROM claims WHERE key IN {EACH}", each(relations))
        rows = [(a, b, relations[other]) for other in alive for a, b in ((key, other), (other, key))]
        self._db.run_many("INSERT INTO links VALUES (?, ?, ?)", rows)

    def _claims(self, where: str, *values: object) -> list[Claim]:
        return [Claim(*row) for row in self._db.rows(f"SELECT key, text, vector FROM claims WHERE {where}", *values)]
