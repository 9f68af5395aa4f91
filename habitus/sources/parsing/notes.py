"""Cuts the notes that a model keeps about a person into single memories."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

_HEADING = re.compile(r"#{1,6}\s.*|([*_]{1,2})[^*_]++\1:?|[-=]{3,}")
_MARK = re.compile(r"^(?:(?:[-*+]|\d{1,4}\.)\s++)?(?:\[(?:\d{4}-\d\d-\d\d|stated|inferred)\]\.?\s*+)?")
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{2}[.!?])\s++(?=[^\W\d_a-z])|(?<=[。！？])")


def single_notes(text: str) -> Iterator[str]:
    """Each sentence of Markdown prose or of a numbered list, without headings, front matter, numbers and dates."""
    for line in map(str.strip, re.sub(r"(?s)\A---\n.*?\n---\n", "", unicodedata.normalize("NFC", text)).splitlines()):
        if not _HEADING.fullmatch(line):
            yield from filter(None, map(str.strip, _SENTENCE_END.split(_MARK.sub("", line).replace("**", ""))))
