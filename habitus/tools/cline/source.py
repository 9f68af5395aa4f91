"""Cline: a task's screen messages, and in current versions a session's messages. Both are rewritten whole."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from habitus.model import Permission
from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.editors import EDITOR_VARIABLES, extension_folders
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.streams import document_has_fields, listed_in, modified, neighbour_json, read_document
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import (
    Json,
    dig,
    digest,
    embedded,
    mapping,
    objects,
    sequence,
    string,
    text_of,
    texts,
    total,
)
from habitus.sources.parsing.wrappers import inside, without_blocks

_SENT = "api_conversation_history.json"
"""What was sent to the model. It is read only for a task that has lost its screen messages."""
_TYPED_IN = ("task", "user_message", "feedback")
_CALLS = ("command", "tool", "use_mcp_server")
_COMPACTIONS = ("condense", "summarize_task", "condense_context")
_CANNED = ("[TASK RESUMPTION]", "<hook_context", "The user approved switching to act mode.")
_DENIAL = re.compile(r"(?:^|Result:\s{1,4})The user denied this operation")
_EXIT = re.compile(r"[Ee]xit code:? (-?\d{1,10})\b")


class TaskFolders(Source):
    """Reads the task folders of Cline, or of an extension that was forked from it."""

    extension: ClassVar[str]
    variables: ClassVar[tuple[str, ...]] = EDITOR_VARIABLES
    asks_only_the_person: ClassVar[bool]
    """Whether a logged question was really put to the person, and not answered by a setting."""

    def roots(self, places: Places) -> list[Path]:
        remote = places.home / ".vscode-server/data/User/globalStorage" / self.extension
        return [folder / "tasks" for folder in (*extension_folders(places, self.extension), remote)]

    def find(self, root: Path) -> Iterable[Path]:
        found = files_under(root, "*/ui_messages.json", "tasks/*/ui_messages.json", "*/*.messages.json")
        sent = files_under(root, f"*/{_SENT}", f"tasks/*/{_SENT}")
        return [*found, *(path for path in sent if not os.path.exists(path.with_name("ui_messages.json")))]

    def recognises(self, path: Path, head: bytes) -> bool:
        if document_has_fields(head, b"[", "role", "content") and b"<task>" in head:
            return not path.with_name("ui_messages.json").exists()
        return document_has_fields(head, b"[", "ts", "type", "(?:say|ask)")

    def is_prompt_list(self, path: Path) -> bool:
        return path.name == _SENT

    def is_usual_place(self, path: Path) -> bool:
        return self.extension in path.parts

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out, document = Transcript(self.name, modified(path)), read_document(path)
        if isinstance(document, dict):
            _session(out, document, neighbour_json(path.with_name(path.name.replace(".messages", ""))))
            # Compaction drops old messages from this file, which does not take them back.
            yield out.batch({})
        elif any("role" in entry for entry in objects(document)):
            _sent_messages(out, objects(document), path.parent)
            yield out.batch({})
        else:
            _Task(out, objects(document), self.asks_only_the_person).read(path.parent)
            yield out.whole(cursor)


class Cline(TaskFolders):
    name = "cline"
    title = "Cline"
    extension = "saoudrizwan.claude-dev"
    variables = (*EDITOR_VARIABLES, "CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR")
    asks_only_the_person = True

    def roots(self, places: Places) -> list[Path]:
        data = places.folder("CLINE_DATA_DIR", places.folder("CLINE_DIR", ".cline") / "data")
        return [*super().roots(places), data / "tasks", places.folder("CLINE_SESSION_DATA_DIR", data / "sessions")]

    def recognises(self, path: Path, head: bytes) -> bool:
        return super().recognises(path, head) or document_has_fields(head, b"{", "agent", "sessionId", "messages")


class _Task:
    def __init__(self, out: Transcript, entries: list[Json], asks_only_the_person: bool) -> None:
        self._out = out
        self._entries = [entry for entry in entries if entry.get("partial") is not True]
        self._asks_only_the_person = asks_only_the_person
        self._delegated = False
        self._offered: list[object] = []

    def read(self, folder: Path) -> None:
        history = folder.parent.parent / "state/taskHistory.json"
        listed = listed_in(history, "id", folder.name, "cwdOnTaskInitialization", "workspace", "parentTaskId")
        about = listed | mapping(neighbour_json(folder / "history_item.json"))
        started = str(self._entries[0].get("ts")) if self._entries else ""
        project = string(about.get("cwdOnTaskInitialization") or about.get("workspace")) or None
        self._out.begin(folder.name if folder.parent.name == "tasks" else started, project)
        self._delegated = bool(about.get("parentTaskId"))
        for number in range(len(self._entries)):
            self._out.attempt(self._entry, number)

    def _entry(self, number: int) -> None:
        out, entry = self._out, self._entries[number]
        kind, text = entry.get("say") or entry.get("ask"), string(entry.get("text"))
        key = out.content_key(entry.get("ts"), kind, "" if kind == "api_req_started" else text)
        out.set_time(entry.get("ts"))
        if number == 0 and kind in ("text", "task"):
            out.prompt(key, text, "subagent" if self._delegated else None)
        elif kind == "user_feedback":
            # A click on an answer that the model offered is logged like typing it.
            out.prompt(key, text, "other" if text in self._offered else None)
        elif kind in ("text", "completion_result", "followup", "plan_mode_respond"):
            asked = mapping(embedded(text)) if text.startswith("{") else {}
            options = sequence(asked.get("options") or asked.get("suggest"))
            self._offered = [dig(option, "answer") or option for option in options]
            out.reply(key, string(asked.get("question") or asked.get("response")) or text)
        elif kind == "api_req_started":
            out.usage(key, total(embedded(text), "tokensIn", "cacheWrites", "cacheReads"))
        elif kind in _COMPACTIONS:
            out.inject(key, "compaction", "")
            out.prompt(f"{key}:summary", string(dig(entry, "contextCondense", "summary")) or text, "summary")
        elif kind in _CALLS:
            arguments = text.removesuffix("REQ_APP") if kind == "command" else mapping(embedded(text))
            name = "execute_command" if kind == "command" else dig(arguments, "tool") or dig(arguments, "toolName")
            out.call(key, name, arguments)
            self._outcome(key, number, asked=entry.get("type") == "ask")

    def _outcome(self, call: str, number: int, asked: bool) -> None:
        """The answer is not logged, but the next request to the model reports it."""
        output = []
        for later in map(self._entries.__getitem__, range(number + 1, len(self._entries))):
            kind = later.get("say") or later.get("ask")
            if kind == "command_output":
                output.append(string(later.get("text")))
            elif kind in _CALLS:
                return
            elif kind == "api_req_started":
                request = string(dig(embedded(later.get("text")), "request"))[:2000]
                ran = bool(output) or "] Result:" in request
                approved: Permission | None = "approved" if asked and ran and self._asks_only_the_person else None
                denied = asked and not output and _DENIAL.search(request)
                code = _EXIT.search(request)
                if ran or denied:
                    answer: Permission | None = "denied" if denied else approved
                    self._out.result(
                        call, "\n".join(output), exit_code=int(code[1]) if code else None, permission=answer
                    )
                return
        if asked and not output:
            self._out.pending(call)


def _sent_messages(out: Transcript, messages: list[Json], folder: Path) -> None:
    """Typed words stand in tags of their own, at the start of a part or right after the tool's own sentence."""
    about = mapping(neighbour_json(folder / "history_item.json"))
    out.begin(folder.name, string(about.get("workspace")) or None)
    out.guess_time(folder.name if folder.name.isdigit() else None)
    for message in messages:
        out.set_time(message.get("ts"))
        for part in texts(message.get("content")):
            if message.get("role") == "assistant":
                out.reply(out.content_key(out.session, part), without_blocks(part, "thinking"))
            elif part.lstrip().startswith((*(f"<{tag}>" for tag in _TYPED_IN), "The user ")):
                typed = next(filter(None, (inside(part, tag) for tag in _TYPED_IN)), "")
                out.prompt(
                    out.content_key(out.session, typed), typed, "subagent" if about.get("parentTaskId") else None
                )


