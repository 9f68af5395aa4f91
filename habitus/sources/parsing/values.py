"""Tolerant readings of the values in other programs' records: a field of the wrong type counts as absent."""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

import orjson

from habitus.sources.parsing.limits import check_values
from habitus.system.files import decode

Json = dict[str, Any]

_TEXT_BLOCKS = (None, "text", "Text", "input_text", "output_text")
_UNDECODED = re.compile("[\udc80-\udcff]")
_YEARS = range(1971, 9000)


def text_in(data: bytes) -> str:
    """Decode a part of a log. A byte that is not UTF-8 stays marked, so that `is_garbled` can refuse its message."""
    return decode(data, "surrogateescape")


def is_garbled(text: str) -> bool:
    return not text.isascii() and _UNDECODED.search(text) is not None


def parse_json(data: bytes | str) -> Any:
    """Raises ValueError if it is not JSON, or is past a limit."""
    check_values(data)
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # The quick parser refuses what real logs hold: half an emoji, a stray byte, a byte-order mark.
        text = data if isinstance(data, str) else text_in(data)
    try:
        return json.loads(text.lstrip("\ufeff\0"), strict=False)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def embedded(value: Any) -> Any:
    """A value that may have been stored as JSON text. What does not parse is returned as it is."""
    if not isinstance(value, str | bytes):
        return value
    try:
        return parse_json(value)
    except ValueError:
        return value


def dig(value: Any, *names: str) -> Any:
    for name in names:
        if not isinstance(value, dict):
            return None
        value = value.get(name)
    return value


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Json]:
    return [item for item in sequence(value) if isinstance(item, dict)]


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def integer(value: Any) -> int | None:
    return int(value) if type(value) in (int, float) and abs(value) < 2**53 else None


def total(record: Any, *names: str) -> int | None:
    """The sum of some token counts, or None if they say nothing."""
    counts = mapping(record)
    return sum(integer(counts.get(name)) or 0 for name in names) or None


def texts(content: Any) -> list[str]:
    """The text parts of a message's content, which is a string, one part or a list of parts."""
    found = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            found.append(part)
        elif isinstance(part, dict) and part.get("type") in _TEXT_BLOCKS and not part.get("thought"):
            found.append(string(part.get("text")))
    return [text for text in found if text]


def text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(texts(content))


def moment(value: Any) -> datetime | None:
    """ISO 8601, RFC 2822, or seconds to nanoseconds since 1970. A time with no zone is this machine's."""
    try:
        if isinstance(value, str):
            value = value.strip()
            found = _since_1970(float(value)) if value.replace(".", "", 1).isdigit() else _spelled(value)
        elif type(value) in (int, float):
            found = _since_1970(value)
        else:
            return None
    except (ValueError, OverflowError, OSError):
        return None
    return found if found.year in _YEARS else None


def _since_1970(count: float) -> datetime:
    for _ in range(3):
        if count > 1e11:
            count /= 1000
    return datetime.fromtimestamp(count, UTC)


def _spelled(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except ValueError:
        if re.match(r"\d{4}[-/]", text):
            return datetime.fromisoformat(text.upper().replace("/", "-").replace(" UTC", "Z")).astimezone(UTC)
    from email.utils import parsedate_to_datetime

    if re.search(r"(?i)\d ?[ap]m\b", text):
        raise ValueError("the mail format has no twelve-hour clock")
    return parsedate_to_datetime(text[:80]).astimezone(UTC)


def digest(*parts: object) -> str:
    """A key made from text that does not hold it, and is the same however the text's accents and lines are encoded."""
    text = unicodedata.normalize("NFC", "\x1f".join(map(str, parts))).replace("\r\n", "\n")
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def local_path(value: Any) -> str | None:
    """The path in a plain path, a `file://` URI or an editor's remote URI."""
    text = string(value)
    uri = re.match(r"([a-z][a-z+-]+)://([^/]*)(/.*)", text)
    if not uri:
        return text or None
    path = unquote(uri[3])
    if re.match(r"/[A-Za-z]:", path):
        return path[1].upper() + path[2:].replace("/", "\\")
    return f"//{uri[2]}{path}" if uri[1] == "file" and uri[2] not in ("", "localhost") else path
