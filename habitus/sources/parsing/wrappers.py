"""Telling a person's words from the text that a tool puts around them, or in their place."""

from __future__ import annotations

import re

_COMMANDS = {
    "/": re.compile(r"/[A-Za-z][\w:-]*+(?:\s|$)"),
    "!": re.compile(r"! ?[A-Za-z./~]"),
    "$": re.compile(r"\$[a-z][\w:-]*+(?:\s|$)"),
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
