"""The marked block that `habitus share` keeps in a repository's rule file. Its lines may be anyone's on the team."""

from __future__ import annotations

import re

BEGIN = "<!-- habitus-team:begin (written by `habitus share`) -->"
END = "<!-- habitus-team:end -->"
_MARKER = r"(?m)^[ \t]*<!-- habitus-team:(begin|end)\b[^\n]*\n?"


def team_block_span(text: str) -> tuple[int, int] | None:
    """Where the block lies, with its markers. Raises ValueError if they do not make one block."""
    markers = list(re.finditer(_MARKER, text))
    if markers and [marker[1] for marker in markers] != ["begin", "end"]:
        raise ValueError("it must have one habitus-team:begin line and, below that, one habitus-team:end line")
    return (markers[0].start(), markers[1].end()) if markers else None


def team_lines(text: str) -> list[str]:
    """The block's list items, without their dashes."""
    start, end = team_block_span(text) or (0, 0)
    return [line.strip()[2:].strip() for line in text[start:end].splitlines() if line.lstrip().startswith(("- ", "* "))]


def without_team_block(text: str) -> str:
    """A block whose end is missing runs to the end of the text."""
    if "habitus-team:begin" not in text:
        return text
    return re.sub(r"(?s)<!-- habitus-team:begin\b.*?(?:<!-- habitus-team:end -->|\Z)", "", text)
