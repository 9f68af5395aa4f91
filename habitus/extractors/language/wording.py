"""A sentence's lasting part. Words are only ever taken off its ends, so a negation or a condition stays whole."""

from __future__ import annotations

import re
from functools import cache

from habitus.extractors.language.files import Language, languages_of
from habitus.model import MAX_MEMORY_CHARS

_LOOSE_ENDS = " ,;:，；：、-–—"
_TAIL_CHARS = 30


def lasting_part(sentence: str) -> str:
    """`sentence` without the "ok, so" before it and the "thanks" after it."""
    text = whole = " ".join(sentence.replace("**", "").split())
    languages = languages_of(sentence)
    while found := next((m for each in languages if (m := each.pattern("filler").match(text))), None):
        text = text[found.end() :]
    for language in languages:
        if found := _tail(language).search(text, max(0, len(text) - _TAIL_CHARS)):
            text = text[: found.start()]
    return text.rstrip(_LOOSE_ENDS) or whole


def shortened(text: str) -> str:
    return text if len(text) <= MAX_MEMORY_CHARS else text[: MAX_MEMORY_CHARS - 1].rstrip() + "…"


@cache
def _tail(language: Language) -> re.Pattern[str]:
    return re.compile(f"(?:{language.pattern('tail').pattern})[.!。！ ]*$", re.IGNORECASE)
