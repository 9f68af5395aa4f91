"""Codex: one appended rollout for each conversation, in any of its three generations."""

from __future__ import annotations

import html
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.calls import describe, exit_code_in
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.limits import MEGABYTE
from habitus.sources.parsing.lines import LineReader
from habitus.sources.parsing.streams import head_records, read_head
from habitus.sources.parsing.values import (
    Json,
    dig,
    digest,
    embedded,
    integer,
    mapping,
    sequence,
    string,
    text_of,
    texts,
)
from habitus.sources.parsing.wrappers import inside, without_blocks

_BOOKKEEPING = re.compile(
    rb'\{"timestamp":"[^"]*+",(?:"ordinal":\d++,)?"type":"(?:world_state|token_usage_record'
    rb'|\w++","payload":\{"type":"(?:reasoning|agent_reasoning|thread_settings_applied|additional_tools))"'
)
_PROMPT_EVENT = re.compile(rb'"type": ?"(?:user_message|UserMessage)"')
_INJECTED = re.compile(
    r"# AGENTS\.md|<(?:INSTRUCTIONS|user_instructions|environment_context|skill|turn_aborted|subagent_notification"
    r"|recommended_plugins|goal_context|codex_internal_context|user_shell_command|hook_prompt|user_action|/?image)\b"
)
_NOT_TYPED = ("PLEASE IMPLEMENT THIS PLAN:", "<heartbeat>")
_IMPORTED_TURN = "external-import-turn"
"""A copy of another tool's conversation, which is read from that tool's own log."""
_EDITOR_CONTEXT = (
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    "## My request for Codex:",
    "## My request:",
)
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_RULES = re.compile(r"# AGENTS\.md instructions(?: for ([^\r\n]+))?")
_REFUSALS = ("exec command rejected by user", "patch rejected by user")
_REMEMBERED = 50
_UNIQUE_ID_LENGTH = 16


class Codex(Source):
    name = "codex"
    title = "Codex"
    variables = ("CODEX_HOME",)

    def roots(self, places: Places) -> list[Path]:
        home = places.folder("CODEX_HOME", ".codex")
        return [home / "sessions", home / "archived_sessions"]

    def find(self, root: Path) -> Iterable[Path]:
        return rollouts(root)

    def recognises(self, path: Path, head: bytes) -> bool:
        if re.match(rb'\s*\{[^{]{0,200}"type": ?"session_meta"', head):
            return True
        return any(
            record.get("type") in ("session_meta", "response_item")
            or "record_type" in record
            or record.keys() >= {"id", "timestamp", "instructions"}
            for record in head_records(head)
        )

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        return RolloutReader(self.name, path).batches(cursor)


def rollouts(root: Path) -> list[Path]:
    """Those under `root`. A compressed one is left out while its plain form is there."""
    found = files_under(root, "**/rollout-*.jsonl*")
    plain = {path for path in found if path.suffix == ".jsonl"}
    return [
        path
        for path in found
        if path in plain or os.path.isdir(path) or (path.suffix == ".zst" and path.with_suffix("") not in plain)
    ]


