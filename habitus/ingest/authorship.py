"""Finds the parts of a typed message that the person did not write, where the log does not mark them.

A plug-in puts a fixed preamble before each prompt, a button sends the model's own plan back, and a scheduler repeats
one prompt. No list of such texts would stay complete, so each is known by its shape and by what the journal holds.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from datetime import timedelta

import orjson

from habitus.model import Event
from habitus.sources.parsing.values import digest
from habitus.store.db.identifiers import message_key
from habitus.store.store import Store

_PREAMBLES = "preambles"
_CONVERSATIONS = 3
"""An opening is fixed once this many conversations have it."""
_OPENING_CHARS = 60
_PLAN_LINES = 2
_PLAN_AGE = timedelta(days=1)

_LABELLED = re.compile(
    r"(?:\[[\w ]{0,30}mode\]|\[[a-z]++(?:-[a-z]++)++\])[ \t]*+\n(?s:.*?)\n---++\n\s*+", re.IGNORECASE
)
_SCHEDULED = re.compile(
    r"\W{0,3}(?:automation|cron(?: job)?|scheduled (?:task|run|job))\b[^\n]{0,20}:[^\n]*+\n(?:[\w ]{2,30}:[^\n]*+\n)+",
    re.IGNORECASE,
)
_MARKED = re.compile(r"\A\s*+[\[<]|\n[-=]{3,}+\s*+\Z")
_FIRST_PERSON = re.compile(r"\bI\b|\b(?i:my|me|tôi|mình)\b|我")
_LIST_MARK = re.compile(r"^[\s#>*+\-\d.)]++|[*`]")


def part_keys(key: str) -> tuple[str, str]:
    """The keys of a message that was split: that of the program's part, and that of the person's."""
    return message_key("program's part", key), message_key("person's part", key)


class Authorship:
    """Splits such messages in the journal. Call it in the transaction that adds them, so that none is learned from."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._journal = store.journal

    def unsplit(self, events: list[Event]) -> list[Event]:
        """Without those that the journal already holds in parts."""
        keys = {part_keys(event.key)[0]: event.key for event in events if event.role == "human"}
        split = {keys[key] for key in self._journal.known(keys)} if keys else set()
        return [event for event in events if event.key not in split]

    def review(self, added: Iterable[Event]) -> Iterator[Event]:
        """Give each new event as the journal now holds it."""
        for event in added:
            # An event may have been split already, along with a later one.
            if event.role != "human" or "\n" not in event.text:
                yield event
            elif self._journal.known([event.key]):
                yield from self._review(event)

    def _review(self, event: Event) -> list[Event]:
        text, end = event.text, 0
        while labelled := _LABELLED.match(text, end):
            end = labelled.end()
        if end:
            return self._split(event, text[:end], text[end:])
        if _SCHEDULED.match(text):
            return self._as_scripted(event)
        if start := self._start_of_plan(event):
            return self._split(event, text[start:], text[:start], "plan")
        return self._review_opening(event)

    def _start_of_plan(self, event: Event) -> int | None:
        """Where the model's earlier words begin, if the message is a line or two and then nothing but those."""
        lines = [line for line in event.text.splitlines(keepends=True) if line.strip()]
        if len(lines) <= _PLAN_LINES:
            return None
        replies = self._journal.replies_before(event, event.at - _PLAN_AGE)
        sieve = max(re.findall(r"\w[\w ]*\w", _LIST_MARK.sub("*", lines[-1])), key=len, default="")
        for reply in (reply for reply in replies if sieve in reply):
            written = set(map(_bare, reply.splitlines()))
            first = next((number for number in (1, 2) if _bare(lines[number]) in written), None)
            if first and _bare(lines[0]) not in written and len(plan := lines[first:]) >= _PLAN_LINES:
                copied = [line for line in plan if _bare(line) in written]
                # The journal keeps only the start and the end of a long reply.
                whole = len(copied) == len(plan) or (len(reply) > 10_000 and plan[-1] in copied)
                if whole and sum(map(len, copied)) >= _OPENING_CHARS:
                    return event.text.index(lines[first], len(lines[0]))
        return None

    def _review_opening(self, event: Event) -> list[Event]:
        if not (lead := _lead(event.text)):
            return [event]
        known: dict[str, list[list[int | str]]] = orjson.loads(self._store.db.meta(_PREAMBLES) or "{}")
        for length, fingerprint in known.get(digest(lead), ()):
            if digest(event.text[: int(length)]) == fingerprint:
                return self._split(event, event.text[: int(length)], event.text[int(length) :])
        alike = self._journal.typed_starting(lead.rstrip())
        if len({each.session for each in alike}) < _CONVERSATIONS:
            return [event]
        days, texts = len({each.at.date() for each in alike}), {each.text for each in alike}
        shared = os.path.commonprefix(list(texts))  # noqa: RUF071
        opening = shared if len(texts) == 1 else shared[: shared.rfind("\n") + 1]
        if _FIRST_PERSON.search(opening):
            return [event]
        if len(texts) == 1 and days >= _CONVERSATIONS:
            return [part for each in alike for part in self._as_scripted(each) if each.key == event.key] or [event]
        # A person who tries one task again, in other words at the end, does so on one day.
        if (
            len(texts) < _CONVERSATIONS
            or len(opening) < len(lead.rstrip())
            or not (days > 1 or _MARKED.search(opening))
        ):
            return [event]
        known.setdefault(digest(lead), []).append([len(opening), digest(opening)])
        self._store.db.set_meta(_PREAMBLES, orjson.dumps(known).decode())
        parts = {each.key: self._split(each, opening, each.text[len(opening) :]) for each in alike}
        return parts.get(event.key) or self._split(event, opening, event.text[len(opening) :])

    def _split(self, event: Event, written: str, typed: str, name: str = "preamble") -> list[Event]:
        theirs, own = part_keys(event.key)
        parts = [
            event.model_copy(
                update={"key": theirs, "text": written.strip(), "role": "injected", "injection": "other", "name": name}
            )
        ]
        if typed.strip():
            parts.insert(
                len(parts) if name == "preamble" else 0, event.model_copy(update={"key": own, "text": typed.strip()})
            )
        return self._replace(event, parts)

    def _as_scripted(self, event: Event) -> list[Event]:
        return [event] if event.headless else self._replace(event, [event.model_copy(update={"headless": True})])

    def _replace(self, event: Event, parts: list[Event]) -> list[Event]:
        """Put `parts` in the event's place, unless the person has ruled on something in it."""
        if self._store.verdicts.about([event.key]):
            return [event]
        is_copy = self._journal.recorders(event.session).get(event.tool, False)
        self._store.withdraw([event.key])
        return self._journal.add(parts, is_copy=is_copy)


def _lead(text: str) -> str:
    """The first lines of a message, as few as could tell a fixed opening. Empty if they are too few, or personal."""
    lead, count = "", 0
    for line in text.splitlines(keepends=True):
        lead, count = lead + line, count + bool(line.strip())
        if count >= 2 and len(lead) >= _OPENING_CHARS:
            return "" if _FIRST_PERSON.search(lead) else lead
    return ""


def _bare(line: str) -> str:
    return _LIST_MARK.sub("", line).strip()
