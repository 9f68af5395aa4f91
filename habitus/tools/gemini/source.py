"""Gemini CLI: a log of operations on a list of messages, or in older versions one JSON document."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.calls import exit_code_in
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import LineReader
from habitus.sources.parsing.streams import (
    has_fields,
    head_records,
    neighbour_json,
    neighbour_text,
    read_document,
    read_head,
)
from habitus.sources.parsing.values import Json, dig, digest, integer, mapping, objects, string, text_of, texts
from habitus.sources.parsing.wrappers import inside, without_blocks

_EXPANDED_FILES = "--- Content from referenced files ---"
_SHELL = "I ran the following shell command:"
_BLOCKED = "Agent execution blocked: "
_RULE_FILE = re.compile(r"^--- Context from: ([^\n]{1,1000}) ---", re.MULTILINE)
_REFUSAL = re.compile(r"\[Operation Cancelled\] Reason: User (?:denied|did not allow)")
_REMEMBERED = 400


class Gemini(Source):
    name = "gemini"
    title = "Gemini CLI"
    variables = ("GEMINI_CLI_HOME",)

    def roots(self, places: Places) -> list[Path]:
        return [places.folder("GEMINI_CLI_HOME", "") / ".gemini/tmp"]

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "*/chats/session-*.json", "*/chats/**/*.jsonl", "tmp/*/chats/session-*.json*")

    def recognises(self, path: Path, head: bytes) -> bool:
        return (is_chat(head) and not is_qwen_chat(head)) or _lacks_header(head)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        return read_chat(self.name, path, cursor, places)


def is_chat(head: bytes) -> bool:
    return has_fields(head[:2000], b"{", "sessionId", "projectHash")


def _lacks_header(head: bytes) -> bool:
    records = [record for record in head_records(head) if record.keys() >= {"id", "timestamp", "content"}]
    return {"user", "gemini"} <= {string(record.get("type")) for record in records}


def is_qwen_chat(head: bytes) -> bool:
    return is_chat(head) and re.search(rb'"type": ?"qwen"', head) is not None


def read_chat(tool: str, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
    reader = _Reader(tool, path, places)
    head = read_head(path, 4096)
    first = next(head_records(head.lstrip().partition(b"\n")[0]), None)
    if first is None and has_fields(head, b"{", "messages"):
        reader.attempt(reader.take, read_document(path))
        yield reader.batch({})
    else:
        yield from reader.batches(cursor)


def typed_words(text: str) -> str:
    """A prompt less what hooks and `@file` mentions added to it."""
    added = ("hook_context", "system-reminder", "qwen:user-prompt-submit-context")
    return without_blocks(text.partition(_EXPANDED_FILES)[0], *added)


def response_text(parts: Any) -> str:
    responses = [mapping(dig(part, "functionResponse", "response")) for part in objects(parts)]
    return "\n".join(string(response.get("output") or response.get("error")) for response in responses)


def is_refusal(status: Any, output: str) -> bool:
    return status == "cancelled" and _REFUSAL.match(output) is not None


class TypedLines:
    """Only prompts typed at the tool's own screen reach a project's `logs.json`."""

    def __init__(self) -> None:
        self._lists: dict[Path, set[str]] = {}

    def lacks(self, folder: Path, session: str, text: str, is_complete: bool) -> bool:
        """Whether a script gave this prompt. Having no list says so only if the tool's folder `is_complete`."""
        if folder not in self._lists:
            entries = objects(neighbour_json(folder / "logs.json"))
            self._lists[folder] = {
                string(entry.get(name)).strip() for entry in entries for name in ("sessionId", "message")
            }
        return (is_complete or bool(self._lists[folder])) and self._lists[folder].isdisjoint((session, text))


def project_hash(project: str) -> str:
    return hashlib.sha256(project.encode(errors="replace")).hexdigest()


