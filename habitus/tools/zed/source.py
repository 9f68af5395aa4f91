"""Zed: a database with one document, usually compressed, for each thread. Messages have no times."""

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
    columns,
    is_database,
    open_database,
    records,
)
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.streams import (
    decompressed_value,
    modified,
)
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import (
    Json,
    dig,
    digest,
    embedded,
    mapping,
    objects,
    string,
    text_of,
)

_THREAD = "updated_at created_at data_type data parent_id folder_paths"


class Zed(DatabaseSource):
    name = "zed"
    title = "Zed"
    variables = ("XDG_DATA_HOME", "LOCALAPPDATA")

    def roots(self, places: Places) -> list[Path]:
        if places.platform == "darwin":
            return [places.app("Zed") / "threads"]
        if places.platform == "win32":
            return [places.folder("LOCALAPPDATA", "AppData/Local") / "Zed/threads"]
        return [places.data / "zed/threads", places.home / ".var/app/dev.zed.Zed/data/zed/threads"]

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "threads.db")

    def recognises(self, path: Path, head: bytes) -> bool:
        if not is_database(head):
            return False
        with open_database(path) as query:
            return columns(query, "threads") >= {"data_type", "data"}

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out, seen = Transcript(self.name, modified(path)), set((cursor or {}).get("seen", ()))
        with open_database(path) as query:
            listed = records(query, "threads", "id updated_at", "1 ORDER BY updated_at")
            versions = {str(row["id"]): row["updated_at"] for row in listed}
            yield from changed_conversations(out, cursor, versions, partial(_thread, out, query, seen))


def _thread(out: Transcript, query: Query, seen: set[str], name: str) -> None:
    [row] = records(query, "threads", _THREAD, "id = ?", name)
    thread = embedded(decompressed_value(row["data"]) if row["data_type"] == "zstd" else row["data"])
    worktrees = objects(dig(thread, "initial_project_snapshot", "worktree_snapshots"))
    folders = string(row.get("folder_paths")).splitlines() or [string(each.get("worktree_path")) for each in worktrees]
    out.begin(row.get("parent_id") or name, folders[0] if folders else None)
    out.folders, out.subagent = tuple(folders[1:]), bool(row.get("parent_id"))
    # What is new in a thread that was read before was said at about the time of its last change.
    out.guess_time((name not in seen and row.get("created_at")) or row["updated_at"])
    for message in objects(thread["messages"]):
        out.attempt(_message if "segments" not in message else _older_message, out, name, message)


def _message(out: Transcript, thread: str, message: Json) -> None:
    user, agent = mapping(message.get("User")), mapping(message.get("Agent"))
    blocks = objects((user or agent).get("content"))
    # A mention is attached text, between the pieces of what was typed.
    text = ("" if user else "\n").join(string(block.get("Text")) for block in blocks)
    key = out.content_key(thread, bool(user), text)
    (out.prompt if user else out.reply)(key, text)
    for call in objects([block.get("ToolUse") for block in blocks]):
        out.call(digest(thread, call.get("id")), call.get("name"), call.get("input"))
    for name, result in mapping(agent.get("tool_results")).items():
        parts = objects(result["content"]) or [mapping(result["content"])]
        output = "\n".join(string(part.get("Text")) for part in parts) or string(result["content"])
        out.result(digest(thread, name), output, failed=result.get("is_error") is True)


def _older_message(out: Transcript, thread: str, message: Json) -> None:
    text, role = text_of(message["segments"]), message.get("role")
    key = out.content_key(thread, role == "user", text)
    if role == "assistant":
        out.reply(key, text)
    elif role == "user":
        out.prompt(key, text, "other" if message.get("is_hidden") else None)
