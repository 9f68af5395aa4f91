"""Reads and writes JSON with the C half of the `json` module alone. Importing all of it doubles Python's start."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    """The first value in `text`, or None if there is none or it is malformed."""
    options: Any = _Options
    try:
        return _json.make_scanner(options)(text.lstrip("\ufeff \t\r\n"), 0)[0]
    # The scanner raises `json`'s own error only if that is imported, and else a SystemError.
    except (StopIteration, ValueError, SystemError, RecursionError):
        return None


def dumps(value: object) -> str:
    """For strings, and for lists and objects of them."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return _json.encode_basestring_ascii(str(value))
