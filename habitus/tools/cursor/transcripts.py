"""The Cursor agent's own records of a chat, which have no ids, approvals or token counts."""

from __future__ import annotations

import glob
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from habitus.sources.parsing.databases import Query
from habitus.sources.parsing.lines import all_records
from habitus.sources.parsing.streams import head_records, neighbour_json, read_head, read_text
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import Json, dig, digest, embedded, mapping, objects, string, text_of
from habitus.sources.parsing.wrappers import inside

_PLAIN = re.compile(rb"\s*user:\r?\n")
_SPEAKER = re.compile(r"^(user|assistant):\r?\n", re.MULTILINE)
_PLAIN_STEP = re.compile(r"^\[(?:Thinking|Tool call|Tool result)\]", re.MULTILINE)
_TIME = re.compile(r"\w++, (\w{3})\w*+ (\d\d?, \d{4}, \d\d?:\d\d [AP]M) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)")
_DEEPEST = 20
_BLOB_ID = re.compile(rb"\x0a\x20(.{32})", re.DOTALL)


def is_transcript(head: bytes) -> bool:
    return _PLAIN.match(head) is not None or any(
        record.get("role") in ("user", "assistant")
        and "content" in mapping(record.get("message"))
        and "type" not in record
        for record in head_records(head)
    )


def read_transcript(out: Transcript, path: Path, projects: Sequence[Path]) -> None:
    logs = next((folder.parent for folder in path.parents if folder.name == "agent-transcripts"), None)
    is_subagent = path.parent.name == "subagents"
    chat = path.parent.parent.name if is_subagent else path.stem
    folders = _folders(logs, chat, projects) if logs else []
    # If several fit, a guess could put one client's decisions in another's pack.
    out.begin(chat, folders[0] if len(folders) == 1 else None)
    out.folders = tuple(folders)
    out.subagent = is_subagent
    if _PLAIN.match(read_head(path, 100)):
        pieces = _SPEAKER.split(read_text(path))
        messages = [
            {"role": role, "content": text if role == "user" else _PLAIN_STEP.split(text)[0]}
            for role, text in zip(pieces[1::2], pieces[2::2], strict=True)
        ]
    else:
        records = all_records(path, out)
        messages = [
            {"role": each["role"], "content": dig(each, "message", "content")} for each in records if "role" in each
        ]
    _messages(out, messages)


def read_store(out: Transcript, path: Path, query: Query, projects: Sequence[Path]) -> None:
    """The CLI's store: JSON messages, put in order by binary nodes that list their ids."""
    rows = query("SELECT CAST(value AS TEXT) FROM meta WHERE key = '0'")
    encoded = string(rows[0][0]) if rows else ""
    meta = mapping(embedded(bytes.fromhex(encoded) if re.fullmatch(r"(?:[0-9a-fA-F]{2})*+", encoded) else encoded))
    hashed = {hashlib.md5(bytes(project), usedforsecurity=False).hexdigest(): str(project) for project in projects}
    project = string(dig(neighbour_json(path.with_name("meta.json")), "cwd")) or hashed.get(path.parent.parent.name)
    out.begin(meta.get("agentId") or path.parent.name, project)
    out.guess_time(meta.get("createdAt"))
    messages, waiting, seen = [], [string(meta.get("latestRootBlobId"))], set()
    while waiting:
        name = waiting.pop()
        for (data,) in query("SELECT CAST(data AS BLOB) FROM blobs WHERE id = ? AND data IS NOT NULL", name):
            if data.startswith(b"{"):
                messages.append(mapping(embedded(data)))
            elif name not in seen:
                seen.add(name)
                waiting += [found.hex() for found in reversed(_BLOB_ID.findall(data))]
    _messages(out, messages)


def _folders(logs: Path, chat: str, projects: Sequence[Path]) -> list[str]:
    """The folders that a transcript may be from. `logs` is the project's folder under `~/.cursor/projects`.

    Its name is the path less all but ASCII letters and digits, so it is used only if no file names the path.
    """
    notes = [logs / ".workspace-trusted", *logs.parent.parent.glob(f"chats/*/{glob.escape(chat)}/meta.json")]
    named = (string(dig(note, "workspacePath") or dig(note, "cwd")) for note in map(neighbour_json, notes))
    if folder := next(filter(None, named), None):
        return [folder]
    slug = _slug(logs.name)
    known = [project for project in projects if _slug(str(project)) == slug]
    top = Path(f"{slug[:1].upper()}:/" if os.name == "nt" else "/")
    return list(dict.fromkeys(map(str, (*known, *_folders_with_slug(top, slug)))))


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))


def _folders_with_slug(folder: Path, slug: str, depth: int = 0) -> Iterator[Path]:
    if _slug(str(folder)) == slug:
        yield folder
    try:
        children = sorted(folder.iterdir()) if depth < _DEEPEST else []
    except OSError:
        return
    for child in children:
        if f"{slug}-".startswith(f"{_slug(str(child))}-") and os.path.isdir(child):
            yield from _folders_with_slug(child, slug, depth + 1)


def _messages(out: Transcript, messages: list[Json]) -> None:
    # A file's name can change, so its opening exchange is what tells it from other conversations.
    opening = digest(*(text_of(message.get("content")) or message.get("content") for message in messages[:2]))
    times = [_time(text_of(message.get("content"))) if message.get("role") == "user" else None for message in messages]
    out.guess_time(next(filter(None, times), None))
    for message, time in zip(messages, times, strict=True):
        out.set_time(time)
        out.attempt(_message, out, opening, message)


def _time(text: str) -> str | None:
    found = _TIME.match((inside(text.partition("<user_query>")[0], "timestamp") or "").strip())
    if not found:
        return None
    zone = f"{found[3] or '+'}{int(found[4] or 0):02}{found[5] or '00'}"
    try:
        return datetime.strptime(f"{found[1]} {found[2]} {zone}", "%b %d, %Y, %I:%M %p %z").isoformat()
    except ValueError:
        return None


def _message(out: Transcript, opening: str, message: Json) -> None:
    text = text_of(message.get("content")).strip()
    if message.get("role") == "user":
        words = inside(text, "user_query") or ("" if text.startswith("<") else text)
        out.prompt(out.content_key(opening, "user", words.strip()), words)
    elif message.get("role") == "assistant":
        out.reply(out.content_key(opening, "assistant", text), text.replace("[REDACTED]", ""))
    for block in objects(message.get("content")):
        if block.get("type") == "tool_use":
            out.call(out.content_key(opening, block), block.get("name"), block.get("input"))
        elif block.get("type") == "tool-call":
            out.call(
                digest(opening, block.get("toolCallId")), block.get("toolName"), block.get("args") or block.get("input")
            )
        elif block.get("type") == "tool-result":
            out.result(digest(opening, block.get("toolCallId")), text_of(block.get("result")))
