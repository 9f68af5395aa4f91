"""Small text operations that must agree everywhere. Needs only the standard library."""

from __future__ import annotations

import re
import unicodedata

PACK_OPEN = "[habitus pack begins]"
PACK_CLOSE = "[habitus pack ends]"
HANDOFF_OPEN = "[habitus handoff begins]"
HANDOFF_CLOSE = "[habitus handoff ends]"
"""Visible text, not HTML comments, which some tools strip: by these we know our own output in a log."""

POLISH_MARK = "[habitus polish request]"
POLISH_FOLDER = "habitus-polish-"
"""By these we know a request of `polish` in a log, and the folder that it ran in. Nothing is learned from either."""

BLANK = "░"
"""Stands in for each character of a forgotten sentence, so that the spans around it stay where they were."""

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_MARKS = re.compile("[\u0300-\u036f]+")
"""A pattern with these takes milliseconds to compile, so none that a quick command imports is compiled early."""

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def normalize(text: str) -> str:
    """Lower case without diacritics, so that `Đừng` and `dung` compare equal."""
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text)).lower().replace("đ", "d")


def terms(text: str) -> list[str]:
    """The normalized words of `text`; each Chinese character is a word."""
    return re.findall(f"[{CJK}]|[^\\W_{CJK}]+", normalize(text))


def visible(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot drive a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def estimate_tokens(text: str) -> int:
    """Errs on the high side for common tokenizers: Chinese and accented letters cost far more than ASCII."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain * 10 // 36) + -(-(len(text) - plain) * 5 // 4)


def valid_text(text: str) -> str:
    """`text` with no lone surrogate or NUL. SQLite refuses the one, and its text functions stop at the other."""
    text = text.replace("\0", "\ufffd")
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def excerpt(text: str, query: str, chars: int) -> str:
    """The stretch of a long message that has the most of the query's words."""
    if len(text) <= chars:
        return text
    words = set(terms(query))

    def matched(start: int) -> tuple[int, ...]:
        whole = normalize(text[start : start + chars])
        middle = whole[chars // 4 : -chars // 4]
        return tuple(sum(word in part for word in words) for part in (whole, middle))

    start = max(range(0, len(text) - chars // 2, chars // 4), key=matched)
    end = start + chars
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
