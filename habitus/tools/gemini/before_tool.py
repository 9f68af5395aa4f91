"""Gemini CLI's before-tool calls."""

from __future__ import annotations

from habitus.targets.before_tool import Protocol, joined_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class GeminiProtocol(Protocol):
    can_ask = False  # A headless run waits for ever for the answer, and a call does not say whether it is one.

    def stop(self, answer: str, reason: str) -> dict[str, Any]:
        return {"decision": answer, "reason": reason}

    def spoken(self, record: dict[str, Any]) -> tuple[str, str]:
        speaker = {"user": "user", "gemini": "assistant"}[record["type"]]
        return speaker, joined_text(record.get("displayContent") or record["content"])


PROTOCOL = GeminiProtocol()
