"""Text and queries for FTS5, which neither splits Chinese nor takes `đ` for `d`."""

from __future__ import annotations

import re
from itertools import pairwise

from habitus.text.strings import CJK, normalize

_IDEOGRAPH = f"[{CJK}]"
_RUN = f"[{CJK}]+|[^\\W_{CJK}]+"
_MOST_PHRASES = 40
_COMMON = frozenset(
    "a about am an and are as at be by did do does for from how i in is it me my of on or our that the this to "  # noqa: SIM905
    "was we what when where which who why with you cua la toi va 的 了 我".split()
)


def searchable(text: str) -> str:
    """What is indexed for `text`. Deleting from the index needs the same result, so a change needs a migration."""
    return text if text.isascii() else re.sub(_IDEOGRAPH, r" \g<0> ", normalize(text))


def keywords(query: str) -> list[str]:
    """Its telling words, normalized. Chinese is taken two characters at a time."""
    runs = re.findall(_RUN, normalize(query))
    words: list[str] = []
    for run in [run for run in runs if run not in _COMMON] or runs:
        words += ["".join(pair) for pair in pairwise(run)] or [run] if re.match(_IDEOGRAPH, run) else [run]
    return list(dict.fromkeys(words))[:_MOST_PHRASES]


def match_query(query: str, *, every: bool, finished: bool = False) -> str | None:
    """An FTS5 expression for every word of `query`, or for any. Only quoted words reach it, never its operators."""
    words = keywords(query)
    phrases = [f'"{searchable(word)}"' for word in words]
    # The last word may be half typed. To match its start, SQLite reads every entry of each word that starts so.
    if not finished and words and len(words[-1]) > 1 and words[-1].isascii():
        phrases[-1] += "*"
    return (" AND " if every else " OR ").join(phrases) or None
