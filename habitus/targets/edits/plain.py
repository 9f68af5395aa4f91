"""Edits to plain text: the block that carries the pack, and files that are wholly ours."""

from __future__ import annotations

import re
from dataclasses import dataclass

from habitus.targets.edits.base import Edit, OccupiedError, Undo, cut_appended, gap_after, newline_of, spellings

BEGIN = "<!-- habitus:begin (rewritten by habitus; change it with `habitus review`) -->"
END = "<!-- habitus:end -->"
_MARKER = re.compile(r"^<!-- habitus:(begin|end)\b[^\n]*\n?", re.MULTILINE)


def block_span(text: str) -> tuple[int, int] | None:
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    if [marker[1] for marker in markers] != ["begin", "end"]:
        raise ValueError("it must have one habitus:begin line and, below that, one habitus:end line")
    return markers[0].start(), markers[1].end()


def without_block(text: str) -> str:
    start, end = block_span(text) or (0, 0)
    return text[:start] + text[end:]


@dataclass(frozen=True)
class PackBlock(Edit):
    """A marked block that holds the pack and is kept fresh. The rest of the file is the person's."""

    header: str = ""
    """Front matter, written if the file is new."""
    file_chars: int | None = None
    """The most that the tool reads of the whole file."""

    def apply(self, text: str, pack: str) -> tuple[str, Undo]:
        block = f"{BEGIN}\n{pack}{END}\n".replace("\n", newline_of(text))
        if span := block_span(text):
            return text[: span[0]] + block + text[span[1] :], {}
        gap = gap_after(text) if text else self.header
        return text + gap + block, {"gap": gap}

    def undo(self, text: str, undo: Undo) -> str:
        span = block_span(text)
        if span is None:
            return text
        if text[: span[0]] in spellings(self.header):
            return without_block(text) if text[span[1] :] else ""
        return cut_appended(text, *span, undo.get("gap", newline_of(text)))

    def is_in(self, text: str) -> bool:
        return block_span(text) is not None

    def room(self, text: str) -> int | None:
        """How many characters are left for the pack."""
        if self.file_chars is None:
            return None
        empty, _ = self.apply(text, "")
        left = self.file_chars - len(empty.encode("utf-16-le", "replace")) // 2
        # Each line of the pack gains a character where lines end in two.
        return max(0, left if newline_of(text) == "\n" else left * 4 // 5)


@dataclass(frozen=True)
class OwnFile(Edit):
    """A whole file. One that somebody else wrote or changed is left alone."""

    content: str
    executable: bool = False

    def apply(self, text: str, pack: str) -> tuple[str, Undo]:
        if text and text not in spellings(self.content):
            raise OccupiedError(f"{self.path} is not ours, or was changed")
        return self.content, {}

    def undo(self, text: str, undo: Undo) -> str:
        return "" if text in spellings(self.content) else text

    def is_in(self, text: str) -> bool:
        return bool(text)
