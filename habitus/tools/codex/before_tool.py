"""Codex's before-tool calls, which have Claude Code's shape."""

from __future__ import annotations

from habitus.targets.before_tool import Protocol, joined_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_SPEAKERS = {"UserMessage": "user", "user_message": "user", "AgentMessage": "assistant", "agent_message": "assistant"}


class CodexProtocol(Protocol):
    can_ask = False  # It takes `ask` for an error, and runs the call.

    def spoken(self, record: dict[str, Any]) -> tuple[str, str]:
        item = record["payload"].get("item") or record["payload"]
        return _SPEAKERS[item["type"]], joined_text(item.get("content") or item["message"])


PROTOCOL = CodexProtocol()
