"""The before-tool calls of the hooks file that VS Code and Copilot CLI share."""

from __future__ import annotations

from habitus.targets.before_tool import Protocol, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CliProtocol(Protocol):
    def for_call(self, fields: dict[str, Any]) -> Protocol:
        # VS Code's local agent speaks as Claude Code does.
        return Protocol() if "tool_name" in fields else self

    def tool_call(self, fields: dict[str, Any]) -> tuple[str, Any]:
        return text_in(fields, "toolName"), fields.get("toolArgs")

    def stop(self, answer: str, reason: str) -> dict[str, Any]:
        return {"permissionDecision": answer, "permissionDecisionReason": reason}


PROTOCOL = CliProtocol()
