"""Hermes: a database of conversations for each profile."""

from __future__ import annotations

import re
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
    modified,
)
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
)
from habitus.tools.hermes.places import OWN_SCREENS, VARIABLES, hermes_home

_SESSION = "id source parent_session_id cwd model model_config end_reason"
_MESSAGE = "role content tool_call_id tool_calls timestamp observed active compacted"
_SUMMARY = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY")
_NOT_TYPED = re.compile(
    r"\[(?:SYSTEM|System|IMPORTANT|ASYNC DELEGATION|Your active task list)\b|You've reached the maximum"
)
_NOTES = re.compile(r"\A(?:\[(?:Note: model was|The user attached|System note:).*?\]\n\n)++", re.DOTALL)
_ATTACHED = re.compile(r"\n\n(?:--- (?:Attached Context|Context Warnings) ---|\[Your active task list)")
_AT_ONCE_SECONDS = 0.005


class Hermes(DatabaseSource):
    name = "hermes"
    title = "Hermes"
    variables = VARIABLES
    limitation = "What is written to Hermes on a chat channel may be somebody else's, so it never counts as yours."

    def roots(self, places: Places) -> list[Path]:
        return [hermes_home(places) / "state.db", hermes_home(places) / "profiles"]

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "state.db", "*/state.db", "profiles/*/state.db")

    def recognises(self, path: Path, head: bytes) -> bool:
        if not is_database(head):
            return False
        with open_database(path) as query:
            return "source" in columns(query, "sessions") and columns(query, "messages") >= {"session_id", "timestamp"}

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out = Transcript(self.name, modified(path))
        out.command_marks = "/!"
        with open_database(path) as query:
            present = columns(query, "messages")
            live = "sum(active)" if "active" in present else "0"
            counts = f"SELECT session_id, max(id), {live} FROM messages GROUP BY 1 ORDER BY 2"
            versions = {str(row[0]): row for row in query(counts)} if present else {}
            yield from changed_conversations(out, cursor, versions, partial(_conversation, out, query))


def _conversation(out: Transcript, query: Query, name: str) -> None:
    [session] = records(query, "sessions", _SESSION, "id = ?", name)
    parents = records(query, "sessions", _SESSION, "id = ?", session.get("parent_session_id"))
    parent, config = parents[0] if parents else {}, mapping(embedded(session.get("model_config")))
    # A child goes on from a compaction, is a branch, or else is a sub-agent's.
    goes_on = parent.get("end_reason") in ("compression", "branched") or "_branched_from" in config
    delegated = "_delegate_from" in config or bool(parent and not goes_on)
    out.begin(parent.get("id", name) if delegated else name, string(session.get("cwd") or parent.get("cwd")) or None)
    out.subagent = delegated
    said = {(row["role"], row["content"]) for row in _messages(query, parent.get("id"))} if goes_on else set()
    rows = _messages(query, name)
    for number, row in enumerate(rows):
        # A compaction or a branch writes the messages that it keeps again, all at once.
        beside = [other for other in rows[max(number - 1, 0) : number + 2] if other is not row]
        is_copy = (row["role"], row["content"]) in said and any(
            abs(other["timestamp"] - row["timestamp"]) < _AT_ONCE_SECONDS for other in beside
        )
        said.add((row["role"], row["content"]))
        if not (is_copy and row["content"]):
            out.attempt(_message, out, row, session)


def _messages(query: Query, session: str | None) -> list[Json]:
    """Without those that were undone."""
    rows = records(query, "messages", _MESSAGE, "session_id = ? ORDER BY id", session)
    return [row for row in rows if row.get("active", 1) or row.get("compacted")]


def _message(out: Transcript, row: Json, session: Json) -> None:
    content = string(row["content"])
    text = text_of(embedded(content.removeprefix("\0json:"))) if content.startswith("\0json:") else content
    out.set_time(row["timestamp"])
    key = digest(row["timestamp"], row["role"], text)
    if text.startswith(_SUMMARY):
        out.inject(f"compaction:{key}", "compaction", "")
        out.prompt(key, text, "summary")
    elif row["role"] == "user":
        words = _ATTACHED.split(_NOTES.sub("", text))[0]
        is_own = session.get("source") in OWN_SCREENS and not row.get("observed") and not _NOT_TYPED.match(words)
        out.prompt(key, words, None if is_own else "other")
    elif row["role"] == "assistant":
        out.reply(key, text, model=string(session.get("model")) or None)
        for call in objects(embedded(row.get("tool_calls"))):
            out.call(string(call.get("id")) or key, dig(call, "function", "name"), dig(call, "function", "arguments"))
    elif row["role"] == "tool":
        result = mapping(embedded(text))
        output = string(result.get("output") or result.get("error")) or text
        failed = bool(result.get("error"))
        out.result(
            string(row.get("tool_call_id")) or key, output, exit_code=integer(result.get("exit_code")), failed=failed
        )
