"""Cursor's before-tool calls: `beforeShellExecution` for commands, and `preToolUse` for files."""

from __future__ import annotations

from habitus.targets.before_tool import Protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CursorProtocol(Protocol):
    can_ask = False
    silence = "{}"  # It denies a call whose hook prints no JSON.

    def for_call(self, fields: dict[str, Any]) -> Protocol:
        return self if "tool_name" in fields else ShellProtocol()

    def stop(self, answer: str, reason: str) -> dict[str, Any]:
        return {"permission": answer, "user_message": reason, "agent_message": reason}


class ShellProtocol(CursorProtocol):
    can_ask = True

    def tool_call(self, fields: dict[str, Any]) -> tuple[str, Any]:
        return "shell", fields


PROTOCOL = CursorProtocol()
