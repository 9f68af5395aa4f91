"""The entries of a Pi session, which OpenClaw writes too. They form a tree, whose last entry is on the live branch."""

from __future__ import annotations

from habitus.sources.parsing.calls import exit_code_in
from habitus.sources.parsing.exports import live_branch
from habitus.sources.parsing.streams import (
    head_records,
)
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import (
    Json,
    dig,
    digest,
    integer,
    mapping,
    objects,
    string,
    text_of,
    total,
)

SCRIPTED = "habitus-scripted"
"""The custom entry by which our extension marks the prompts of a run with no screen."""


def is_session(head: bytes) -> bool:
    first = next(head_records(head), {})
    return first.get("type") == "session" and first.keys() >= {"id", "timestamp", "cwd"}


class EntryReader:
    """Turns one session's entries into events."""

    def __init__(self, out: Transcript) -> None:
        self.out = out
        out.command_marks = "/!"

    def read(self, entries: list[Json], session: str) -> None:
        header = next((entry for entry in entries if entry.get("type") == "session"), {})
        self.out.begin(header.get("id") or session, string(header.get("cwd")) or None)
        self.out.headless = False
        steps = [entry for entry in entries if entry.get("type") != "session"]
        nodes = {string(entry.get("id")): entry for entry in steps if "parentId" in entry}
        live = set(live_branch(nodes, next(reversed(nodes), None), lambda entry: string(entry.get("parentId"))))
        # With an entry missing, the branch stops short of the root, and what lies before the gap still counts.
        rooted = any(nodes[name]["parentId"] is None for name in live)
        for entry in steps:
            self.out.attempt(
                self._entry, entry, not rooted or string(entry.get("id")) in live or "parentId" not in entry
            )

    def user(self, key: str, text: str, message: Json) -> None:
        """A message in the person's place."""
        if text.startswith("<skill name="):
            name = text.removeprefix("<skill name=").split(maxsplit=1)[0].strip('">')
            self.out.prompt(key, f"/skill:{name} {text.rpartition('</skill>')[2].strip()}", "command")
        else:
            self.out.prompt(key, text)

    def _entry(self, entry: Json, is_live: bool) -> None:
        out, kind, message = self.out, entry.get("type"), mapping(entry.get("message"))
        out.set_time(entry.get("timestamp"))
        # A fork copies entries with their short ids and their times.
        key = digest(entry.get("id") or text_of(message.get("content")), entry.get("timestamp"))
        if kind == "custom" and entry.get("customType") == SCRIPTED:
            out.headless = dig(entry, "data", "scripted") is True
        elif kind == "compaction":
            out.inject(f"compaction:{key}", "compaction", "")
            out.prompt(key, string(entry.get("summary")), "summary")
        elif kind == "custom_message":
            out.prompt(key, text_of(entry.get("content")), "hook")
        elif message.get("role") == "user" and is_live:
            self.user(key, text_of(message.get("content")).strip(), message)
        elif message.get("role") == "bashExecution":
            out.prompt(key, f"!{string(message.get('command'))}", "command")
        elif message.get("role") == "assistant":
            self._assistant(key, message)
        elif message.get("role") == "toolResult":
            text, failed = text_of(message.get("content")), message.get("isError") is True
            code = integer(dig(message, "details", "exitCode"))
            if code is None and message.get("toolName") == "bash":
                code = exit_code_in(text[-100:]) if failed else 0
            out.result(string(message.get("toolCallId")) or key, text, exit_code=code, failed=failed)

    def _assistant(self, key: str, message: Json) -> None:
        model = string(message.get("model")) or None
        self.out.reply(key, text_of(message.get("content")), model=model)
        for block in objects(message.get("content")):
            if block.get("type") == "toolCall":
                self.out.call(string(block.get("id")) or key, block.get("name"), block.get("arguments"))
        self.out.usage(f"usage:{key}", total(message.get("usage"), "input", "cacheRead", "cacheWrite"), model=model)
