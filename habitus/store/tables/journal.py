"""The journal: every redacted event, by conversation."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import orjson

from habitus.model import Event, Role
from habitus.store.db.database import EACH, Database, each
from habitus.store.db.fulltext import match_query, searchable
from habitus.store.db.packing import packed, unpacked
from habitus.system.clock import microseconds, moment
from habitus.text.strings import CJK

SPOKEN: tuple[Role, ...] = ("human", "assistant")
_COLUMNS = {"key", "tool", "session", "at", "role", "project", "text"}
_PACKED: tuple[Role, ...] = ("assistant", "tool_call", "tool_result", "injected")
"""Their texts are stored deflated, as details are. Typed ones are not, since SQL compares them."""
_SELECT = """SELECT e.key, c.tool, c.session, e.at, e.role, e.project, e.text, e.detail
             FROM events e JOIN conversations c ON c.id = e.conversation"""


@dataclass(frozen=True)
class Selection:
    """A part of the journal: what fits every given field."""

    tool: str | None = None
    session: str | None = None
    projects: Collection[str] | None = None
    roles: Collection[Role] | None = None
    since: datetime | None = None
    until: datetime | None = None

    def sql(self) -> tuple[str, list[object]]:
        conditions = {
            "c.tool = ?": self.tool,
            "c.session = ?": self.session,
            f"e.project IN {EACH}": None if self.projects is None else each(self.projects),
            f"e.role IN {EACH}": None if self.roles is None else each(self.roles),
            "e.at >= ?": self.since and microseconds(self.since),
            "e.at < ?": self.until and microseconds(self.until),
        }
        given: dict[str, object] = {sql: value for sql, value in conditions.items() if value is not None}
        return " AND ".join(given) or "1", list(given.values())


EVERYTHING = Selection()


class Conversation(NamedTuple):
    tool: str
    session: str
    project: str | None
    first_at: datetime
    last_at: datetime
    opening: str
    """The start of its first typed message."""


class Journal:
    """Stores and finds events. Here an event's `key` is its message key, which is unique across tools."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, events: Sequence[Event], *, is_copy: bool = False, extract: bool = True) -> list[Event]:
        """Keep the events that are new, and return them. Typed ones join the extractor's backlog."""
        fresh: dict[str, Event] = {}
        for event in events:
            fresh.setdefault(event.key, event)
        for key in self.known(fresh):
            del fresh[key]
        by_conversation: dict[tuple[str, str], list[Event]] = defaultdict(list)
        for event in fresh.values():
            by_conversation[event.tool, event.session].append(event)
        last = self.ever_added()
        conversations = {name: self._touch(group, is_copy) for name, group in by_conversation.items()}
        numbered = list(enumerate(fresh.values(), last + 1))
        self._db.run_many(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (n, bytes.fromhex(e.key), conversations[e.tool, e.session], microseconds(e.at), *_content(e))
                for n, e in numbered
            ),
        )
        self._index([(n, e.text) for n, e in numbered if e.role in SPOKEN])
        if extract:
            typed = [(n, microseconds(e.at)) for n, e in numbered if e.role == "human"]
            self._db.run_many("INSERT INTO backlog (event, at) VALUES (?, ?)", typed)
        return list(fresh.values())

    def ever_added(self) -> int:
        """A count that rises with each event, whichever process adds it."""
        return int(self._db.value("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'"))

    def known(self, keys: Collection[str]) -> list[str]:
        sql = "SELECT key FROM events WHERE key IN (SELECT unhex(value) FROM json_each(?))"
        return [key.hex() for key in self._db.column(sql, each(keys))]

    def hard_to_place(self, keys: Collection[str], present: datetime) -> list[str]:
        """The keys that a time cannot exclude: typed messages, which can be copied, and guessed or future times."""
        sql = """SELECT key, role = 'human' OR at >= ?, detail FROM events
                 WHERE key IN (SELECT unhex(value) FROM json_each(?))"""
        rows = self._db.rows(sql, microseconds(present), each(keys))
        return [key.hex() for key, hard, detail in rows if hard or _details(detail).get("time_guessed")]

    def get(self, key: str) -> Event | None:
        return next(self._events("e.key = unhex(?)", key), None)

    def events(self, selection: Selection = EVERYTHING, *, last: int | None = None) -> Iterator[Event]:
        where, values = selection.sql()
        if last is None:
            return self._events(f"{where} ORDER BY e.at, e.id", *values)
        return reversed(list(self._events(f"{where} ORDER BY e.at DESC, e.id DESC LIMIT ?", *values, last)))

    def before(self, event: Event, role: Role, count: int = 1) -> list[Event]:
        """The last `count` events of `role` before this one in its conversation, oldest first."""
        return self._beside(event, role, "<", "DESC", count)[::-1]

    def after(self, event: Event, role: Role, count: int = 1) -> list[Event]:
        return self._beside(event, role, ">", "ASC", count)

    def search(self, query: str, selection: Selection = EVERYTHING, limit: int = 20) -> list[Event]:
        """What was said with all the words of `query`, then with some, best first."""
        where, values = selection.sql()
        found: dict[str, Event] = {}
        for match in dict.fromkeys(match_query(query, every=every) for every in (True, False)):
            if match and len(found) < limit:
                sql = f"""{_SELECT} JOIN event_words w ON w.rowid = e.id WHERE event_words MATCH ? AND {where}
                          ORDER BY w.rank LIMIT ?"""
                for event in map(_event, self._db.rows(sql, match, *values, limit)):
                    found.setdefault(event.key, event)
        return list(found.values())[:limit]

    def typed_starting(self, opening: str, limit: int = 50) -> list[Event]:
        """The typed messages that start with exactly these words, oldest first."""
        whole_words = opening[:200].rpartition(" ")[0]
        if not (match := match_query(whole_words or opening[:200], every=True, finished=bool(whole_words))):
            return []
        sql = f"""{_SELECT} JOIN event_words w ON w.rowid = e.id
                  WHERE event_words MATCH ? AND e.role = 'human' AND substr(e.text, 1, ?) = ? ORDER BY e.at LIMIT ?"""
        return list(map(_event, self._db.rows(sql, match, len(opening), opening, limit)))

    def replies_before(self, event: Event, since: datetime, limit: int = 20) -> list[str]:
        """The model's last replies before this event, in its conversation or in others of its project since then."""
        replies = self._db.column(
            """SELECT e.text FROM conversations c CROSS JOIN events e ON e.conversation = c.id AND e.role = 'assistant'
               WHERE c.last_at >= ?1 AND c.first_at <= ?2 AND (c.session = ?3 OR c.project = ?4) AND e.at <= ?2
               AND (e.at < ?2 OR e.id < (SELECT id FROM events WHERE key = unhex(?5))) ORDER BY e.at DESC LIMIT ?6""",
            *(microseconds(since), microseconds(event.at), event.session, event.project, event.key, limit),
        )
        return list(map(unpacked, replies))

    def has_typed(self, event: Event, within: timedelta) -> bool:
        """Whether the same words were typed in that tool at about that time, under another key."""
        sql = """SELECT 1 FROM events e CROSS JOIN conversations c ON c.id = e.conversation
                 WHERE e.at BETWEEN ? AND ? AND e.role = 'human' AND e.text = ? AND c.tool = ? AND NOT c.is_copy"""
        earliest, latest = microseconds(event.at - within), microseconds(event.at + within)
        return bool(self._db.value(sql, earliest, latest, event.text, event.tool))

    def conversations(
        self, *, projects: Collection[str] | None = None, session: str = "", limit: int = -1
    ) -> list[Conversation]:
        """Newest first. `session` may be the start of an id."""
        rows = self._db.rows(
            f"""SELECT tool, session, project, first_at, last_at,
                  (SELECT substr(text, 1, 300) FROM events WHERE conversation = c.id AND role = 'human'
                   ORDER BY at, id LIMIT 1)
                FROM conversations c WHERE (? OR project IN {EACH}) AND substr(session, 1, ?) = ?
                ORDER BY last_at DESC, id DESC LIMIT ?""",
            *(projects is None, each(projects or ()), len(session), session, limit),
        )
        return [Conversation(row[0], row[1], row[2], moment(row[3]), moment(row[4]), row[5] or "") for row in rows]

    def extent(self, tool: str, session: str) -> tuple[int, int]:
        """How many events a conversation has, and a number that rises whenever it gains one."""
        sql = """SELECT count(*), coalesce(max(e.id), 0) FROM events e JOIN conversations c ON c.id = e.conversation
                 WHERE c.session = ? AND c.tool = ?"""
        [(count, last)] = self._db.rows(sql, session, tool)
        return count, last

    def recorders(self, session: str) -> dict[str, bool]:
        """The tools that have this conversation, and whether each has only a copy of it."""
        return dict(self._db.rows("SELECT tool, is_copy FROM conversations WHERE session = ?", session))

    def newest(self) -> datetime | None:
        at = self._db.value("SELECT max(at) FROM events")
        return None if at is None else moment(at)

    def typed_by_tool(self) -> dict[str, int]:
        return dict(
            self._db.rows(
                """SELECT tool, sum((SELECT count(*) FROM events WHERE conversation = c.id AND role = 'human'))
                   FROM conversations c GROUP BY tool"""
            )
        )

    def typed_by_day(self) -> dict[str, int]:
        return dict(
            self._db.rows(
                """SELECT date(at / 1000000, 'unixepoch', 'localtime') AS day, count(*)
                   FROM conversations c CROSS JOIN events ON conversation = c.id AND role = 'human' GROUP BY day"""
            )
        )

    def keys(self, selection: Selection) -> list[str]:
        where, values = selection.sql()
        sql = f"SELECT e.key FROM events e JOIN conversations c ON c.id = e.conversation WHERE {where}"
        return [key.hex() for key in self._db.column(sql, *values)]

    def remove(self, keys: Collection[str]) -> None:
        touched = set()
        for key in keys:
            sql = "DELETE FROM events WHERE key = unhex(?) RETURNING id, role, text, conversation"
            for number, role, text, conversation in list(self._db.rows(sql, key)):
                touched.add(conversation)
                if role in SPOKEN:
                    self._unindex(number, unpacked(text))
        if not touched:
            return
        # An event's passage goes with it.
        self._db.count_change("passages")
        self._db.run(
            f"DELETE FROM conversations WHERE id IN {EACH} "
            "AND NOT EXISTS (SELECT 1 FROM events WHERE conversation = conversations.id)",
            each(touched),
        )
        self._db.run(
            f"""UPDATE conversations SET (first_at, last_at) =
                (SELECT min(at), max(at) FROM events WHERE conversation = conversations.id) WHERE id IN {EACH}""",
            each(touched),
        )

    def rewrite(self, phrases: Collection[str], until: datetime, change: Callable[[str, str], str]) -> None:
        """Replace the text of each event, up to `until`, that may hold one of the phrases, by `change(key, text)`."""
        # Only a sieve. It ignores case in ASCII alone, so it is given a run that needs no more.
        runs = {max(re.findall(f"[A-Za-z0-9{CJK}]{{1,40}}", phrase), key=len, default="") for phrase in phrases}
        sieve = [run.lower().encode() for run in runs]
        sql = "SELECT id, key, role, text FROM events WHERE +at <= ?"
        changes = []
        for number, key, role, stored in self._db.rows(sql, microseconds(until)):
            lowered = (text := unpacked(stored)).encode().lower()
            if any(run in lowered for run in sieve) and (changed := change(key.hex(), text)) != text:
                changes.append((number, role, text, changed))
        for number, role, text, changed in changes:
            self._db.run("UPDATE events SET text = ? WHERE id = ?", changed, number)
            self._db.count_change("passages")
            if role in SPOKEN:
                self._unindex(number, text)
                self._index([(number, changed)])

    def _events(self, where: str, *values: object) -> Iterator[Event]:
        return map(_event, self._db.rows(f"{_SELECT} WHERE {where}", *values))

    def _beside(self, event: Event, role: Role, comparison: str, order: str, count: int) -> list[Event]:
        where = f"""c.session = ? AND c.tool = ? AND e.role = ?
                    AND (e.at, e.id) {comparison} (?, (SELECT id FROM events WHERE key = unhex(?)))
                    ORDER BY e.at {order}, e.id {order} LIMIT ?"""
        return list(self._events(where, event.session, event.tool, role, microseconds(event.at), event.key, count))

    def _touch(self, events: list[Event], is_copy: bool) -> int:
        times = [event.at for event in events]
        project = next((event.project for event in reversed(events) if event.project), None)
        number = self._db.value(
            """INSERT INTO conversations (tool, session, project, first_at, last_at, is_copy) VALUES (?, ?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET project = coalesce(excluded.project, project),
                 first_at = min(first_at, excluded.first_at), last_at = max(last_at, excluded.last_at)
               RETURNING id""",
            *(events[0].tool, events[0].session, project, microseconds(min(times)), microseconds(max(times)), is_copy),
        )
        return int(number)

    def _index(self, texts: list[tuple[int, str]]) -> None:
        rows = ((number, searchable(text)) for number, text in texts)
        self._db.run_many("INSERT INTO event_words (rowid, words) VALUES (?, ?)", rows)

    def _unindex(self, number: int, text: str) -> None:
        sql = "INSERT INTO event_words (event_words, rowid, words) VALUES ('delete', ?, ?)"
        self._db.run(sql, number, searchable(text))


def _content(event: Event) -> tuple[str, str | None, str | bytes | None, str | bytes]:
    detail = {
        name: value
        for name, value in vars(event).items()
        if (value or (name == "exit_code" and value == 0)) and name not in _COLUMNS
    }
    text = packed(event.text) if event.role in _PACKED else event.text
    return event.role, event.project, packed(orjson.dumps(detail).decode()) if detail else None, text


def _details(stored: str | bytes | None) -> dict[str, Any]:
    return orjson.loads(unpacked(stored)) if stored else {}


def _event(row: Sequence[Any]) -> Event:
    key, tool, session, at, role, project, text, detail = row
    text, more = unpacked(text), _details(detail)
    return Event(
        key=key.hex(), tool=tool, session=session, at=moment(at), role=role, project=project, text=text, **more
    )
