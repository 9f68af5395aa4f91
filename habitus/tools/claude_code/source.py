"""Claude Code: one appended JSON Lines file for each conversation and each sub-agent, and a list of all prompts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from habitus.model import Event, Injection, Permission
from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.calls import exit_code_in
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import LineReader
from habitus.sources.parsing.streams import has_fields, head_records
from habitus.sources.parsing.values import Json, dig, digest, integer, mapping, objects, string, text_of, texts, total
from habitus.tools.claude_code.folders import folder_name
from habitus.tools.claude_code.history import HISTORY, HistoryReader, is_history, transcript_path
from habitus.tools.claude_code.prompts import claude_prompt

_BOOKKEEPING = re.compile(rb'\{"type":"(?!(?:user|assistant|attachment|system)")')
_REFUSAL = "The user doesn't want to "
_FEEDBACK = re.compile(r"(?:the user said:\n|reason for the rejection:\s*)(.*?)(?:\n\nNote: |\Z)", re.DOTALL)
_SMALL_WINDOW = 200_000
_EDITORS = ("claude-vscode", "claude-desktop", "claude-jetbrains")
_FIRST_RECORDS = ("file-history-snapshot", "queue-operation", "permission-mode", "last-prompt", "summary")


class ClaudeCode(Source):
    name = "claude-code"
    title = "Claude Code"
    variables = ("CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "CLAUDE_CODE_DISABLE_1M_CONTEXT")

    def roots(self, places: Places) -> list[Path]:
        homes = [places.folder("CLAUDE_CONFIG_DIR", ".claude")]
        if not places.env.get("CLAUDE_CONFIG_DIR"):
            homes.append(places.config / "claude")
        return [home / name for home in homes for name in ("projects", HISTORY)]

    def find(self, root: Path) -> Iterable[Path]:
        found = files_under(root, "projects/**/*.jsonl", HISTORY) if os.path.isdir(root / "projects") else None
        return [path for path in found or files_under(root, "**/*.jsonl") if path.parent.name != "tool-results"]

    def is_prompt_list(self, path: Path) -> bool:
        return path.name.startswith("history") and path.parent.parent.name != "projects"

    def own_log(self, prompt_list: Path, event: Event) -> Path | None:
        return transcript_path(prompt_list, event.project, event.session)

    def recognises(self, path: Path, head: bytes) -> bool:
        records = list(head_records(head))
        if not records:
            # The first record is longer than the head.
            return has_fields(head, b"{", "parentUuid", "isSidechain", "content")
        return (self.is_prompt_list(path) and is_history(head)) or any(
            record.get("type") in _FIRST_RECORDS
            or (record.get("type") in ("user", "assistant") and "content" in mapping(record.get("message")))
            for record in records
        )

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        if self.is_prompt_list(path):
            return HistoryReader(self.name, path).batches(cursor)
        reader = TranscriptReader(self.name, path)
        reader.window = _SMALL_WINDOW if places.env.get("CLAUDE_CODE_DISABLE_1M_CONTEXT") in ("1", "true") else None
        return reader.batches(cursor)


class TranscriptReader(LineReader):
    """Reads one transcript."""

    window: int | None = None
    """The size of the context window, if a setting fixes it."""

    def enter(self, cwd: str) -> None:
        """Set the project to the folder that was opened. A record's `cwd` follows the model's shell."""
        if "opened" not in self.state:
            above = [cwd[: slash.start()] for slash in re.finditer(r"[/\\]", cwd)]
            named = (folder for folder in (cwd, *above) if folder_name(folder) in self.path.parts[-4:-1])
            self.state["opened"] = next(named, cwd)
        self.project = self.state["opened"]
        self.folders = () if cwd == self.project else (cwd,)

    def is_scripted(self, record: Json) -> bool:
        entry = string(record.get("entrypoint"))
        by_program = entry.startswith("sdk") or (record.get("promptSource") == "sdk" and entry not in _EDITORS)
        return by_program and dig(record, "origin", "kind") != "human"

    def is_bookkeeping(self, line: bytes) -> bool:
        return _BOOKKEEPING.match(line) is not None

    def take(self, record: Json) -> None:
        kind = record.get("type")
        if kind not in ("user", "assistant", "attachment", "system"):
            return
        self.session = string(record.get("sessionId")) or self.session
        if cwd := string(record.get("cwd")):
            self.enter(cwd)
        self.subagent = record.get("isSidechain") is True
        self.set_time(record.get("timestamp"))
        key = string(record.get("uuid")) or digest(self.session, record)
        if kind == "assistant":
            self._assistant(key, record["message"])
        elif kind == "user":
            self._user(key, record)
        elif kind == "attachment":
            self._attachment(key, record["attachment"])
        elif record.get("subtype") == "compact_boundary":
            details = mapping(record.get("compactMetadata"))
            tokens = integer(details.get("postTokens"))
            self.inject(key, "compaction", string(details.get("trigger")), context_tokens=tokens)
        elif record.get("subtype") == "local_command":
            text, injection = claude_prompt(string(record.get("content")))
            self.prompt(key, text, injection or "other")

    def _assistant(self, key: str, message: Json) -> None:
        content, model = message.get("content"), string(message.get("model"))
        if model == "<synthetic>":
            self.prompt(key, text_of(content), "other")
            return
        tokens = total(message.get("usage"), "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        usage: Json = {"context_tokens": tokens, "context_window": self.window, "model": model or None}
        self.reply(key, text_of(content), **usage)
        for block in objects(content):
            if block.get("type") in ("tool_use", "server_tool_use"):
                call = string(block.get("id")) or key
                self.call(call, block.get("name"), block.get("input"), **usage)

    def _user(self, key: str, record: Json) -> None:
        content = record["message"].get("content")
        self.headless, origin = self.is_scripted(record), dig(record, "origin", "kind")
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        for block in results:
            self._result(string(block.get("tool_use_id")) or key, block, record)
        flagged: Injection | None = None
        if record.get("isCompactSummary"):
            flagged = "summary"
        elif record.get("isMeta") or record.get("promptSource") == "system" or origin not in (None, "human"):
            flagged = "other"
        self._words(key, texts(content), flagged)

    def _words(self, key: str, blocks: list[str], flagged: Injection | None) -> None:
        parts = [claude_prompt(block) for block in blocks]
        typed = [text for text, injection in parts if injection is None]
        # Text beside a command's own block is the command's template.
        if typed and not flagged and all(injection != "command" for _, injection in parts):
            self.headless = self.headless or typed[0].startswith("<scheduled-task")
            self.prompt(key, "\n".join(typed))
        elif parts:
            known = next((injection for _, injection in parts if injection and injection != "other"), None)
            self.prompt(
                key, "\n".join(text for text, _ in parts), "summary" if flagged == "summary" else known or "other"
            )

    def _result(self, call: str, block: Json, record: Json) -> None:
        text, failed = text_of(block.get("content")), block.get("is_error") is True
        details, decision = mapping(record.get("toolUseResult")), mapping(record.get("permissionDecision"))
        refused = failed and text.startswith(_REFUSAL) and not self.headless
        permission: Permission | None = None
        if refused or record.get("toolDenialByPerson") is True:
            permission = "denied"
        elif decision.get("decision") == "accept" and string(decision.get("source")).startswith("user"):
            permission = "approved"
        finished = "stdout" in details and not details.get("interrupted") and not details.get("backgroundTaskId")
        exit_code = exit_code_in(text[:40]) if failed else 0 if finished else None
        self.result(call, text, exit_code=exit_code, failed=failed, permission=permission)
        if refused and (feedback := _FEEDBACK.search(text)):
            self.prompt(f"feedback:{call}", feedback[1])
        if "answers" in details:
            self._answers(call, details)

    def _answers(self, call: str, details: Json) -> None:
        """An answer to the model's question is the person's own only if the model did not offer it."""
        questions = objects(details.get("questions"))
        offered = {string(option.get("label")) for asked in questions for option in objects(asked.get("options"))}
        for number, answer in enumerate(map(string, mapping(details["answers"]).values())):
            if offered and answer not in offered and not offered.issuperset(answer.split(", ")):
                self.prompt(f"answer:{call}:{number}", answer)

    def _attachment(self, key: str, attachment: Json) -> None:
        kind = attachment.get("type")
        if kind == "queued_command":
            typed = attachment.get("commandMode") in (None, "prompt") and not attachment.get("isMeta")
            typed = typed and dig(attachment, "origin", "kind") in (None, "human")
            self._words(key, texts(attachment.get("prompt")), None if typed else "other")
        elif kind == "instructions":
            self.rules(key, (file.get("path") for file in objects(attachment.get("files"))))
        elif kind == "nested_memory":
            self.rules(key, [attachment.get("path")])
        elif kind == "hook_additional_context":
            self.inject(key, "hook", text_of(attachment.get("content")))
