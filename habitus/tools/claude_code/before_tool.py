"""Claude Code's before-tool calls. Cursor and VS Code run the same hooks, and have a guard of their own, or none."""

from __future__ import annotations

import os

from habitus.targets.before_tool import Protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_EDITOR_FIELDS = {"cursor_version", "workspace_roots", "sessionId", "hookEventName"}


class ClaudeCodeProtocol(Protocol):
    def claims(self, fields: dict[str, Any]) -> bool:
        stamped = "timestamp" in fields and "CLAUDE_PROJECT_DIR" not in os.environ
        return not (stamped or _EDITOR_FIELDS & fields.keys())

    def stop(self, answer: str, reason: str) -> dict[str, Any]:
        reply = super().stop(answer, reason)
        if answer == "ask":
            # Only the person is shown the reason for a question.
            reply["hookSpecificOutput"]["additionalContext"] = reason
        return reply

    def opened_folder(self, fields: dict[str, Any]) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR", "")


PROTOCOL = ClaudeCodeProtocol()
