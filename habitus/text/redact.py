"""Removing secrets from text. Hooks import this, so it needs only the standard library and compiles nothing early.

Every event passes through here. So each pattern starts with a literal and runs only if that literal is present, and
every repeat is possessive or bounded, which keeps the time linear.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from habitus.text.secret_patterns import CONTEXT_PATTERNS, TOKEN_PATTERNS

_Secret = tuple[int, int, str]

_ALPHANUMERIC = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_NARROW = bytes(ord("x") if byte in _ALPHANUMERIC + b"_-" else ord(" ") for byte in range(256))
_WIDE = bytes(ord("x") if byte in _ALPHANUMERIC + b"_-.:+/=~" else ord(" ") for byte in range(256))
_SHORTEST_TOKEN = b"x" * 20
_LONGEST_KEY = 16_384
_MARGIN = 400
_KEY_EDGE = r"-----(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
# Lines of base64, however they are joined, numbered or quoted. It reads the same backwards.
_KEY_BODY = r"(?:[\s\S]{0,100}?[A-Za-z0-9+/=]{32,}+)++(?:(?:\s|\\n){1,4}[A-Za-z0-9+/=]++(?! ))?"

# Short words joined as in code, which is what most long runs are.
_NAME_IN_CODE = r"(?:(?:(?:[A-Z][a-z]{2,12}+)++|[a-z]{1,15}+|[A-Z]{0,15}+)(?:[_.:/=-]++|$))++"

_STAND_IN = r"(?i)your[_-]|example|change[_-]?me|x{4}|goes[_-]here|placeholder|dummy"
"""Removed to be safe, but not reported: a handoff raises a flag when a secret was seen."""

_compiled = cache(re.compile)


def redact(text: str) -> tuple[str, tuple[str, ...]]:
    """`text` with each secret replaced by `[redacted:KIND]`, and the kinds of real secret that were removed."""
    kinds: dict[str, None] = {}
    # A mark can change what its neighbours look like, so only a pass that finds nothing is the last.
    for _ in range(4):
        secrets = _secrets(text)
        if not secrets:
            break
        text = _without(text, secrets, 0, len(text), kinds)
    return text, tuple(kinds)


def secrets_in(text: str) -> list[str]:
    """What `redact` would remove."""
    return [text[first:last] for first, last, _ in _secrets(text)]


def redact_clipped(text: str, limit: int) -> tuple[str, tuple[str, ...]]:
    """Like `redact`, but only the start and the end are kept, within `limit` characters."""
    size, half = len(text), limit // 2
    if size <= limit + 2 * _MARGIN:
        head, found = redact(text)
        if len(head) <= limit:
            return head, found
        tail, size = head, len(head)
    else:
        kinds: dict[str, None] = {}
        start = text[: half + _MARGIN]
        head = _without(start, _secrets(start), 0, half, kinds)
        tail = _redacted_end(text, size - half, kinds)
        found = tuple(kinds)
    room = limit - len(_cut_mark(size))
    if room < 2:
        return "…"[:limit], found
    head, tail = head[: room // 2], tail[-(room // 2) :]
    return head + _cut_mark(size - len(head) - len(tail)) + tail, found


def _cut_mark(count: int) -> str:
    return f"\n[… {count} characters cut …]\n"


def _redacted_end(text: str, cut: int, kinds: dict[str, None]) -> str:
    """What follows `cut`, judged with enough of what precedes it to know a secret that began there."""
    floor = max(0, cut - _LONGEST_KEY)
    start = max(floor, text.rfind("\n", floor, max(floor, cut - _MARGIN)))
    if (key := text.rfind("-----BEGIN ", floor, cut)) >= 0:
        start = min(start, key)
    window, cut = text[start:], cut - start
    word = _compiled(r"\S*+").match(window)
    if start and word and word.end() > cut:
        # One unbroken run longer than we look back: it may be the end of a token, so it goes with the cut.
        cut = word.end()
    return _without(window, _secrets(window), cut, len(window), kinds)


def _without(text: str, secrets: list[_Secret], start: int, end: int, kinds: dict[str, None]) -> str:
    """`text[start:end]` with a mark for each secret that reaches into it."""
    pieces = []
    for first, last, kind in secrets:
        if last > start and first < end:
            pieces += [text[start:first], f"[redacted:{kind}]"]
            if not _compiled(_STAND_IN).search(text, first, last):
                kinds[kind] = None
            start = last
    return "".join([*pieces, text[start:end]])


def _secrets(text: str) -> list[_Secret]:
    """In order and apart. Where two overlap they are joined, under the more specific name."""
    found = [*_private_keys(text), *_tokens(text), *_by_context(text)]
    if not found:
        return found
    joined: list[_Secret] = []
    for first, last, kind in sorted(found, key=lambda secret: secret[0]):
        if joined and first < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(last, joined[-1][1]), joined[-1][2])
        else:
            joined.append((first, last, kind))
    return joined


def _private_keys(text: str) -> Iterator[_Secret]:
    """Whole keys, and those that an earlier cut left without their first or last line."""
    if "PRIVATE KEY" not in text:
        return
    edges = list(_compiled(_KEY_EDGE).finditer(text))
    done = 0
    for edge, following in zip(edges, [*edges[1:], None], strict=False):
        if edge.start() < done:
            continue
        if edge[1] == "END":
            if body := _compiled(_KEY_BODY).match(text[max(done, edge.start() - _LONGEST_KEY) : edge.start()][::-1]):
                yield edge.start() - body.end(), edge.end(), "private-key"
            done = edge.end()
            continue
        done, stop = edge.end(), following.start() if following else len(text)
        closed = following and following[1] == "END" and stop - done < _LONGEST_KEY
        if following and closed and _compiled(r"[A-Za-z0-9+/]{16}|\A\s+[A-Za-z0-9+/=]+\s+\Z").search(text[done:stop]):
            done = following.end()
            yield edge.start(), done, "private-key"
        elif body := _compiled(_KEY_BODY).match(text, done, stop):
            done = body.end()
            yield edge.start(), done, "private-key"


@cache
def _any_token() -> re.Pattern[str]:
    shapes = "|".join(f"{shape}()" for shape in TOKEN_PATTERNS.values())
    return re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))(?:{shapes})", re.ASCII)


def _tokens(text: str) -> Iterator[_Secret]:
    """Tokens known by their shape. All hold a long run of letters and digits, so only such runs are examined."""
    one_byte_each = text.encode("ascii", "replace")
    narrow = one_byte_each.translate(_NARROW)
    position = narrow.find(_SHORTEST_TOKEN)
    if position < 0:
        return
    wide = one_byte_each.translate(_WIDE) + b" "
    is_name, any_token = _compiled(_NAME_IN_CODE).fullmatch, _any_token().finditer
    while position >= 0:
        start, end = wide.rfind(b" ", 0, position) + 1, wide.find(b" ", position)
        if not is_name(text, start, end):
            for match in any_token(text, start, end):
                yield match.start(), match.end(), list(TOKEN_PATTERNS)[(match.lastindex or 1) - 1]
        position = narrow.find(_SHORTEST_TOKEN, end)


def _by_context(text: str) -> Iterator[_Secret]:
    """Values known by the words before them."""
    # U+0130 is the one letter whose lower case is longer, which would shift every position after it.
    lowered = text.replace("\u0130", "i").lower().replace("\xa0", " ").replace("\u3000", " ")
    for literal, patterns in CONTEXT_PATTERNS.items():
        if literal not in lowered:
            continue
        for pattern in patterns:
            for match in _compiled(pattern.expression).finditer(lowered, lowered.find(literal)):
                if span := pattern.locate(text, match):
                    yield *span, pattern.kind
