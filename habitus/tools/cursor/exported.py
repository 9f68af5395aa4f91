"""The Markdown file that Cursor's "Export chat" writes. It has no ids, no project, and only the export's time."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

from habitus.sources.parsing.streams import read_text
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import digest

_EXPORTED = r"(?m)^[_*]Exported on (\d{1,4})\D{1,2}(\d\d?)\D{1,2}(\d{1,4})\b([^\n]{0,60}) from Cursor \("
_CLOCK = re.compile(r"(\d\d?)[:.](\d\d)[:.](\d\d)\s*+([AP]M)?\s*+(?:(?:GMT|UTC)([+-]\d\d?)(?::(\d\d))?)?")
_SPEAKER = re.compile(r"^-{3,}+[ \t]*+\n\s*+\*\*(User|Cursor)\*\*[ \t]*+$", re.MULTILINE)


def is_export(head: bytes) -> bool:
    return re.search(_EXPORTED.encode(), head[:2000]) is not None


def read_export(out: Transcript, path: Path) -> None:
    text = read_text(path).replace("\r\n", "\n")
    heading, *pieces = _SPEAKER.split(text)
    turns = [
        (speaker, body.strip().removesuffix("\n---").strip())
        for speaker, body in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    # A later export of the same chat opens the same way.
    out.begin(f"export-{digest(heading.strip().partition(chr(10))[0].strip(), *(body for _, body in turns[:1]))}", None)
    out.guess_time(_time(heading))
    for speaker, body in turns:
        (out.prompt if speaker == "User" else out.reply)(out.content_key(out.session, speaker, body), body)


def _time(heading: str) -> str | None:
    """The date is in the order of the person's locale. With slashes and no leading zero, it is taken as American."""
    if not (found := re.search(_EXPORTED, heading)):
        return None
    first, second, third = map(int, found.groups()[:3])
    american = "/" in found[0][:20] and first <= 12 and not (found[1][0] == "0" or found[2][0] == "0")
    day = (
        (first, second, third)
        if first > 31
        else (third, first, second)
        if american or second > 12
        else (third, second, first)
    )
    clock = _CLOCK.search(found[4])
    try:
        if not clock:
            return datetime(*day, tzinfo=UTC).isoformat()
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "PM") if clock[4] else int(clock[1])
        minutes = int(f"{(clock[5] or '+')[0]}{clock[6] or 0}")
        zone = timezone(timedelta(hours=int(clock[5] or 0), minutes=minutes))
        return datetime(*day, hour, int(clock[2]), int(clock[3]), tzinfo=zone).isoformat()
    except ValueError:
        return None
