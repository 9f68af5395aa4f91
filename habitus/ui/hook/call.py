"""One call of the hook, in the same shape whichever tool made it."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple

from habitus.system.paths import Paths


class Call(NamedTuple):
    paths: Paths
    tool: str
    event: str
    """`start`, `prompt`, `compact` (before a compaction) or `reply`."""
    session: str | None
    cwd: str | None
    transcript: str | None
    source: str | None
    """Why a conversation starts: `resume`, `clear` and `compact` matter. Set for a tool that does not say so itself."""
    prompt: str | None
    foreign: bool
    """Another editor is running this tool's hooks. It has its own connection, or none."""

    @property
    def after_compaction(self) -> bool:
        return self.source == "compact"

    @classmethod
    def parse(cls, paths: Paths, tool: str, event: str, stdin: bytes) -> Call:
        """Every field is optional, and may be of any type."""
        try:
            fields = json.loads(stdin.decode(errors="replace").lstrip("\ufeff"))
        except (ValueError, RecursionError):
            fields = None
        fields = fields if isinstance(fields, dict) else {}
        if tool == "copilot" and not {"hook_event_name", "hookEventName"} & fields.keys():
            tool = "copilot-cli"  # The two load the same hooks file, and only VS Code names the event.
        cwd = _text(fields, "cwd", "workspace_roots", "workspaceRoots")
        if cwd and os.name == "nt" and cwd[:1] == "/" and cwd[2:3] == ":":
            cwd = cwd[1:]
        return cls(
            paths,
            tool,
            event,
            session=_text(fields, "conversation_id", "session_id", "sessionId", "taskId", "trajectory_id"),
            # Cursor runs its hooks in its own folder; the others in the project.
            cwd=cwd or (None if tool == "cursor" else os.getcwd()),
            transcript=_text(fields, "transcript_path", "transcriptPath"),
            source=_text(fields, "source"),
            prompt=_text(fields, "prompt"),
            foreign=tool == "claude-code" and _from_an_editor(fields),
        )


def hook_settings(paths: Paths) -> dict[str, Any]:
    """The counts and exclusions, as they were when the packs were last written."""
    settings: dict[str, Any] = json.loads(paths.hook_settings.read_bytes())
    return settings


def _text(fields: dict[str, Any], *names: str) -> str | None:
    for value in map(fields.get, names):
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, str) and first:
            return first
    return None


def _from_an_editor(fields: dict[str, Any]) -> bool:
    if {"cursor_version", "workspace_roots", "sessionId", "hookEventName"} & fields.keys():
        return True
    return "timestamp" in fields and "CLAUDE_PROJECT_DIR" not in os.environ
