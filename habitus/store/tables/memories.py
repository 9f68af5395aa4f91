"""The table of memories, as they were last built from statements and verdicts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from habitus.errors import HabitusError
from habitus.memory import Memory, Status
from habitus.store.db.database import EACH, Database, each
from habitus.store.db.fulltext import match_query, searchable
from habitus.system.clock import microseconds, now

if TYPE_CHECKING:
    from habitus.extractors.history.build import Built

ACTIVE: tuple[Status, ...] = ("active",)
SHOWN: tuple[Status, ...] = ("active", "candidate", "superseded")

Facet = Literal["status", "kind", "project", "tool", "tag"]
_FACETS: dict[Facet, tuple[str, str]] = {
    "status": ("m.status", ""),
    "kind": ("m.body ->> 'kind'", ""),
    "project": ("m.project", ""),
    "tool": ("item.value ->> 'tool'", ", json_each(m.body, '$.evidence') item"),
    "tag": ("tag.value", ", json_each(m.body, '$.tags') tag"),
}
"""Each one's value, and the join that it needs."""
_ORDERS = {"likeliest": "m.body ->> 'confidence' DESC", "pinned": "m.body ->> 'pinned' DESC"}
_UNCONFIRMED = """status = 'active' AND body ->> 'confirmed' IS NOT 1
                  AND coalesce(body ->> 'worded_by', 'habitus') = 'habitus'"""
"""A polished line was accepted with its run."""


@dataclass
class Listed:
    """A memory that is parsed only when it is looked at, which keeps a long list quick."""

    id: str
    _body: str

    @cached_property
    def memory(self) -> Memory:
        return Memory.from_json(self._body)


