"""Text and queries for FTS5, which neither splits Chinese nor folds `đ`."""

from __future__ import annotations

import re
from itertools import pairwise

from habitus.text import CJK, fold

_IDEOGRAPH = re.compile(f"[{CJK}]")
_RUN = re.compile(f"[{CJK}]+|[^\\W_{CJK}]+")
_MOST_PHRASES = 40
_COMMON = frozenset(
    "a about am an and are as at be by did do does for from how i in is it me my of on or our that the this to "  # noqa: SIM905
    "was we what when where which who why with you cua la toi va 的 了 我".split()
)


def searchable(text: str) -> str:
    """What is indexed for `text`. Deleting from the index needs the same result, so a change needs a migration."""
    return text if text.isascii() else _IDEOGRAPH.sub(r" \g<0> ", fold(text))


def match_query(query: str, *, every: bool) -> str | None:
    """An FTS5 expression for every word of `query`, or for any. Only quoted words reach it, never its operators."""
    words = _RUN.findall(fold(query))
    phrases: list[str] = []
    for word in [word for word in words if word not in _COMMON] or words:
        if _IDEOGRAPH.match(word):
            phrases += [f'"{a} {b}"' for a, b in pairwise(word)] or [f'"{word}"']
        else:
            # The last word may be half typed.
            phrases.append(f'"{word}"*' if word == words[-1] and len(word) > 1 else f'"{word}"')
    return (" AND " if every else " OR ").join(phrases[:_MOST_PHRASES]) or None
