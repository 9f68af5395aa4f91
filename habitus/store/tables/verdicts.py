"""The table of verdicts."""

from __future__ import annotations

from collections.abc import Collection

from habitus.model import Verdict
from habitus.store.db.database import EACH, Database, each
from habitus.store.tables.redated import horizon


class Verdicts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Verdict]:
        return self._where("1")

    def last_to_arrive(self, count: int) -> list[Verdict]:
        """The verdicts that were stored last. One from another machine may be older than those before it."""
        return self._where("rowid IN (SELECT rowid FROM verdicts ORDER BY rowid DESC LIMIT ?)", count)

    def forgets(self) -> list[Verdict]:
        return self._where("ruling = 'forget'")

    def get(self, verdict: str) -> Verdict | None:
        return next(iter(self._where("id = ?", verdict)), None)

    def about(self, subjects: Collection[str]) -> list[Verdict]:
        """Those that bear on any of these messages or fingerprints."""
        return self._where(f"id IN (SELECT verdict FROM verdict_subjects WHERE subject IN {EACH})", each(subjects))

    def latest_clock(self) -> int:
        """The highest clock among those that are not dated in the future."""
        return int(self._db.value("SELECT coalesce(max(clock), 0) FROM verdicts WHERE clock <= ?", horizon()))

    def put(self, verdict: Verdict) -> bool:
        """Store it; False if it was known."""
        row = (verdict.id, verdict.ruling, verdict.clock, verdict.model_dump_json(exclude_defaults=True))
        if not self._db.run("INSERT OR IGNORE INTO verdicts VALUES (?, ?, ?, ?)", *row):
            return False
        messages = {span.message for span in verdict.targets}
        subjects = [(subject, verdict.id) for subject in {*messages, *verdict.fingerprints}]
        self._db.run_many("INSERT INTO verdict_subjects VALUES (?, ?)", subjects)
        self._db.run(
            f"INSERT OR IGNORE INTO unsettled SELECT claim FROM statements WHERE message IN {EACH}", each(messages)
        )
        self._db.count_change("verdicts")
        return True

    def _where(self, where: str, *values: object) -> list[Verdict]:
        bodies = self._db.column(f"SELECT body FROM verdicts WHERE {where} ORDER BY clock, id", *values)
        return [Verdict.model_validate_json(body) for body in bodies]
