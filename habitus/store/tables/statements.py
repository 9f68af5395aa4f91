"""The table of statements."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from habitus.model import Statement
from habitus.store.db.database import EACH, Database, each
from habitus.store.db.identifiers import fingerprint
from habitus.store.tables.texts import DistinctTexts


class Statements:
    def __init__(self, db: Database, texts: DistinctTexts) -> None:
        self._db = db
        self._texts = texts

    def all(self) -> Iterator[Statement]:
        return (Statement.model_validate_json(row[0]) for row in self._db.rows("SELECT body FROM statements"))

    def with_keys(self, keys: Collection[str]) -> list[Statement]:
        return self._where("key", keys)

    def in_messages(self, messages: Collection[str]) -> list[Statement]:
        return self._where("message", messages)

    def of_texts(self, texts: Collection[str]) -> list[Statement]:
        return self._where("claim", texts)

    def on_topics(self, topics: Collection[str]) -> list[Statement]:
        return self.of_texts(self._db.column(f"SELECT claim FROM claim_topics WHERE topic IN {EACH}", each(topics)))

    def texts_on_themes(self, themes: Collection[str]) -> set[str]:
        sql = "SELECT claim FROM statements WHERE body ->> 'theme' = ?"
        return {text for theme in themes for text in self._db.column(sql, theme)}

    def observed_in(self, root: str) -> list[Statement]:
        sql = "SELECT body FROM statements WHERE body ->> 'basis' = 'observed' AND body ->> 'project' = ?"
        return [Statement.model_validate_json(body) for body in self._db.column(sql, root)]

    def of_memory(self, memory: str) -> list[Statement]:
        return sorted(self._where("memory", [memory]), key=lambda s: (s.at, s.message, s.start))

    def worded(self, fingerprints: Collection[str]) -> list[Statement]:
        """Those whose text or quote has one of the fingerprints."""
        return list(
            {s.key: s for column in ("claim", "quote_hash") for s in self._where(column, fingerprints)}.values()
        )

    def put(self, statement: Statement, *, link: bool) -> bool:
        """Store it; False if nothing changed. Of two machines that read the same log, the lesser id's version holds."""
        text_key, body = fingerprint(statement.text), statement.model_dump_json(exclude_defaults=True)
        changed = self._db.run(
            """INSERT INTO statements (key, message, claim, quote_hash, device, body) VALUES (?, ?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET quote_hash = ?4, device = ?5, body = ?6
               WHERE body != ?6 AND ?5 <= device""",
            *(statement.key, statement.message, text_key, fingerprint(statement.quote), statement.device, body),
        )
        if changed:
            if self._texts.add(text_key, statement.text) and link:
                self._texts.link_by_topic(text_key, statement.text)
            self._db.count_change("statements")
        return bool(changed)

    def remove(self, keys: Collection[str]) -> None:
        gone = list(self._db.rows(f"DELETE FROM statements WHERE key IN {EACH} RETURNING claim, memory", each(keys)))
        if gone:
            # What is left of their memories may be joined to them by nothing else now.
            memories = each({memory for _, memory in gone})
            self._texts.mark_stale(self._db.column(f"SELECT claim FROM statements WHERE memory IN {EACH}", memories))
            self._texts.drop_unused({text_key for text_key, _ in gone})
            self._db.count_change("statements")

    def _where(self, column: str, values: Collection[str]) -> list[Statement]:
        bodies = self._db.column(f"SELECT body FROM statements WHERE {column} IN {EACH}", each(values))
        return [Statement.model_validate_json(body) for body in bodies]
