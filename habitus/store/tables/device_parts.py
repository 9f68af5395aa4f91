"""The store's record of which items lie in which member's parts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from habitus.store.db.database import EACH, Database, each


class Parts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def names(self, member: str) -> set[str]:
        return set(self._db.column("SELECT DISTINCT part FROM device_items WHERE member = ?", member))

    def contents(self, member: str) -> dict[str, dict[str, str]]:
        """Each part's items, with their digests."""
        parts: dict[str, dict[str, str]] = defaultdict(dict)
        for part, item, digest in self._db.rows("SELECT part, item, digest FROM device_items WHERE member = ?", member):
            parts[part][item] = digest
        return parts

    def offered_by_others(self, me: str) -> set[str]:
        return set(self._db.column("SELECT item FROM device_items WHERE member != ?", me))

    def withdrawn(self, me: str) -> list[str]:
        """The keys of the statements that another member has withdrawn, and that none but this machine offers."""
        return self._db.column(
            """SELECT substr(item, 11) FROM device_items WHERE member != ?1 AND item GLOB 'withdrawn *'
               EXCEPT SELECT substr(item, 11) FROM device_items WHERE member != ?1 AND item GLOB 'statement *'""",
            me,
        )

    def add(self, member: str, part: str, items: Mapping[str, str | None]) -> None:
        rows = ((member, part, item, digest) for item, digest in items.items())
        self._db.run_many("INSERT OR REPLACE INTO device_items VALUES (?, ?, ?, ?)", rows)

    def keep_only(self, member: str, parts: Collection[str]) -> bool:
        """Drop the records of the member's other parts. True if there were any."""
        return (
            self._db.run(f"DELETE FROM device_items WHERE member = ? AND part NOT IN {EACH}", member, each(parts)) > 0
        )

    def keep_members(self, members: Collection[str]) -> bool:
        """Drop the records of all other members; True if there were any. What they gave is now published from here."""
        return self._db.run(f"DELETE FROM device_items WHERE member NOT IN {EACH}", each(members)) > 0
