"""What this machine keeps about memories for the guard and its report: ids and times, never text."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import orjson

from habitus.store.db.database import Database

Periods = dict[str, dict[str, list[list[int | None]]]]
"""By memory and tool, when it entered that tool's pack and when it left, in microseconds. None while it is there."""


class Guarding:
    def __init__(self, db: Database) -> None:
        self._db = db

    def switched_off(self) -> set[str]:
        """The memories whose checks the person has switched off."""
        return set(filter(None, map(self.current_id, orjson.loads(self._db.meta("unguarded") or "[]"))))

    def switch(self, ids: Collection[str], *, on: bool) -> None:
        with self._db.writing():
            off = self.switched_off() - set(ids) if on else self.switched_off() | set(ids)
            self._db.set_meta("unguarded", orjson.dumps(sorted(off)).decode())
            self._db.count_change("memories")

    def deliveries(self) -> Periods:
        periods: Periods = {}
        for old, tools in orjson.loads(self._db.meta("deliveries") or "{}").items():
            if memory := self.current_id(old):
                for tool, spans in tools.items():
                    periods.setdefault(memory, {}).setdefault(tool, []).extend(spans)
        return periods

    def note_packs(self, packed: Mapping[str, Collection[str]], at: int) -> None:
        """Record that from `at` on, the packs of these tools hold these memories, and no others."""
        if not (packed or self._db.meta("deliveries")):
            return
        with self._db.writing():
            periods = self.deliveries()
            for memory, tools in periods.items():
                for tool, spans in tools.items():
                    for span in spans:
                        span[1] = span[1] or (None if memory in packed.get(tool, ()) else at)
            for tool, memories in packed.items():
                for memory in memories:
                    spans = periods.setdefault(memory, {}).setdefault(tool, [])
                    if all(until for _, until in spans):
                        spans.append([at, None])
            if (stored := orjson.dumps(periods).decode()) != self._db.meta("deliveries"):
                self._db.set_meta("deliveries", stored)

    def current_id(self, old: str) -> str | None:
        """A memory's id changes when older evidence is read or it is merged. None if it is gone."""
        found: str | None = self._db.value(
            """SELECT coalesce((SELECT id FROM memories WHERE id = ?1),
                               (SELECT memory FROM statements WHERE key >= ?1 AND key < ?1 || 'g'))""",
            old,
        )
        return found
