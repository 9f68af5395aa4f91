"""Tells a person's words from what Claude Code puts in a user message."""

from __future__ import annotations

from habitus.model import Injection
from habitus.sources.parsing.wrappers import inside, without_blocks

_BLOCKS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "pasted_content", "uploaded_files")
_OPENINGS: dict[str, Injection] = {
    "This session is being continued": "summary",
    "Stop hook feedback:": "hook",
    "<user-prompt-submit-hook>": "hook",
    "<session-start-hook>": "hook",
    "<ci-monitor-event>": "hook",
    "Unknown skill: ": "other",
    "<task-notification>": "subagent",
    "<teammate-message": "subagent",
    "<local-command-": "other",
    "<bash-stdout>": "other",
    "<bash-stderr>": "other",
    "[Request interrupted": "other",
    "Implement the following plan:": "other",
    "Base directory for this skill:": "other",
    "Caveat: The messages below were generated": "other",
}


def claude_prompt(text: str) -> tuple[str, Injection | None]:
    """The words in a Claude Code user message; and, if they are not a typed message, what they are."""
    words = without_blocks(text, *_BLOCKS)
    if words.startswith(("<command-name>", "<command-message>", "<command-args>")):
        return f"{inside(words, 'command-name') or ''} {inside(words, 'command-args') or ''}".strip(), "command"
    if words.startswith("<bash-input>"):
        return f"!{inside(words, 'bash-input') or ''}", "command"
    for opening, injection in _OPENINGS.items():
        if words.startswith(opening):
            return words, injection
    return (words, None) if words else (text, "other")
