"""Copilot CLI: one appended log of events for each conversation, its sub-agents included."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.limits import MEGABYTE
from habitus.sources.parsing.lines import LineReader
from habitus.sources.parsing.streams import head_records, neighbour_text
from habitus.sources.parsing.values import Json, dig, digest, integer, mapping, string

_BOOKKEEPING = (b'{"type":"model.', b'{"type":"system.', b'{"type":"hook.start"', b'{"type":"assistant.turn_')


class CopilotCli(Source):
    name = "copilot-cli"
    title = "Copilot CLI"
    variables = ("COPILOT_HOME",)

    def roots(self, places: Places) -> list[Path]:
        return [places.folder("COPILOT_HOME", ".copilot") / "session-state"]

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "*/events.jsonl", "*.jsonl", "session-state/*/events.jsonl")

    def recognises(self, path: Path, head: bytes) -> bool:
        # VS Code keeps a second copy of its own chats in this format.
        return path.parent.parent.name != "GitHub.copilot-chat" and any(
            record.get("type") in ("session.start", "user.message") and "data" in record
            for record in head_records(head)
        )

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        return _Reader(self.name, path).batches(cursor)


class _Reader(LineReader):
    def is_bookkeeping(self, line: bytes) -> bool:
        return line.startswith(_BOOKKEEPING)

    def take(self, record: Json) -> None:
        kind, data = string(record.get("type")), mapping(record.get("data"))
        self.subagent = bool(record.get("agentId"))
        self.set_time(record.get("timestamp"))
        key = digest(self.session, record.get("id") or record)
        if kind == "user.message":
            self._user(key, data)
        elif kind == "assistant.message":
            self.reply(key, string(data.get("content")), model=string(data.get("model")) or None)
        elif kind == "hook.end":
            if reason := string(dig(data, "output", "reason")).strip():
                # A stop hook's reason comes back as an ordinary user message.
                self.state["blocked"] = digest(reason)
            self.prompt(key, string(dig(data, "output", "additionalContext")), "hook")
        elif kind.startswith("session."):
            self._session(key, kind, data)
        elif kind.startswith("tool."):
            self._tool(key, kind, data)
        elif kind.startswith("permission."):
            self._permission(kind, data)

    def _user(self, key: str, data: Json) -> None:
        text = string(data.get("content")).strip()
        if digest(text) == self.state.get("blocked"):
            self.prompt(key, text, "hook")
            return
        if self.state.pop("starting", False):
            # Only the system prompt, which follows a run's first message, shows that nobody is at the keyboard.
            system = self.ahead(MEGABYTE).partition(b'"system.message"')[2].partition(b"\n")[0]
            self.headless = b"non-interactive mode and have no way to communicate" in system
        typed = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
        self.prompt(key, text, None if typed and not text.startswith("<skill-context") else "other")

    def _session(self, key: str, kind: str, data: Json) -> None:
        if kind in ("session.start", "session.resume", "session.context_changed"):
            self.state["starting"] = kind != "session.context_changed"
            self.session = self.session or string(data.get("sessionId"))
            self.project = string(dig(data, "context", "cwd") or data.get("cwd")) or self.project or self._workspace()
        elif kind == "session.usage_record":
            usage = mapping(data.get("usage"))
            if usage.get("interactionType") in (None, "conversation-agent"):
                self.usage(
                    key, integer(usage.get("inputTokens")), integer(usage.get("maxPromptTokens")), usage.get("model")
                )
        elif kind == "session.compaction_complete" and data.get("success") is not False:
            tokens, window = integer(data.get("postCompactionTokens")), integer(data.get("tokenLimit"))
            self.inject(key, "compaction", string(data.get("trigger")), context_tokens=tokens, context_window=window)
            self.prompt(f"{key}:summary", string(data.get("summaryContent")), "summary")

    def _workspace(self) -> str | None:
        found = re.search(r"^cwd: ([^\r\n]+)", neighbour_text(self.path.with_name("workspace.yaml")), re.MULTILINE)
        return found[1].strip("'\" ") if found else None

    def _tool(self, key: str, kind: str, data: Json) -> None:
        call = digest(self.session, data.get("toolCallId"))
        if kind == "tool.user_requested":
            self.inject(key, "command", "!" + string(dig(data, "arguments", "command")))
        elif kind == "tool.execution_start":
            self.call(call, data.get("toolName"), data.get("arguments"))
        elif kind == "tool.execution_complete" and not data.get("isUserRequested"):
            self.result(
                call,
                string(dig(data, "result", "content") or dig(data, "error", "message")),
                exit_code=integer(dig(data, "shellExecution", "exitCode")),
                failed=data.get("success") is False,
                permission=self.state.get("approved", {}).pop(call, None),
            )

    def _permission(self, kind: str, data: Json) -> None:
        asked, request = self.state.setdefault("asked", {}), string(data.get("requestId"))
        if kind == "permission.requested":
            asked[request] = digest(
                self.session, dig(data, "permissionRequest", "toolCallId") or data.get("toolCallId")
            )
            self.pending(asked[request])
        elif kind == "permission.completed" and (call := asked.pop(request, None)):
            self.withdraw_question(call)
            answer = string(dig(data, "result", "kind"))
            if answer.startswith("approved") and data.get("decisionSource") in (None, "human_response"):
                self.state.setdefault("approved", {})[call] = "approved"
            elif answer in ("cancelled", "denied-interactively-by-user"):
                self.result(call, answer, permission="denied")
                # The request may be a sub-agent's, but the answer is the person's.
                self.subagent = False
                self.prompt(f"feedback:{call}", string(dig(data, "result", "feedback")))
