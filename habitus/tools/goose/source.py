"""Goose: one database of conversations; before version 1.10, a JSON Lines file for each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor
from habitus.sources.parsing.calls import exit_code_in
from habitus.sources.parsing.conversations import changed_conversations
from habitus.sources.parsing.databases import (
    DatabaseSource,
    Query,
    columns,
    is_database,
    open_database,
    records,
    tables,
)
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import all_records
from habitus.sources.parsing.streams import (
    head_records,
    modified,
    read_head,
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
from habitus.sources.parsing.wrappers import without_blocks
from habitus.tools.goose.places import VARIABLES, goose_folder

_SESSION = "working_dir session_type schedule_id recipe_json parent_session_id"
_MESSAGE = "role content_json created_timestamp metadata_json"
_REFUSAL = "The user has declined to run this tool"


class Goose(DatabaseSource):
    name = "goose"
    title = "Goose"
    variables = VARIABLES

    def roots(self, places: Places) -> list[Path]:
        return [goose_folder(places, "data") / "sessions"]

    def find(self, root: Path) -> Iterable[Path]:
        # The older files stay after Goose has moved them into its database.
        return files_under(root, "sessions.db") or files_under(root, "*.jsonl")

    def recognises(self, path: Path, head: bytes) -> bool:
        if not is_database(head):
            return next(head_records(head), {}).keys() >= {"working_dir", "description"}
        with open_database(path) as query:
            return "content_json" in columns(query, "messages") and "working_dir" in columns(query, "sessions")

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out = Transcript(self.name, modified(path))
        if not is_database(read_head(path, 16)):
            about, *messages = list(all_records(path, out)) or [{}]
            _conversation(out, string(about.get("id")) or path.stem, about, messages)
            yield out.batch({})
            return
        with open_database(path) as query:
            counts = "SELECT session_id, max(rowid), count(*) FROM messages GROUP BY 1 ORDER BY 2"
            versions = {str(row[0]): row for row in query(counts)} if "messages" in tables(query) else {}
            yield from changed_conversations(out, cursor, versions, partial(_stored, out, query))


def _stored(out: Transcript, query: Query, session: str) -> None:
    [about] = records(query, "sessions", _SESSION, "id = ?", session)
    messages = [
        {
            "role": row["role"],
            "created": row.get("created_timestamp"),
            "content": embedded(row["content_json"]),
            "metadata": embedded(row.get("metadata_json")),
        }
        for row in records(query, "messages", _MESSAGE, "session_id = ? ORDER BY rowid", session)
    ]
    _conversation(out, session, about, messages)


def _conversation(out: Transcript, session: str, about: Json, messages: list[Json]) -> None:
    kind = about.get("session_type") or "user"
    out.begin(
        (kind == "sub_agent" and about.get("parent_session_id")) or session, string(about.get("working_dir")) or None
    )
    out.subagent = kind == "sub_agent"
    for number, message in enumerate(messages):
        # A recipe gives the first prompt.
        out.headless = kind == "scheduled" or bool(
            about.get("schedule_id") or (about.get("recipe_json") and not number)
        )
        out.attempt(_message, out, message, kind not in ("gateway", "hidden"))


def _message(out: Transcript, message: Json, is_own: bool) -> None:
    """`is_own` is false on a chat channel, where the writer may be somebody else."""
    out.set_time(message.get("created"))
    text = without_blocks(text_of(message.get("content")), "info-msg", "turn-context")
    # A fork or a compaction writes the rows again, with their times.
    key = digest(message.get("created"), message.get("role"), text)
    if dig(message, "metadata", "userVisible") is False:
        out.prompt(key, text, "other")
    elif message.get("role") == "user":
        out.check_parts((part.get("type") for part in objects(message.get("content")) if "text" in part), "text")
        out.prompt(key, text, None if is_own else "other")
    else:
        out.reply(key, text)
    for block in objects(message.get("content")):
        call = digest(out.session, block.get("id"))
        if block.get("type") == "toolRequest":
            out.call(call, dig(block, "toolCall", "value", "name"), dig(block, "toolCall", "value", "arguments"))
        elif block.get("type") == "toolResponse":
            result = mapping(block.get("toolResult"))
            output = string(result.get("error")) or text_of(dig(result, "value", "content") or result.get("value"))
            failed = result.get("status") == "error" or dig(result, "value", "isError") is True
            denied = output.startswith(_REFUSAL) and not out.headless
            out.result(
                call,
                output,
                exit_code=exit_code_in(output[-100:]),
                failed=failed,
                permission="denied" if denied else None,
            )
