"""What was said before a fork. The journal keeps each event once, under the conversation that was read first."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from habitus.context import Context
from habitus.model import Event
from habitus.sources.base import UnreadableLogError
from habitus.sources.registry import all_sources
from habitus.store.db.identifiers import message_key
from habitus.store.tables.journal import Conversation


def shared_start(context: Context, conversation: Conversation) -> list[list[Event]]:
    """The events that open its log but are kept under others, in one list for each of those, oldest first."""
    shared: dict[str, Event] = {}
    with suppress(OSError, UnreadableLogError):
        for key in _logged_keys(context, conversation):
            # The journal's copy is the one that was redacted, and that a forget or a purge reaches.
            if (event := context.store.journal.get(key)) is None:
                continue
            if event.session == conversation.session:
                break
            shared.setdefault(key, event)
    return [list(events) for _, events in groupby(shared.values(), lambda event: event.session)]


def _logged_keys(context: Context, conversation: Conversation) -> Iterator[str]:
    if (source := all_sources().get(conversation.tool)) is None:
        return
    logs = (Path(os.fsdecode(name)) for name in context.store.logs.stamps(source.name))
    if log := next((path for path in logs if path.stem.endswith(conversation.session)), None):
        for batch in source.read(log, None, context.places()):
            yield from (message_key(event.tool, event.key) for event in batch.events)