def _session(out: Transcript, document: Json, about: object) -> None:
    out.begin(document.get("sessionId"), string(dig(about, "cwd") or dig(about, "workspace_root")) or None)
    out.subagent = document.get("agent") not in (None, "lead")
    messages = objects(document.get("messages"))
    out.guess_time(dig(about, "started_at") or out.session.partition("_")[0])
    for number, message in enumerate(messages):
        out.set_time(message.get("ts"))
        if out.time_guessed and number:
            # Only replies are sure to have a time, and a prompt comes just before its reply.
            out.guess_time(next((each.get("ts") for each in messages[number + 1 : number + 2]), None))
        out.attempt(_session_message, out, message)


def _session_message(out: Transcript, message: Json) -> None:
    content = message.get("content")
    key = digest(out.session, message.get("id") or out.content_key(content))
    if message.get("role") == "assistant":
        tokens = total(message.get("metrics"), "inputTokens", "cacheReadTokens", "cacheWriteTokens")
        out.reply(key, text_of(content))
        out.usage(f"usage:{key}", tokens, model=dig(message, "modelInfo", "id"))
    elif dig(message, "metadata", "kind") == "compaction_summary":
        out.inject(f"compaction:{key}", "compaction", "")
        out.prompt(key, text_of(content), "summary")
    elif message.get("role") == "user":
        blocks = [without_blocks(inside(block, "user_input") or block, "mode_notice") for block in texts(content)]
        typed = "\n".join(block for block in blocks if not block.startswith(_CANNED))
        if command := re.search(r'<user_command slash="([^"]{1,100})"', typed):
            out.prompt(key, f"/{command[1]}", "command")
        elif typed and dig(message, "metadata", "displayRole") not in ("system", "status"):
            out.prompt(key, typed)
        else:
            out.prompt(key, "\n".join(blocks), "other")
    for block in objects(content):
        if block.get("type") == "tool_use":
            out.call(digest(out.session, block.get("id")), block.get("name"), block.get("input"))
        elif block.get("type") == "tool_result":
            call = digest(out.session, block.get("tool_use_id"))
            out.result(call, text_of(block.get("content")), failed=block.get("is_error") is True)