class Memories:
    def __init__(self, db: Database) -> None:
        self._db = db

    def having(self, statuses: Collection[Status]) -> list[Memory]:
        """In the order they were first said."""
        return self._where(f"status IN {EACH} ORDER BY first_at, id", each(statuses))

    def active_in(self, project: str | None) -> list[Memory]:
        """The general ones and the project's, of every realm."""
        return self._where("status = 'active' AND (scope = 'user' OR project = ?) ORDER BY first_at, id", project)

    def said_in(self) -> dict[str, set[tuple[str, str | None]]]:
        """By id, the device and the project root of each time that a memory was said."""
        places = defaultdict(set)
        for memory, device, root in self._db.rows(
            "SELECT memory, device, body ->> 'project' FROM statements WHERE body ->> 'origin' != 'edited'"
        ):
            places[memory].add((device, root))
        return places

    def widened(self) -> set[str]:
        """The ids of those that the person has said hold everywhere."""
        return set(
            self._db.column(
                """SELECT memory FROM verdicts v, json_each(v.body, '$.targets') t JOIN statements s
                   ON s.key = t.value ->> 0 WHERE ruling = 'scope' AND v.body ->> 'value' = 'user'
                   AND v.id NOT IN (SELECT body ->> 'value' FROM verdicts WHERE ruling = 'undo')"""
            )
        )

    def with_ids(self, ids: Collection[str]) -> list[Memory]:
        return self._where(f"id IN {EACH}", each(ids))

    def find(self, prefix: str) -> Memory:
        """By the start of its id. An id that it had before older evidence was read still finds it."""
        start = prefix.strip().lower()
        bounds = (start, start + "g") if start.isascii() and start.isalnum() else ("", "")
        found = self._where("id >= ? AND id < ? LIMIT 4", *bounds) or self._where(
            "id IN (SELECT memory FROM statements WHERE key >= ? AND key < ? AND length(?1) > 7) LIMIT 4", *bounds
        )
        if not found:
            raise HabitusError(f"No memory has the id {prefix!r}. `habitus list --all` shows the ids.")
        if len(found) > 1:
            raise HabitusError(f"{prefix!r} starts several ids ({', '.join(m.id for m in found)}). Give more of it.")
        return found[0]

    def holding(self, statement: str) -> Memory | None:
        return next(iter(self._where("id = (SELECT memory FROM statements WHERE key = ?)", statement)), None)

    def by_text(self, claims: Collection[str]) -> list[tuple[str, str]]:
        sql = f"SELECT DISTINCT claim, memory FROM statements WHERE claim IN {EACH} AND memory IS NOT NULL"
        return list(self._db.rows(sql, each(claims)))

    def lookalikes(self) -> list[tuple[str, str]]:
        """Pairs of ids."""
        return list(
            self._db.rows(
                """SELECT DISTINCT min(a.memory, b.memory), max(a.memory, b.memory) FROM lookalikes l
                   JOIN statements a ON a.claim = l.claim JOIN statements b ON b.claim = l.other
                   WHERE a.memory != b.memory ORDER BY 1, 2"""
            )
        )

    def search(self, query: str, statuses: Collection[Status], *, every: bool, limit: int) -> list[Memory]:
        match = match_query(query, every=every)
        bodies = match and self._db.column(
            f"""SELECT body FROM memory_words w CROSS JOIN memories m ON m.number = w.rowid
                WHERE memory_words MATCH ? AND status IN {EACH} ORDER BY w.rank, id LIMIT ?""",
            *(match, each(statuses), limit),
        )
        return [Memory.from_json(body) for body in bodies or ()]

    def browse(
        self, filters: Mapping[Facet, str], first: Literal["likeliest", "pinned"], query: str = ""
    ) -> list[Listed]:
        """All that fit every filter and have the words of `query`, or a part of one. Ties go to the newest."""
        conditions = [f"EXISTS (SELECT 1 FROM (SELECT 1){_FACETS[f][1]} WHERE {_FACETS[f][0]} = ?)" for f in filters]
        values = list(filters.values())
        if query := query.strip():
            conditions.append(
                """(number IN (SELECT rowid FROM memory_words WHERE memory_words MATCH ?)
                    OR instr(lower(m.body ->> 'text'), lower(?)))"""
            )
            values += [match_query(query, every=True) or '""', query]
        where = " AND ".join(conditions) or "1"
        sql = f"SELECT id, body FROM memories m WHERE {where} ORDER BY {_ORDERS[first]}, first_at DESC, id"
        return [Listed(*row) for row in self._db.rows(sql, *values)]

    def unconfirmed(self) -> list[Listed]:
        """The least sure first."""
        sql = f"SELECT id, body FROM memories WHERE {_UNCONFIRMED} ORDER BY body ->> 'confidence', first_at, id DESC"
        return [Listed(*row) for row in self._db.rows(sql)]

    def count_unconfirmed(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM memories WHERE {_UNCONFIRMED}"))

    def facets(self, status: str) -> list[tuple[Facet, str, int]]:
        """The values that the memories with `status` can be filtered by, each with its count, and every status."""
        return [
            (facet, name, count)
            for facet, (value, join) in _FACETS.items()
            for name, count in self._db.rows(
                f"""SELECT {value}, count(DISTINCT m.id) FROM memories m{join}
                    WHERE (? OR m.status = ?) AND {value} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1""",
                *(facet == "status", status),
            )
        ]

    def most_repeated(self, limit: int) -> list[Memory]:
        return self._where(
            """status IN ('active', 'candidate') AND json_array_length(body, '$.evidence') > 1
               ORDER BY json_array_length(body, '$.evidence') DESC, first_at DESC, id LIMIT ?""",
            limit,
        )

    def first_said_by_day(self) -> dict[str, int]:
        return dict(
            self._db.rows(
                """SELECT date(first_at / 1000000, 'unixepoch', 'localtime') AS day, count(*) FROM memories
                   WHERE status IN ('active', 'superseded') GROUP BY day"""
            )
        )

    def counts(self) -> dict[Status, int]:
        return dict(self._db.rows("SELECT status, count(*) FROM memories GROUP BY status"))

    def learned_since(self, since: datetime) -> list[Memory]:
        """By when they were stored or changed status here, not by when they were said."""
        return self._where("learned_at >= ? ORDER BY first_at, id", microseconds(since))

    def count_learned_since(self, since: datetime) -> int:
        sql = "SELECT count(*) FROM memories WHERE status = 'active' AND learned_at >= ?"
        return int(self._db.value(sql, microseconds(since)))

    def replace(self, statements: Collection[str], built: Sequence[Built]) -> None:
        """Make `built` the memories of these statements, and drop the memories that are left with none."""
        owners = {key: memory.id for memory, keys, _ in built for key in keys}
        rows = [(owners.get(key), key) for key in statements]
        self._db.run_many("UPDATE statements SET memory = ?1 WHERE key = ?2 AND memory IS NOT ?1", rows)
        sql = f"SELECT id, status FROM memories WHERE id IN {EACH}"
        held = dict(self._db.rows(sql, each([memory.id for memory, _, contender in built if contender])))
        # A contender keeps its status until the ranking below says otherwise.
        changed = sum(self._put(replace(m, status=held.get(m.id, m.status))) for m, _, _ in built)
        self._db.run(f"DELETE FROM contenders WHERE id IN {EACH}", each([memory.id for memory, _, _ in built]))
        self._db.run_many("INSERT INTO contenders VALUES (?, ?, ?, ?)", filter(None, (b.contender for b in built)))
        empty = self._db.column(
            """DELETE FROM memories WHERE id IN (SELECT id FROM memories EXCEPT SELECT memory FROM statements)
               RETURNING number"""
        )
        self._db.run(f"DELETE FROM memory_words WHERE rowid IN {EACH}", each(empty))
        if self._rank() or changed or empty:
            self._db.count_change("memories")

    def _rank(self) -> bool:
        """Give each contender its status. True if any changed."""
        from habitus.extractors.history.worth import Contender, ranked

        rows = list(self._db.rows("SELECT c.*, status FROM contenders c JOIN memories USING (id)"))
        held = {row[0]: row[-1] for row in rows}
        moved = [pair for pair in ranked(Contender(*row[:-1]) for row in rows) if held[pair[0]] != pair[1]]
        statuses = dict(moved)
        return bool([self._put(replace(memory, status=statuses[memory.id])) for memory in self.with_ids(statuses)])

    def _put(self, memory: Memory) -> bool:
        number = self._db.value(
            """INSERT INTO memories (id, status, scope, project, first_at, learned_at, body)
               VALUES (?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET status = ?2, scope = ?3, project = ?4, first_at = ?5, body = ?7,
                 learned_at = iif(status = ?2, learned_at, ?6) WHERE body != ?7 RETURNING number""",
            *(memory.id, memory.status, memory.scope, memory.project),
            *(microseconds(memory.evidence[0].at), microseconds(now()), memory.json()),
        )
        if number is not None:
            texts = dict.fromkeys([memory.text, *memory.tags, *(evidence.quote for evidence in memory.evidence[-10:])])
            words = searchable("\n".join(texts))
            # Erasing words from the index takes long, and most changes leave them as they are.
            if words != self._db.value("SELECT words FROM memory_words WHERE rowid = ?", number):
                self._db.run("INSERT OR REPLACE INTO memory_words (rowid, words) VALUES (?, ?)", number, words)
        return number is not None

    def _where(self, where: str, *values: object) -> list[Memory]:
        bodies = self._db.column(f"SELECT body FROM memories WHERE {where}", *values)
        return [Memory.from_json(body) for body in bodies]
