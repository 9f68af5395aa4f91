"""Antigravity, both the editor and the CLI: a JSON Lines file of steps for each conversation."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.editors import parent_folder
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import all_records
from habitus.sources.parsing.streams import (
    head_records,
    modified,
    neighbour_text,
)
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import (
    Json,
    digest,
    embedded,
    local_path,
    mapping,
    objects,
    string,
)
from habitus.sources.parsing.wrappers import inside, without_blocks
from habitus.text.strings import normalize

EDITIONS = ("antigravity", "antigravity-ide", "antigravity-cli")
_LOGS = "*/.system_generated/logs"
_SHORT, _FULL = "transcript.jsonl", "transcript_full.jsonl"
_ADDED = ("ADDITIONAL_METADATA", "USER_SETTINGS_CHANGE")
_CHILD = re.compile(r'conversationId\\*"\s*+:\s*+\\*"([\w-]++)')
_OPEN_FILE = re.compile(r"^Active Document: ((?:/|[A-Za-z]:)[^\n]+?) \(LANGUAGE_", re.MULTILINE)
_EXIT = re.compile(r"[Ee]xit code:? (-?\d{1,10})\b")


class Antigravity(Source):
    name = "antigravity"
    title = "Antigravity"

    def __init__(self) -> None:
        self._parents: tuple[Places | None, dict[Path, dict[str, str]]] = (None, {})

    def roots(self, places: Places) -> list[Path]:
        return [places.home / ".gemini" / edition / "brain" for edition in EDITIONS]

    def find(self, root: Path) -> Iterable[Path]:
        found = files_under(root, f"{_LOGS}/{_FULL}", f"{_LOGS}/{_SHORT}")
        # The short one cuts long texts.
        return [path for path in found if path.name != _SHORT or path == root or not path.with_name(_FULL).exists()]

    def recognises(self, path: Path, head: bytes) -> bool:
        return any(
            each.get("source") in ("USER_EXPLICIT", "MODEL") and "created_at" in each for each in head_records(head)
        )

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out = Transcript(self.name, modified(path))
        steps = list(all_records(path, out))
        own = next((folder.parent for folder in path.parents if folder.name == ".system_generated"), None)
        parent = self._parent_of(own, path, places) if own else None
        project = _conversations_project(own.with_name(parent), None) if own and parent else None
        project = project or (_conversations_project(own, steps) if own else _project(steps))
        out.begin(parent or (own.name if own else digest(steps[:1])), project)
        out.subagent, calls = parent is not None, list[str]()
        for step in steps:
            out.attempt(_step, out, step, calls)
        yield out.whole(cursor)

    def _parent_of(self, conversation: Path, path: Path, places: Places) -> str | None:
        """A sub-agent's prompt is logged as if typed, and only its parent's log tells. Each pass searches them once."""
        if self._parents[0] is not places:
            self._parents = (places, {})
        brain, known = conversation.parent, self._parents[1]
        if brain not in known:
            logs = [log for log in self.find(brain) if os.path.isfile(log)]
            known[brain] = {child: log.parents[2].name for log in logs for child in _children(log, self.stamp(log))}
        known[brain] |= dict.fromkeys(_children(path, self.stamp(path)), conversation.name)
        return known[brain].get(conversation.name)


@lru_cache(maxsize=4096)
def _children(log: Path, _stamp: str) -> tuple[str, ...]:
    invoking = (line for line in neighbour_text(log).split("\n") if '"INVOKE_SUBAGENT"' in line)
    return tuple(child for line in invoking for child in _CHILD.findall(line))


def _typed(step: Json) -> str:
    content = string(step.get("content"))
    return without_blocks(inside(content, "USER_REQUEST") or ("" if "<USER_REQUEST>" in content else content), *_ADDED)


def _lines(path: Path) -> list[Json]:
    return objects(list(map(embedded, neighbour_text(path).split("\n"))))


def _conversations_project(conversation: Path, steps: list[Json] | None) -> str | None:
    """From the CLI's list of prompts, which does not always name the conversation, else from its steps."""
    steps = steps or _lines(conversation / ".system_generated/logs" / _SHORT)
    listed = _lines(conversation.parent.with_name("history.jsonl"))
    first = next((_typed(step) for step in steps if step.get("source") == "USER_EXPLICIT"), None)
    named = [line for line in listed if line.get("conversationId") == conversation.name]
    alike = [line for line in listed if not line.get("conversationId") and string(line.get("display")).strip() == first]
    folders = {local_path(line.get("workspace")) for line in named or alike}
    return folders.pop() if len(folders) == 1 else _project(steps)


def _project(steps: list[Json]) -> str | None:
    """The folder of the first command, else that of the file that was open."""
    calls = (call for step in steps for call in objects(step.get("tool_calls")))
    if folder := next(filter(None, (local_path(_arguments(call).get("Cwd")) for call in calls)), None):
        return folder
    added = (
        inside(string(step.get("content")), _ADDED[0]) or "" for step in steps if step.get("source") == "USER_EXPLICIT"
    )
    opened = next(filter(None, map(_OPEN_FILE.search, added)), None)
    return parent_folder(opened[1]) if opened else None


def _arguments(call: Json) -> Json:
    """Some versions write each value as JSON text."""
    return {
        name: embedded(value) if string(value).startswith('"') else value
        for name, value in mapping(call.get("args")).items()
    }


def _step(out: Transcript, step: Json, calls: list[str]) -> None:
    """`calls` are those that still lack a result. Results carry no id, and come in order."""
    kind, source, text = step.get("type"), step.get("source"), string(step.get("content"))
    out.set_time(step.get("created_at"))
    # The two files of a conversation give a step the same key.
    key = out.content_key(step.get("created_at"), step.get("step_index"), source, normalize(text[:400])[:80])
    if source == "USER_EXPLICIT" and kind in (None, "USER_INPUT"):
        out.prompt(key, _typed(step))
    elif kind == "CHECKPOINT":
        out.inject(f"compaction:{key}", "compaction", "")
        out.prompt(key, text, "summary")
    elif source == "MODEL" and kind in (None, "PLANNER_RESPONSE"):
        out.reply(key, text)
        calls.clear()
        for number, call in enumerate(objects(step.get("tool_calls"))):
            calls.append(f"{key}:{number}")
            out.call(calls[-1], call.get("name"), _arguments(call))
    elif source == "MODEL" and calls:
        code = _EXIT.search(text[:400]) if kind == "RUN_COMMAND" else None
        out.result(calls.pop(0), text, exit_code=int(code[1]) if code else None, failed=step.get("status") == "ERROR")
