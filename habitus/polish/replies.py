"""Reads a model's reply, which may come in a code fence or with prose around it."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from pydantic import ValidationError

from habitus.errors import HabitusError
from habitus.model import Kind, Record, Scope

LONGEST_REPLY = 1_000_000
"""In characters. A real one has a few thousand."""
MOST_LINES = 200
_OPENING = re.compile(r'\{\s*"(?:memories|drop)"\s*:')
_MOST_TRIES = 20


class Line(Record):
    text: str
    kind: Kind
    scope: Scope
    quotes: tuple[str, ...]


class Refusal(Record):
    text: str
    why: str


class Reply(NamedTuple):
    lines: list[Line]
    drop: list[str]
    malformed: list[Refusal]


def read_reply(text: str, sender: str) -> Reply:
    """The last object of the right shape: a chat may repeat the example, or correct itself."""
    if len(text) > LONGEST_REPLY:
        raise HabitusError(f"The reply of {sender} has over {LONGEST_REPLY:,} characters, so it is no profile.")
    for opening in list(_OPENING.finditer(text))[::-1][:_MOST_TRIES]:
        try:
            found = json.JSONDecoder(strict=False).raw_decode(text, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        if isinstance(items := found.get("memories"), list) and len(items) <= MOST_LINES:
            drop = found.get("drop")
            return _sorted_out(
                items, [each for each in drop if isinstance(each, str)] if isinstance(drop, list) else []
            )
    cause = "is cut short, or is not valid JSON" if _OPENING.search(text) else 'holds no JSON object with "memories"'
    raise HabitusError(f"The reply of {sender} {cause}. Nothing was changed; ask again.")


def _sorted_out(items: list[Any], drop: list[str]) -> Reply:
    reply = Reply([], drop, [])
    for item in items:
        try:
            reply.lines.append(Line.model_validate(item))
        except ValidationError as error:
            problem = error.errors()[0]
            text = item.get("text") if isinstance(item, dict) else item
            why = f"{'.'.join(map(str, problem['loc'])) or 'it'}: {problem['msg']}"
            reply.malformed.append(Refusal(text=str(text)[:300], why=why))
    return reply
