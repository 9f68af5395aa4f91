"""Kiro: the CLI's JSON Lines files and its older database, and the editor's JSON files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor
from habitus.sources.parsing.conversations import changed_conversations
from habitus.sources.parsing.databases import (
    DatabaseSource,
    Query,
    is_database,
    open_database,
    records,
    tables,
)
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import LineReader
from habitus.sources.parsing.streams import (
    document_has_fields,
    head_records,
    listed_in,
    modified,
    neighbour_json,
    read_document,
    read_head,
)
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import (
    Json,
    dig,
    digest,
    embedded,
    local_path,
    mapping,
    objects,
    string,
    texts,
)
from habitus.sources.parsing.wrappers import without_blocks

_EDITOR = "User/globalStorage/kiro.kiroagent/workspace-sessions"
_NOT_TYPED = (
    "# System Prompt",
    "# Identity",
    "<identity>",
    "## Included Rules",
    "You are operating in a workspace",
    "<kiro-ide-message>",
)
_ADDED = ("EnvironmentContext", "steering-reminder", "implicit-rules")


class Kiro(DatabaseSource):
    name = "kiro"
    title = "Kiro"
    variables = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA", "LOCALAPPDATA")

    def roots(self, places: Places) -> list[Path]:
        own = {"darwin": places.app(""), "win32": places.folder("LOCALAPPDATA", "AppData/Local")}
        database = own.get(places.platform, places.data) / "kiro-cli/data.sqlite3"
        return [places.home / ".kiro/sessions/cli", database, places.app("Kiro") / _EDITOR]

    def find(self, root: Path) -> Iterable[Path]:
        return [
            path
            for path in files_under(root, "*.jsonl", "*/*.json")
            if path.name != "sessions.json" and (path.suffix != ".json" or root.name != "cli")
        ]

    def recognises(self, path: Path, head: bytes) -> bool:
        if is_database(head):
            with open_database(path) as query:
                return "conversations_v2" in tables(query)
        is_cli = any(
            each.get("kind") in ("Prompt", "AssistantMessage") and "data" in each for each in head_records(head)
        )
        return is_cli or (self.is_usual_place(path) and document_has_fields(head, b"{", "history"))

    def is_usual_place(self, path: Path) -> bool:
        return "kiro.kiroagent" in path.parts or b'"executionId"' in read_head(path)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out, head = Transcript(self.name, modified(path)), read_head(path)
        out.command_marks = "/!"
        if is_database(head):
            # Only this table is read: the database also holds the sign-in.
            with open_database(path) as query:
                listed = records(query, "conversations_v2", "conversation_id updated_at", "1 ORDER BY updated_at")
                versions = {str(row["conversation_id"]): row["updated_at"] for row in listed}
                yield from changed_conversations(out, cursor, versions, partial(_stored, out, query))
        elif path.suffix == ".json" or document_has_fields(head, b"{", "history"):
            _editor_session(out, mapping(read_document(path)), path)
            yield out.whole(cursor)
        else:
            yield from _CliReader(self.name, path).batches(cursor)


class _CliReader(LineReader):
    command_marks = "/!"

    def take(self, record: Json) -> None:
        if not self.session:
            about = mapping(neighbour_json(self.path.with_suffix(".json")))
            self.begin(about.get("session_id") or self.path.stem, string(about.get("cwd")) or None)
            self.subagent = bool(about.get("parent_session_id"))
            self.guess_time(about.get("created_at"))
        data, kind = mapping(record.get("data")), record.get("kind")
        self.set_time(dig(data, "meta", "timestamp"))
        blocks = objects(data.get("content"))
        text = "\n".join(string(block.get("data")) for block in blocks if block.get("kind") == "text")
        self.state["count"] = self.state.get("count", 0) + 1
        key = digest(data.get("message_id") or (self.session, self.state["count"]), text)
        if kind == "Prompt":
            self.check_parts((block.get("kind") for block in blocks if string(block.get("data"))), "text")
            self.prompt(key, text)
        elif kind == "AssistantMessage":
            self.reply(key, text)
        elif kind == "Compaction":
            self.inject(f"compaction:{key}", "compaction", "")
            self.prompt(key, string(data.get("summary")), "summary")
        for block in blocks:
            step = mapping(block.get("data"))
            if block.get("kind") == "toolUse":
                self.call(string(step.get("toolUseId")), step.get("name"), step.get("input"))
            elif block.get("kind") == "toolResult":
                parts = [part.get("data") for part in objects(step.get("content"))]
                output = "\n".join(string(dig(part, "stdout") or part) for part in parts)
                self.result(string(step.get("toolUseId")), output, failed=step.get("status") == "error")


def _stored(out: Transcript, query: Query, name: str) -> None:
    newest = "conversation_id = ? ORDER BY updated_at DESC LIMIT 1"
    [row] = records(query, "conversations_v2", "key value created_at", newest, name)
    out.begin(name, string(row.get("key")) or None)
    out.guess_time(row.get("created_at"))
    for turn in objects(embedded(row["value"])["history"]):
        out.attempt(_turn, out, turn)


def _turn(out: Transcript, turn: Json) -> None:
    content = mapping(dig(turn, "user", "content"))
    out.set_time(dig(turn, "user", "timestamp"))
    text = string(dig(content, "Prompt", "prompt") or dig(content, "CancelledToolUses", "prompt"))
    out.prompt(out.content_key(out.session, dig(turn, "user", "timestamp"), text), text)
    for result in objects(dig(content, "ToolUseResults", "tool_use_results")):
        output = "\n".join(
            string(part.get("Text") or dig(part, "Json", "stdout")) for part in objects(result.get("content"))
        )
        out.result(digest(out.session, result.get("tool_use_id")), output, failed=result.get("status") == "Error")
    reply = mapping(dig(turn, "assistant", "Response") or dig(turn, "assistant", "ToolUse"))
    out.reply(out.content_key(out.session, reply.get("message_id"), "reply"), string(reply.get("content")))
    for call in objects(reply.get("tool_uses")):
        out.call(digest(out.session, call.get("id")), call.get("name"), call.get("args"))


def _editor_session(out: Transcript, session: Json, path: Path) -> None:
    out.begin(session.get("sessionId") or path.stem, local_path(session.get("workspaceDirectory")))
    listed = listed_in(path.with_name("sessions.json"), "sessionId", out.session, "dateCreated", "workspaceDirectory")
    out.project = out.project or local_path(listed.get("workspaceDirectory"))
    out.guess_time(listed.get("dateCreated"))
    for message in objects([entry.get("message") for entry in objects(session.get("history"))]):
        parts = [without_blocks(part, *_ADDED) for part in texts(message.get("content"))]
        text = "\n".join(part for part in parts if not part.startswith(_NOT_TYPED))
        key = out.content_key(out.session, message.get("role"), text.strip())
        if message.get("role") == "user":
            out.check_parts(
                (part.get("type") for part in objects(message.get("content")) if "text" in part), "text", "mention"
            )
            out.prompt(key, text)
        elif message.get("role") == "assistant":
            out.reply(key, text)
