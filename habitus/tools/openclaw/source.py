"""OpenClaw: Pi's entries, in a database for each agent; before 2026.8, in a file for each conversation.

It serves chat channels, so a message is the person's only if it is the owner's, or came through no channel.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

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
from habitus.sources.parsing.lines import all_records
from habitus.sources.parsing.streams import (
    decompressed_value,
    modified,
    neighbour_json,
    read_head,
)
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import (
    Json,
    dig,
    embedded,
    mapping,
    objects,
    string,
)
from habitus.tools.pi.entries import EntryReader, is_session

_ABOUT = "session_id session_key session_scope chat_type channel spawned_by hook_external_content_source"
_OWN_CHANNELS = (None, "", "webchat", "tui", "cli")
_NOT_TYPED = re.compile(
    r"\[(?:cron:|OpenClaw |Subagent |System Message|Queued |Inter-session)|System(?: \(untrusted\))?: \["
    r"|Read HEARTBEAT\.md|A new session was started via|Pre-compaction memory flush"
)
_FROM_A_CHANNEL = re.compile(
    r"\[(?:Telegram|WhatsApp|Discord|Slack|Signal|iMessage|Matrix|Teams|Google Chat|Feishu|Zalo|LINE|IRC)\b"
    r"|Conversation info \(untrusted|\[Chat messages since"
)
_ADDED = re.compile(
    r"\A(?:[\w ]{1,40} \(untrusted[^\n]{0,60}\):\n```json\n.*?\n```\s*+)*+(?:\[\w{3} \d{4}-\d\d-\d\d [^\]\n]{0,30}\] )?"
    r"|\n\[message_id: [^\]\n]*+\]\Z",
    re.DOTALL,
)


class OpenClaw(DatabaseSource):
    name = "openclaw"
    title = "OpenClaw"
    variables = ("OPENCLAW_STATE_DIR",)
    limitation = "On OpenClaw's chat channels, only the messages that it marks as its owner's count as yours."

    def roots(self, places: Places) -> list[Path]:
        return [places.folder("OPENCLAW_STATE_DIR", ".openclaw") / "agents"]

    def find(self, root: Path) -> Iterable[Path]:
        found = files_under(root, "*/agent/openclaw-agent.sqlite", "*/sessions/*.jsonl", "*/sessions/*.jsonl.reset.*")
        return [path for path in found if not {".checkpoint", ".trajectory"} & set(path.suffixes)]

    def recognises(self, path: Path, head: bytes) -> bool:
        if not is_database(head):
            return is_session(head) and self.is_usual_place(path)
        with open_database(path) as query:
            return "transcript_events" in tables(query)

    def is_usual_place(self, path: Path) -> bool:
        return path.parts[-4:-1:2] == ("agents", "sessions") or b"openclaw" in read_head(path, 1 << 16)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out = Transcript(self.name, modified(path))
        if is_database(read_head(path, 16)):
            with open_database(path) as query:
                counts = "SELECT session_id, count(*), max(created_at) FROM transcript_events GROUP BY 1 ORDER BY 3"
                versions = {str(row[0]): row for row in query(counts)} if "transcript_events" in tables(query) else {}
                yield from changed_conversations(out, cursor, versions, partial(_stored_session, out, query))
            return
        session, listed = path.name.partition(".")[0], mapping(neighbour_json(path.with_name("sessions.json")))
        key, entry = next(
            ((key, each) for key, each in listed.items() if dig(each, "sessionId") == session), ("", None)
        )
        entry = mapping(entry)
        channel = entry.get("channel") or entry.get("lastChannel")
        about = {
            "session_key": key,
            "channel": channel,
            "chat_type": entry.get("chatType"),
            "spawned_by": entry.get("spawnedBy"),
        }
        _Reader(out, about).read(list(all_records(path, out)), session)
        yield out.whole(cursor)


def _stored_session(out: Transcript, query: Query, session: str) -> None:
    about = records(query, "session_windows", _ABOUT, "session_id = ?", session)
    rows = records(query, "transcript_events", "event_json event_zstd", "session_id = ? ORDER BY seq", session)
    entries: list[Any] = []
    for row in rows:
        out.attempt(
            lambda row: entries.append(embedded(row["event_json"] or decompressed_value(row["event_zstd"]))), row
        )
    _Reader(out, about[0] if about else {}).read(objects(entries), session)


class _Reader(EntryReader):
    def __init__(self, out: Transcript, about: Json) -> None:
        super().__init__(out)
        kinds = string(about.get("session_key")).split(":")[2:3]
        self._by_program = bool(about.get("spawned_by") or about.get("hook_external_content_source")) or kinds in (
            ["cron"],
            ["subagent"],
            ["hook"],
        )
        in_group = {about.get("chat_type"), about.get("session_scope")} & {"group", "channel"}
        self._others_may_write = bool(in_group) or about.get("channel") not in _OWN_CHANNELS

    def user(self, key: str, text: str, message: Json) -> None:
        marks, words = mapping(message.get("__openclaw")), _ADDED.sub("", text).strip()
        is_owner = marks.get("senderIsOwner")
        if is_owner is None:
            is_owner = not (self._others_may_write or marks.get("senderId") or _FROM_A_CHANNEL.match(text))
        relayed = dig(message, "provenance", "kind") not in (None, "external_user")
        if is_owner is True and not (relayed or self._by_program or _NOT_TYPED.match(words)):
            super().user(key, words, message)
        else:
            self.out.prompt(key, words, "other")
