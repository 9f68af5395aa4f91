"""Making an event fit to keep: valid text, no secrets, a bounded size, and the store's own key."""

from __future__ import annotations

import unicodedata
from datetime import datetime, timedelta
from functools import lru_cache

from habitus.config import Settings
from habitus.model import Event, Role
from habitus.store.db.identifiers import message_key
from habitus.store.tables.redated import horizon
from habitus.system.clock import moment, now
from habitus.system.projects import project_root
from habitus.text.redact import redact, redact_clipped
from habitus.text.strings import HANDOFF_CLOSE, HANDOFF_OPEN, PACK_CLOSE, PACK_OPEN, POLISH_MARK
from habitus.text.strings import valid_text as valid_text
from habitus.text.team_block import without_team_block

KEPT_CHARS: dict[Role, int] = {"human": 100_000, "assistant": 12_000, "tool_call": 4_000, "injected": 2_000}
"""A longer text keeps its start and its end."""

_MOST_PATHS = 200
_OUR_BLOCKS = ((PACK_OPEN, PACK_CLOSE, "[a habitus pack]"), (HANDOFF_OPEN, HANDOFF_CLOSE, "[a habitus handoff]"))


class Cleaner:
    def __init__(self, settings: Settings, *, whole_replies: bool = False) -> None:
        """`whole_replies` is for a conversation whose only record is the journal."""
        self._limits = KEPT_CHARS | {"tool_result": settings.journal.tool_output_chars}
        if whole_replies:
            self._limits = dict.fromkeys(self._limits, KEPT_CHARS["human"])
        self._started, self._redated = now(), 0
        self._root = lru_cache(maxsize=1024)(lambda folder: project_root(valid_text(folder)))
        self._path = lru_cache(maxsize=1024)(lambda path: redact(valid_text(path))[0])

    def __call__(self, event: Event, written: datetime | None = None) -> Event:
        """`written` is when its log was last changed."""
        if POLISH_MARK in event.text:
            # It is made of the person's own sentences, which would count as said again, and outlast a `forget`.
            role, injection = ("injected", "other") if event.role == "human" else (event.role, event.injection)
            event = event.model_copy(update={"text": "[a polish request]", "role": role, "injection": injection})
        text = without_team_block(event.text) if event.role == "human" else _without_our_blocks(event.text)
        # A handoff quotes a summary, and a sub-agent's report, as it does a reply.
        as_reply = event.role == "injected" and (event.injection == "summary" or event.name == "delegation")
        text, kinds = redact_clipped(plain_text(text), self._limits["assistant" if as_reply else event.role])
        changes: dict[str, object] = {
            "key": message_key(event.tool, event.key),
            "text": text,
            "session": valid_text(event.session),
            "project": self._root(event.project) if event.project else None,
        }
        if event.at > self._started and event.at > (limit := moment(horizon())):
            # A clock was ahead. Left so, this would outrank all that is said until that day comes.
            self._redated += 1
            start = written if written and written <= limit else now()
            changes |= {"at": start + timedelta(microseconds=self._redated), "time_guessed": True}
        for name in ("call", "name", "model"):
            if (value := getattr(event, name)) and not value.isascii():
                changes[name] = valid_text(value)
        if event.paths:
            changes["paths"] = tuple(self._path(path[:1000]) for path in event.paths[:_MOST_PATHS])
        if kinds:
            changes["redactions"] = tuple(dict.fromkeys((*event.redactions, *kinds)))
        return event.model_copy(update=changes)


def plain_text(text: str) -> str:
    """Composed, so that Vietnamese typed on a Mac matches the rules."""
    text = valid_text(text)
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _without_our_blocks(text: str) -> str:
    """A copy of a pack in a log would keep a sentence that is later forgotten."""
    for start, end, note in _OUR_BLOCKS:
        if start in text:
            before, *blocks = text.split(start)
            text = before + "".join(
                note + block.partition(end)[2] if end in block else start + block for block in blocks
            )
    return text
