"""Lets a conversation count once, though several logs hold it."""

from __future__ import annotations

from collections import Counter
from datetime import timedelta
from itertools import pairwise

from habitus.model import Event
from habitus.sources.base import Source
from habitus.sources.registry import all_sources
from habitus.store.store import Store
from habitus.store.tables.journal import Selection

COPY = "a copy of a conversation read from its own tool"
_LISTED_WITHIN = timedelta(minutes=10)
_TOO_QUICK = timedelta(milliseconds=5)
_TELLING_CHARS = 60


def without_copies(store: Store, events: list[Event], source: Source, skipped: Counter[str]) -> list[Event]:
    """The events of a full log that the journal should take. The lesser copies that it held are withdrawn."""
    journal = store.journal
    for session in {event.session for event in events}:
        recorders = journal.recorders(session)
        if source.copies_other_tools and not all(recorders.values()):
            skipped[COPY] += sum(event.session == session and event.role == "human" for event in events)
            events = [event for event in events if event.session != session]
            continue
        for tool, is_copy in recorders.items():
            other = all_sources().get(tool)
            if is_copy and not (source.copies_other_tools and other and other.copies_other_tools):
                store.withdraw(journal.keys(Selection(tool, session)))
    imported = {prompt.key for prompt, reply in pairwise(events) if _was_imported(store, prompt, reply)}
    as_copy = {"role": "injected", "injection": "other"}
    return [event.model_copy(update=as_copy) if event.key in imported else event for event in events]


def only_listed(store: Store, events: list[Event]) -> list[Event]:
    """The events of a list of prompts, or another lesser copy, that no fuller log has given."""
    journal = store.journal
    sessions = {(event.tool, event.session) for event in events}
    lacking = {(tool, session) for tool, session in sessions if journal.recorders(session) in ({}, {tool: True})}
    timeless = {(event.tool, event.session) for event in events if event.time_guessed}
    lacking -= {name for name in lacking & timeless if _opens_like_another(store, events, name[1])}
    # A resumed conversation may be listed under another id, and the oldest lines have none.
    return [
        each for each in events if (each.tool, each.session) in lacking and not journal.has_typed(each, _LISTED_WITHIN)
    ]


def _opens_like_another(store: Store, events: list[Event], session: str) -> bool:
    """Whether a copy with no times of its own has the first prompts of a conversation that was read from its tool."""
    opening = [each for each in events if each.session == session and each.role == "human" and each.time_guessed][:3]
    holders = [
        {
            each.session
            for each in store.journal.typed_starting(prompt.text)
            if (each.tool, each.text) == (prompt.tool, prompt.text)
        }
        for prompt in opening
    ]
    return bool(holders and set.intersection(*holders) - {session})


def _was_imported(store: Store, prompt: Event, reply: Event) -> bool:
    """Whether a tool copied this exchange from another, stamping both halves with the time of the copy."""
    if (prompt.role, reply.role) != ("human", "assistant") or reply.at - prompt.at > _TOO_QUICK:
        return False
    if prompt.time_guessed or reply.time_guessed or len(prompt.text) + len(reply.text) < _TELLING_CHARS:
        return False
    originals = (each for each in store.journal.typed_starting(prompt.text) if each.tool != prompt.tool)
    return any(
        each.at < prompt.at and [answer.text for answer in store.journal.after(each, "assistant")] == [reply.text]
        for each in originals
    )