class _Reader(LineReader):
    def __init__(self, tool: str, path: Path, places: Places) -> None:
        super().__init__(tool, path)
        self._places = places
        self._typed = TypedLines()

    def is_bookkeeping(self, line: bytes) -> bool:
        return line.startswith(b'{"$set":{"lastUpdated":') and len(line) < 60

    def take(self, record: Json) -> None:
        if "sessionId" in record and "id" not in record:
            self._header(record)
            for message in objects(record.get("messages")):
                self.attempt(self._message, message)
        elif "$rewindTo" in record:
            self._rewind(record["$rewindTo"])
        elif "$patch" in record:
            self.state["copying"] = False
        elif "messages" in mapping(record.get("$set")):
            self.state["copying"] = True
            for message in objects(record["$set"]["messages"]):
                self.attempt(self._message, message)
            self.state["copying"] = False
        elif "id" in record:
            if not self.session:
                self._header({"sessionId": digest(record["id"], record.get("timestamp"))})
            self._message(record)

    @property
    def _folder(self) -> Path:
        """The project's folder under `tmp`."""
        return next((folder.parent for folder in self.path.parents[:2] if folder.name == "chats"), self.path.parent)

    def _header(self, header: Json) -> None:
        self.session = self.state["id"] = string(header["sessionId"])
        self.guess_time(header.get("startTime"))
        if header.get("kind") == "subagent":
            self.subagent = True
            self.session = self.path.parent.name if self.path.parent.parent.name == "chats" else self.session
        listed = mapping(dig(neighbour_json(self._folder.parent.parent / "projects.json"), "projects"))
        known = (
            project
            for project in [*listed, *map(str, self._places.projects)]
            if listed.get(project) == self._folder.name or project_hash(project) == header.get("projectHash")
        )
        self.project = neighbour_text(self._folder / ".project_root").strip() or next(known, None)

    def _key(self, name: Any) -> str:
        return digest(self.state.get("id"), name)

    def _remember(self, what: str, value: str) -> None:
        if value not in (known := self.state.setdefault(what, [])):
            known.append(value)
            del known[:-_REMEMBERED]

    def _rewind(self, name: Any) -> None:
        recent = self.state.get("recent", [])
        known = self._key(name) in recent
        # An unknown id empties the list.
        start = recent.index(self._key(name)) if known else 0
        self.withdrawn += [key for key in recent[start:] if key in self.state.get("prompts", ())]
        del recent[start:]

    def _message(self, message: Json) -> None:
        key, kind = self._key(message["id"]), message.get("type")
        self.set_time(message.get("timestamp"))
        self._remember("recent", key)
        if kind == "user":
            self._user(key, message)
        elif kind in ("gemini", "qwen") and (message.get("tokens") or not self.state.get("copying")):
            self.reply(key, text_of(message.get("content")), model=string(message.get("model")) or None)
            self.usage(f"usage:{key}", integer(dig(message, "tokens", "input")), model=message.get("model"))
            for call in objects(message.get("toolCalls")):
                self._tool(call)
        elif kind == "warning" and (text := text_of(message.get("content"))).startswith(_BLOCKED):
            self.state["blocked"] = digest(text.removeprefix(_BLOCKED).strip())

    def _user(self, key: str, message: Json) -> None:
        parts = texts(message.get("content"))
        sent = "\n".join(parts).strip()
        if "<state_snapshot>" in sent and "displayContent" not in message:
            # Compression writes the turns that it keeps again, under new ids.
            self.state["copying"] = True
            self.inject(f"compaction:{key}", "compaction", "")
            self.inject(key, "summary", sent)
        elif sent.startswith("<session_context>"):
            # The versions that write this also keep a list of what was typed.
            self.state["lists_typed"] = (self._folder / ".project_root").exists()
            self.rules(key, _RULE_FILE.findall(sent))
        elif parts:
            marks = [digest(words) for words in map(typed_words, parts) if words]
            if not (self.state.get("copying") and any(mark in self.state.get("said", ()) for mark in marks)):
                self._words(key, sent, text_of(message.get("displayContent")).strip())
            for mark in marks:
                self._remember("said", mark)

    def _words(self, key: str, sent: str, shown: str) -> None:
        words = typed_words(sent)
        typed = shown or words
        repeats_last = digest(shown) == self.state.get("last") and shown[:20] not in sent and shown[:1] != "/"
        if not words or repeats_last or digest(words) == self.state.get("blocked"):
            self.inject(key, "hook", words or inside(sent, "hook_context") or sent)
        elif typed.startswith(_SHELL):
            self.prompt(key, "!" + typed.partition("```sh\n")[2].partition("\n```")[0], "command")
        elif typed == "Please continue." or typed.startswith(("System: Please continue.", "This is the Gemini CLI.")):
            self.prompt(key, typed, "other")
        else:
            self.state.update(last=digest(typed), copying=False)
            self.headless = sent.startswith("<hook_context>") or self._typed.lacks(
                self._folder, self.session, typed, self.state.get("lists_typed", False)
            )
            self._remember("prompts", key)
            self.prompt(key, typed)

    def _tool(self, call: Json) -> None:
        name, status = self._key(call.get("id")), call.get("status")
        self.call(name, call.get("name"), call.get("args"))
        if status == "awaiting_approval":
            self.pending(name)
            self._remember("asked", name)
        elif name in self.state.get("asked", ()):
            self.withdraw_question(name)
        if status in ("success", "error", "cancelled"):
            output = response_text(call.get("result")) or string(call.get("resultDisplay"))
            is_shell = call.get("name") == "run_shell_command" and status != "cancelled"
            code = exit_code_in(output[-300:]) if is_shell else None
            self.result(
                name,
                output,
                exit_code=0 if is_shell and code is None and status == "success" else code,
                failed=status != "success",
                permission="denied" if is_refusal(status, output) else None,
            )
