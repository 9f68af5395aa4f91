"""Telling a person's words from the text that a tool puts around them, or in their place."""

from __future__ import annotations

import re

from habitus.model import Injection

_COMMANDS = {
    "/": re.compile(r"/[A-Za-z][\w:-]*+(?:\s|$)"),
    "!": re.compile(r"! ?[A-Za-z./~]"),
    "$": re.compile(r"\$[a-z][\w:-]*+(?:\s|$)"),
}
_CLAUDE_BLOCKS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "pasted_content")
_CLAUDE_OPENINGS: dict[str, Injection] = {
    "This session is being continued": "summary",
    "Stop hook feedback:": "hook",
    "<user-prompt-submit-hook>": "hook",
    "<session-start-hook>": "hook",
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


def is_command(text: str, marks: str) -> bool:
    """Whether `text` is a command line of a tool whose commands start with one of `marks`."""
    return bool(text) and text[0] in marks and _COMMANDS[text[0]].match(text) is not None


def inside(text: str, tag: str) -> str | None:
    """What lies between the first `<tag ...>` and the last `</tag>`."""
    opening = re.search(rf"<{tag}(?:\s[^<>]*+)?>", text)
    end = text.rfind(f"</{tag}>")
    return text[opening.end() : end] if opening and end >= opening.end() else None


def without_blocks(text: str, *tags: str) -> str:
    """`text` less each whole `<tag>...</tag>`. A tag that is never closed was typed, unless it opens the text."""
    for tag in tags:
        if f"<{tag}" not in text:
            continue
        kept, position = [], 0
        for opening in re.finditer(rf"<{tag}(?:\s[^<>]*+)?>", text):
            if opening.start() < position:
                continue
            closing = text.find(f"</{tag}", opening.end())
            if closing < 0:
                position = position if text[: opening.start()].strip() else len(text)
                break
            kept.append(text[position : opening.start()])
            position = text.find(">", closing) + 1 or len(text)
        text = "".join([*kept, text[position:]])
    return text.strip()


def claude_prompt(text: str) -> tuple[str, Injection | None]:
    """The words in a Claude Code user message; and, if they are not a typed message, what they are."""
    words = without_blocks(text, *_CLAUDE_BLOCKS)
    if words.startswith(("<command-name>", "<command-message>", "<command-args>")):
        return f"{inside(words, 'command-name') or ''} {inside(words, 'command-args') or ''}".strip(), "command"
    if words.startswith("<bash-input>"):
        return f"!{inside(words, 'bash-input') or ''}", "command"
    for opening, injection in _CLAUDE_OPENINGS.items():
        if words.startswith(opening):
            return words, injection
    return (words, None) if words else (text, "other")
