"""What each tool accepts from a hook."""

from __future__ import annotations

from typing import Any

from habitus.ui.hook.call import Call

SHOWS_A_LINE = frozenset({"claude-code", "codex", "gemini", "qwen", "copilot"})
"""These show `systemMessage` to the person without sending it to the model."""


def reply(call: Call, context: str = "", notice: str = "") -> dict[str, Any]:
    """With no context and no notice, the answer that lets the tool carry on."""
    if call.tool == "cline":
        return {"cancel": False, "contextModification": context, "errorMessage": ""}
    answer: dict[str, Any] = {"continue": True} if (call.tool, call.event) == ("cursor", "prompt") else {}
    if notice:
        answer["systemMessage"] = notice
    if not context:
        return answer
    if call.tool == "cursor":
        return answer | {"additional_context": context}
    if call.tool == "copilot-cli":
        return answer | {"additionalContext": context}
    name = "SessionStart" if call.event == "start" else "BeforeAgent" if call.tool == "gemini" else "UserPromptSubmit"
    return answer | {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}