class RolloutReader(LineReader):
    command_marks = "/!$"

    def is_bookkeeping(self, line: bytes) -> bool:
        return _BOOKKEEPING.match(line) is not None

    def take(self, record: Json) -> None:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        self.set_time(record.get("timestamp"))
        if kind == "session_meta" or (kind is None and "id" in record):
            if not self.session:
                self._begin(payload or record)
            return
        if self.subagent and (integer(record.get("ordinal")) or 0) < self.state["own_from"]:
            return
        if (turn := string(payload.get("turn_id"))) and turn != self.state.get("turn"):
            self.state.update(turn=turn, prompts=0, items=0)
        if kind == "turn_context":
            self.project = string(payload.get("cwd")) or self.project
            asks = payload.get("approval_policy") != "never" and payload.get("approvals_reviewer") in (None, "user")
            self.state.update(model=string(payload.get("model")), unattended=not asks)
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "compacted":
            key = self._key("compacted", payload.get("message"), self.state.get("prompts"))
            self.inject(key, "compaction", "")
            self.prompt(f"{key}:summary", string(payload.get("message")), "summary")
        else:
            self._response_item(payload if kind == "response_item" else record)

    def _begin(self, meta: Json) -> None:
        self.session, self.project = string(meta.get("id")), string(meta.get("cwd")) or None
        if self.project and (remote := string(dig(meta, "git", "repository_url"))):
            self.remotes[self.project] = remote
        self.headless = meta.get("source") in ("exec", "mcp")
        self.state.update(origin=string(meta.get("forked_from_id")) or self.session)
        if meta.get("history_mode") == "paginated":
            self.state["prompt_events"] = True
        # A thread that Codex Desktop delegates has no parent. It is a conversation, in which the person types too.
        spawned = meta.get("thread_source") == "subagent" and (
            meta.get("parent_thread_id") or not string(meta.get("source"))
        )
        if spawned or dig(meta, "source", "subagent") is not None:
            spawn = dig(meta, "source", "subagent", "thread_spawn", "parent_thread_id")
            self.session = string(meta.get("session_id") or meta.get("parent_thread_id") or spawn) or self.session
            self.subagent = True
            # Its copy of the parent's history is passed over; if the copy's end is not marked, so is everything.
            unmarked = 2**52 if meta.get("forked_from_id") else 0
            self.state["own_from"] = integer(meta.get("subagent_history_start_ordinal")) or unmarked

    def _key(self, *parts: object) -> str:
        """Made from the turn, not the time or the session, which change when a fork replays it."""
        turn = self.state.get("turn", "")
        return digest(
            turn if len(turn) >= _UNIQUE_ID_LENGTH else (self.state.get("origin"), turn), self.subagent, *parts
        )

    def _typed(self, blocks: list[str], counter: str) -> None:
        text = "\n".join(block for block in blocks if not _INJECTED.match(block.lstrip())).strip()
        text = without_blocks(text, "in-app-browser-context")
        if text.startswith(_EDITOR_CONTEXT):
            text = "".join(_REQUEST.split(text, maxsplit=1)[1:]).strip()
        if not text:
            return
        number = self.state[counter] = self.state.get(counter, 0) + 1
        key = self._key("prompt", number, text)
        self.state["recent"] = [*self.state.get("recent", []), [self.state.get("turn") or key, key]][-_REMEMBERED:]
        if text.startswith("<codex_delegation>"):
            self.inject(key, "subagent", html.unescape(inside(text, "input") or text), name="delegation")
        elif text.startswith(_NOT_TYPED) or self.state.get("turn", "").startswith(_IMPORTED_TURN):
            self.prompt(key, text, "other")
        else:
            self.prompt(key, text)

    def _said(self, text: str) -> None:
        text = without_blocks(text, "oai-mem-citation")
        # A reply is logged both as an event and as an item; one key makes them one.
        key = self._key("reply", self.state.get("prompts", 0), self.state.get("items", 0), text.strip())
        if key != self.state.get("reply"):
            self.state["reply"] = key
            self.reply(key, text, model=self.state.get("model") or None)

    def _event(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "user_message":
            self.state["prompt_events"] = True
            self._typed(texts(event.get("message")), "prompts")
        elif kind == "agent_message":
            self._said(string(event.get("message")))
        elif kind == "item_completed":
            self._completed(event["item"])
        elif kind == "token_count" and (info := mapping(event.get("info"))):
            tokens, window = integer(dig(info, "last_token_usage", "total_tokens")), info.get("model_context_window")
            key = self._key("usage", tokens, dig(info, "total_token_usage", "total_tokens"))
            self.usage(key, tokens, integer(window), self.state.get("model"))
        elif kind == "thread_rolled_back" and (count := integer(event.get("num_turns"))):
            recent = self.state.get("recent", [])
            undone = list(dict.fromkeys(turn for turn, _ in recent))[-count:]
            self.withdrawn += [key for turn, key in recent if turn in undone]
            self.state["recent"] = [entry for entry in recent if entry[0] not in undone]

    def _completed(self, item: Json) -> None:
        kind, call = item.get("type"), self._call_id(item.get("id"))
        if kind == "UserMessage":
            self.state["prompt_events"] = True
            self._typed(texts(item.get("content")), "prompts")
        elif kind == "AgentMessage":
            self._said(text_of(item.get("content")))
        elif kind == "Plan":
            self._said(string(item.get("text")))
        elif kind == "HookPrompt":
            self.inject(call, "hook", text_of(item.get("fragments")))
        elif kind == "CommandExecution" and item.get("source") == "user_shell":
            self.inject(call, "command", "!" + describe("shell", item).text)
        elif kind == "CommandExecution":
            self.call(call, "exec_command", {"command": item.get("command")})
            self._finished(call, item, string(item.get("aggregated_output")))
        elif kind == "FileChange":
            self.call(call, "apply_patch", {"paths": list(mapping(item.get("changes")))})
            self._finished(call, item, string(item.get("stdout")) + string(item.get("stderr")))
        elif kind == "McpToolCall":
            self.call(call, f"mcp__{item.get('server')}__{item.get('tool')}", item.get("arguments"))
            self._finished(call, item, text_of(dig(item, "result", "content")))
        elif kind == "WebSearch":
            self.call(call, "web_search", mapping(item.get("action")) or item)

    def _finished(self, call: str, item: Json, output: str) -> None:
        status = item.get("status")
        denied = status == "declined" and self._attended
        failed, exit_code = status in ("failed", "declined"), integer(item.get("exit_code"))
        self.result(call, output, exit_code=exit_code, failed=failed, permission="denied" if denied else None)

    @property
    def _attended(self) -> bool:
        return not self.headless and not self.state.get("unattended")

    def _call_id(self, value: Any) -> str:
        call = string(value)
        return call if len(call) >= _UNIQUE_ID_LENGTH else self._key("call", call)

    def _response_item(self, item: Json) -> None:
        kind, call = item.get("type"), item.get("call_id") or item.get("id")
        if kind == "message":
            self._message(item)
        elif kind == "custom_tool_call" and re.search(
            r"tools\.(?:exec_command|apply_patch)\(", string(item.get("input"))
        ):
            # A script: each command and edit in it is logged as an item of its own.
            self.state["scripts"] = [*self.state.get("scripts", []), call][-_REMEMBERED:]
        elif kind in ("function_call", "custom_tool_call"):
            name = "script" if item.get("name") == "exec" else item.get("name")
            self.call(self._call_id(call), name, item.get("arguments") or item.get("input"))
        elif kind in ("local_shell_call", "web_search_call"):
            call = self._call_id(call or digest(item.get("action")))
            self.call(call, kind.removesuffix("_call"), item.get("action"))
        elif kind in ("function_call_output", "custom_tool_call_output") and call not in self.state.get("scripts", ()):
            self._output(self._call_id(call), item.get("output"))

    def _output(self, call: str, output: Any) -> None:
        text = text_of(output) or string(dig(output, "content"))
        wrapped = mapping(embedded(text)) if text.startswith('{"output"') else {}
        header = text[:400].partition("Output:")[0]
        exit_code = integer(dig(wrapped, "metadata", "exit_code")) if wrapped else exit_code_in(header)
        self.result(
            call,
            string(wrapped.get("output", text)),
            exit_code=exit_code,
            permission="denied" if text.startswith(_REFUSALS) and self._attended else None,
            stage="running" if "Process running" in header else "result",
        )

    def _message(self, item: Json) -> None:
        role, blocks = item.get("role"), texts(item.get("content"))
        kinds = sequence(dig(item, "internal_chat_message_metadata_passthrough", "content_item_kinds"))
        if role == "assistant":
            self._said("\n".join(blocks))
        elif role == "developer" and "hooks.additional_context" in kinds:
            self.inject(self._key("hook", blocks), "hook", "\n".join(blocks))
        elif role == "user":
            for block in blocks:
                if rules := _RULES.match(block):
                    self.rules(self._key("rules", rules[1]), [f"{rules[1]}/AGENTS.md" if rules[1] else "AGENTS.md"])
                elif block.startswith("<environment_context>"):
                    self.project = self.project or inside(block, "cwd")
            if not self._has_prompt_events():
                self._typed(blocks, "items")

    def _has_prompt_events(self) -> bool:
        """The oldest rollouts have prompts only as items. Later ones repeat each as an event, which is surer."""
        if "prompt_events" not in self.state:
            self.state["prompt_events"] = _PROMPT_EVENT.search(read_head(self.path, 4 * MEGABYTE)) is not None
        return bool(self.state["prompt_events"])
