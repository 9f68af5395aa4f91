"""Qwen Code: one appended JSON Lines file for each conversation; older versions wrote Gemini CLI's format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import LineReader
from habitus.sources.parsing.streams import head_records, read_head
from habitus.sources.parsing.values import Json, dig, digest, integer, mapping, objects, string, text_of
from habitus.tools.gemini.source import (
    TypedLines,
    is_chat,
    is_qwen_chat,
    is_refusal,
    project_hash,
    read_chat,
    response_text,
    typed_words,
)

_REMEMBERED = 400


class Qwen(Source):
    name = "qwen"
    title = "Qwen Code"
    variables = ("QWEN_HOME", "QWEN_RUNTIME_DIR")

    def roots(self, places: Places) -> list[Path]:
        home = places.folder("QWEN_HOME", ".qwen")
        return list(
            dict.fromkeys([places.folder("QWEN_RUNTIME_DIR", home) / "projects", home / "projects", home / "tmp"])
        )

    def find(self, root: Path) -> Iterable[Path]:
        patterns = ("*/chats/**/*.jsonl", "*/subagents/*/*.jsonl", "*/chats/session-*.json", "projects/*/chats/*.jsonl")
        return files_under(root, *patterns)

    def recognises(self, path: Path, head: bytes) -> bool:
        return is_qwen_chat(head) or any(
            "sessionId" in record and ("parts" in mapping(record.get("message")) or "systemPayload" in record)
            for record in head_records(head)
        )

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        if is_chat(read_head(path, 4096)):
            return read_chat(self.name, path, cursor, places)
        return _Reader(self.name, path).batches(cursor)


class _Reader(LineReader):
    def __init__(self, tool: str, path: Path) -> None:
        super().__init__(tool, path)
        self._home = next((folder.parent for folder in path.parents if folder.name == "projects"), path.parent)
        self._typed = TypedLines()

    def take(self, record: Json) -> None:
        self.session = string(record.get("sessionId")) or self.session
        self.project = string(record.get("cwd")) or self.project
        self.subagent = record.get("isSidechain") is True
        self.set_time(record.get("timestamp"))
        key = string(record.get("uuid")) or digest(record)
        kind, subtype, parts = record.get("type"), record.get("subtype"), dig(record, "message", "parts")
        payload = mapping(record.get("systemPayload"))
        if kind == "user":
            typed = subtype in (None, "mid_turn_user_message") and record.get("provenance") in (None, "real_user")
            self._user(key, record, string(payload.get("displayText")) or typed_words(text_of(parts)), typed)
        elif kind == "assistant":
            self._assistant(key, record)
        elif kind == "tool_result":
            self._results(key, record)
        elif subtype == "slash_command" and payload.get("phase") != "result" and not payload.get("sentToModel"):
            self.prompt(key, string(payload.get("rawCommand")), "command")
        elif subtype == "chat_compression":
            self.inject(key, "compaction", "", context_tokens=integer(dig(payload, "info", "newTokenCount")))
            for first in objects(payload.get("compressedHistory"))[:1]:
                self.prompt(f"{key}:summary", text_of(first.get("parts")), "summary")
        elif subtype == "rewind":
            self._rewind(record.get("parentUuid"))

    def _user(self, key: str, record: Json, words: str, typed: bool) -> None:
        own, is_complete = (
            self._home / "tmp" / project_hash(self.project or ""),
            (self.path.parent.parent / "meta.json").exists(),
        )
        self.headless = self._typed.lacks(own, self.session, words, is_complete)
        self.prompt(key, words, None if typed else "other")
        if typed:
            self.state["prompts"] = [*self.state.get("prompts", []), [record.get("parentUuid"), key]][-_REMEMBERED:]

    def _rewind(self, parent: object) -> None:
        """A rewind hangs from the record that the first undone prompt hung from."""
        prompts = self.state.get("prompts", [])
        start = next((number for number, prompt in enumerate(prompts) if prompt[0] == parent), len(prompts))
        self.withdrawn += [key for _, key in prompts[start:]]
        del prompts[start:]

    def _assistant(self, key: str, record: Json) -> None:
        parts = dig(record, "message", "parts")
        usage = {
            "context_tokens": integer(dig(record, "usageMetadata", "promptTokenCount")),
            "context_window": integer(record.get("contextWindowSize")),
            "model": string(record.get("model")) or None,
        }
        self.reply(key, text_of(parts), **usage)
        for call in objects([part.get("functionCall") for part in objects(parts)]):
            self.call(string(call.get("id")) or key, call.get("name"), call.get("args"), None, **usage)

    def _results(self, key: str, record: Json) -> None:
        outcome = mapping(record.get("toolCallResult"))
        for part in objects(dig(record, "message", "parts")):
            if "functionResponse" in part:
                output = response_text([part])
                self.result(
                    string(dig(part, "functionResponse", "id") or outcome.get("callId")) or key,
                    output,
                    exit_code=integer(dig(outcome, "resultDisplay", "exitCode")),
                    failed=outcome.get("status") in ("error", "cancelled"),
                    permission="denied" if is_refusal(outcome.get("status"), output) else None,
                )
