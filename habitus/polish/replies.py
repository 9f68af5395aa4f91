"""Reads a model's reply, which may come in a code fence or with prose around it."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from pydantic import ValidationError

from habitus.errors import HabitusError
from habitus.ingest.cleaning import plain_text
from habitus.model import Kind, Record, Scope
from habitus.text.strings import normalize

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
    cited: set[str]
    """The ids that any line cites, a malformed one too."""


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
            return _sorted_out(items, _labels(found.get("drop")))
    cause = "is cut short, or is not valid JSON" if _OPENING.search(text) else 'holds no JSON object with "memories"'
    raise HabitusError(f"The reply of {sender} {cause}. Nothing was changed; ask again.")


def _sorted_out(items: list[Any], drop: list[str]) -> Reply:
    reply = Reply([], drop, [], set())
    for given in items:
        item = given
        if isinstance(given, dict):
            item = given | {name: _label(given.get(name)) for name in ("kind", "scope")}
            item["quotes"] = _labels(given.get("quotes"))
            if isinstance(text := given.get("text"), str):
                item["text"] = " ".join(plain_text(text).split())
            reply.cited.update(item["quotes"])
        try:
            reply.lines.append(Line.model_validate(item))
        except ValidationError as error:
            problem = error.errors()[0]
            text = item.get("text") if isinstance(item, dict) else item
            why = f"{'.'.join(map(str, problem['loc'])) or 'it'}: {problem['msg']}"
            reply.malformed.append(Refusal(text=str(text)[:300], why=why))
    return reply


def _label(value: object) -> str:
    """A kind, a scope or an id, whatever its case and padding."""
    return normalize(str(value)).strip(" .")


def _labels(values: object) -> list[str]:
    return [_label(value) for value in values] if isinstance(values, list) else []
