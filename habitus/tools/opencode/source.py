"""OpenCode: a database whose rows change in place, in two layouts; before that, a file for each row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from habitus.places import Places
from habitus.sources.base import Batch, Cursor
from habitus.sources.parsing.databases import DatabaseSource, Query, is_database, open_database, tables
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.streams import document_has_fields, modified, neighbour_json, read_document, read_head
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import (
    Json,
    dig,
    digest,
    embedded,
    integer,
    mapping,
    objects,
    string,
    text_of,
    total,
)
from habitus.tools.opencode.commands import Commands

_REFUSAL = "The user rejected permission"
_FEEDBACK = "with the following feedback:"
_NEW_IN_RANGE = "rowid BETWEEN ? AND ? AND (rowid > ? OR time_updated >= ?)"
_IN_ORDER = "printf('%s %012d %s', session_id, seq, id)"
_ROWS_AT_ONCE = 20_000
_LATE_COMMIT_MILLISECONDS = 5000
_REMEMBERED = 200


class OpenCode(DatabaseSource):
    name = "opencode"
    title = "OpenCode"
    variables: ClassVar[tuple[str, ...]] = ("OPENCODE_DB", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME")

    def roots(self, places: Places) -> list[Path]:
        folder = places.folder("XDG_DATA_HOME", ".local/share") / "opencode"
        named = places.env.get("OPENCODE_DB")
        return [folder, folder / named] if named else [folder]

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "opencode*.db", "storage/session/*/*.json")

    def recognises(self, path: Path, head: bytes) -> bool:
        if not is_database(head):
            return (
                len(head) < 1 << 16
                and b'"ses_' in head[:40]
                and document_has_fields(head, b"{", "id", "directory", "time")
            )
        with open_database(path) as query:
            return tables(query) >= {"session", "message", "part"} or "session_v2" in tables(query)

    def is_usual_place(self, path: Path) -> bool:
        return path.name.startswith(self.name)

    def stamp(self, path: Path) -> str:
        stamp = super().stamp(path)
        if path.suffix == ".json":
            with suppress(OSError):
                stamp += f"+{(path.parent.parent.parent / 'message' / path.stem).stat().st_mtime_ns}"
        return stamp

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        reader = _Reader(self.name, path, places, cursor or {})
        if is_database(read_head(path, 16)):
            with open_database(path) as query:
                yield from reader.database(query)
        else:
            reader.attempt(reader.files, read_document(path), path.parent.parent.parent)
            yield reader.batch({})


class _Reader(Transcript):
    def __init__(self, tool: str, path: Path, places: Places, cursor: Cursor) -> None:
        super().__init__(tool, modified(path))
        self._commands = Commands(tool, path, places)
        self._scripted: dict[str, bool] = {}
        self._marks: Json = cursor.get("marks", {})
        self._recent: Json = dict(cursor.get("recent", {}))
        """The latest prompts by message id: session, key, and a digest of what was typed."""

    def database(self, query: Query) -> Iterator[Batch]:
        present, marks = tables(query), dict(self._marks)
        if present >= {"session", "message", "part"}:
            changed = self._changed(query, "message", "id", marks) | self._changed(query, "part", "message_id", marks)
            for name in sorted(changed):
                self.attempt(self._row, query, name)
                if self.full:
                    yield self.batch({"marks": self._marks, "recent": dict(self._recent)})
            self._withdraw_undone(query, "message", "session")
        if "session_v2" in present:
            for name in sorted(self._changed(query, "session_message", _IN_ORDER, marks)):
                self.attempt(self._row_v2, query, name.split(" ")[-1])
                if self.full:
                    yield self.batch({"marks": self._marks, "recent": dict(self._recent)})
            self._withdraw_undone(query, "session_message", "session_v2")
        yield self.batch({"marks": marks, "recent": self._recent})

    def _changed(self, query: Query, table: str, column: str, marks: Json) -> set[str]:
        """`column` of the rows added or updated since the last pass, which `marks` then records."""
        last_row, since, first_id = marks.get(table, (0, 0, None))
        ((top, first),) = query(f"SELECT max(rowid), (SELECT min(id) FROM {table}) FROM {table}")
        if first != first_id:
            last_row = since = 0
        found, newest = set(), since
        statement = f"SELECT {column}, time_updated FROM {table} WHERE {_NEW_IN_RANGE}"
        start = 0
        while (start := query(f"SELECT min(rowid) FROM {table} WHERE rowid >= ?", start)[0][0]) is not None:
            end = start + _ROWS_AT_ONCE
            for name, updated in query(statement, start, end, last_row, since - _LATE_COMMIT_MILLISECONDS):
                found.add(str(name))
                newest = max(newest, integer(updated) or 0)
            start = end + 1
        marks[table] = (top or 0, newest, first)
        return found

    def _withdraw_undone(self, query: Query, messages: str, sessions: str) -> None:
        """A prompt deleted from a conversation was undone. A deleted conversation keeps its memories."""
        for name, (session, key, _, table) in list(self._recent.items()):
            if table == messages and not query(f"SELECT 1 FROM {messages} WHERE id = ?", name):
                del self._recent[name]
                if query(f"SELECT 1 FROM {sessions} WHERE id = ?", session):
                    self.withdrawn.append(key)

    def _enter(self, session: Any, parent: Any, directory: Any) -> None:
        self.begin(parent or session, string(directory) or None)
        self.subagent, self.headless = bool(parent), False

    def _row(self, query: Query, name: str) -> None:
        for *session, created, data in query(
            "SELECT s.id, s.parent_id, s.directory, m.time_created, m.data"
            " FROM message m JOIN session s ON s.id = m.session_id WHERE m.id = ?",
            name,
        ):
            self._enter(*session)
            self.headless = self._is_scripted(query, session[0])
            parts = [
                embedded(part) for (part,) in query("SELECT data FROM part WHERE message_id = ? ORDER BY id", name)
            ]
            self._message(name, "message", {"time": {"created": created}} | embedded(data), objects(parts))

    def _is_scripted(self, query: Query, session: str) -> bool:
        """`opencode run` forbids the model to ask questions. Older databases have no such column."""
        if session not in self._scripted:
            recorded = query("SELECT 1 FROM pragma_table_info('session') WHERE name = 'permission'")
            rules = embedded(query("SELECT permission FROM session WHERE id = ?", session)[0][0]) if recorded else []
            forbidden = {rule.get("permission") for rule in objects(rules) if rule.get("action") == "deny"}
            self._scripted[session] = "question" in forbidden
        return self._scripted[session]

    def _row_v2(self, query: Query, name: str) -> None:
        for *session, kind, created, data in query(
            "SELECT s.id, s.parent_id, s.directory, m.type, m.time_created, m.data"
            " FROM session_message m JOIN session_v2 s ON s.id = m.session_id WHERE m.id = ?",
            name,
        ):
            self._enter(*session)
            message = {"time": {"created": created}} | embedded(data) | {"role": kind}
            parts = [{"type": "text", "text": message.get("text")}] if kind == "user" else message.get("content")
            self._message(name, "session_message", message, objects(parts))

    def files(self, session: Json, storage: Path) -> None:
        self._enter(session["id"], session.get("parentID"), session.get("directory"))
        for file in sorted((storage / "message" / Path(session["id"]).name).glob("*.json")):
            parts = [neighbour_json(part) for part in sorted((storage / "part" / file.stem).glob("*.json"))]
            self.attempt(self._message, file.stem, "", neighbour_json(file), objects(parts))

    def _message(self, name: str, table: str, message: Json, parts: list[Json]) -> None:
        # A fork copies messages under new ids but keeps their times, so the keys are made from those.
        created = dig(message, "time", "created")
        self.set_time(created)
        if message.get("role") == "user":
            self._user(name, table, created, parts)
        elif message.get("role") == "assistant":
            self._assistant(created, message, parts)

    def _user(self, name: str, table: str, created: Any, parts: list[Json]) -> None:
        written = [part for part in parts if part.get("type") == "text" and not part.get("ignored")]
        if any(part.get("type") == "compaction" for part in parts):
            self.inject(digest(created, "compaction"), "compaction", "")
        text = text_of([part for part in written if not part.get("synthetic")]).strip()
        key = digest(created, "user", text)
        if not text or self.subagent:
            self.prompt(key, text)
        elif (known := self._recent.pop(name, None)) and known[1] == key:
            self._recent[name] = known
        else:
            if known:
                self.withdrawn.append(known[1])
            earlier = [(other, entry[2]) for other, entry in self._recent.items() if entry[0] == self.session]
            command = self._commands.behind(text, max(earlier)[1] if earlier else None, self.project)
            self.headless = self.headless and text not in self._commands.history
            self.prompt(key, command or text, "command" if command else None)
            self._recent[name] = [self.session, key, digest(command or text), table]
            if len(self._recent) > _REMEMBERED:
                del self._recent[next(iter(self._recent))]

    def _assistant(self, created: Any, message: Json, parts: list[Json]) -> None:
        finished = dig(message, "time", "completed") is not None
        model = string(message.get("modelID") or dig(message, "model", "id")) or None
        for number, part in enumerate(parts):
            streaming = not finished and number == len(parts) - 1 and not dig(part, "time", "end")
            if part.get("type") == "tool":
                self._tool(digest(created, part.get("callID") or part.get("id")), part)
            elif part.get("type") == "text" and not streaming:
                text = string(part.get("text"))
                if message.get("summary") is True:
                    self.prompt(digest(created, "summary", text), text, "summary")
                else:
                    self.reply(digest(created, "reply", text), text, model=model)
        if finished and message.get("summary") is not True:
            tokens = mapping(message.get("tokens"))
            used = total(tokens | mapping(tokens.get("cache")), "input", "read", "write")
            self.usage(digest(created, "usage"), used, model=model)

    def _tool(self, call: str, part: Json) -> None:
        state, name = mapping(part.get("state")), part.get("tool") or part.get("name")
        if state.get("status") in ("running", "completed", "error"):
            self.call(call, name, state.get("input"))
        if state.get("status") in ("completed", "error"):
            error = string(dig(state, "error", "message") or state.get("error"))
            refused = error.startswith(_REFUSAL)
            self.result(
                call,
                error or text_of(state.get("output") or state.get("content")),
                exit_code=integer(dig(state, "metadata", "exit")),
                failed=state["status"] == "error" or name == "invalid",
                permission="denied" if refused else None,
            )
            if refused:
                self.prompt(f"feedback:{call}", error.partition(_FEEDBACK)[2])
