"""Pausing, and purging."""

from __future__ import annotations

import os
from datetime import datetime
from typing import NamedTuple

from habitus.context import Context
from habitus.core.publish import publish
from habitus.ingest.importer import LogImporter, enabled_sources
from habitus.model import Exclusion, Memory
from habitus.store.db.locks import locked
from habitus.system.clock import now
from habitus.system.files import write_atomic


class Purge(NamedTuple):
    exclusions: list[Exclusion]
    events: int
    statements: set[str]
    memories: list[Memory]
    """Those that lose all their evidence."""


def paused_since(context: Context) -> datetime | None:
    return next((exclusion.since for exclusion in _open_pauses(context)), None)


def pause(context: Context) -> bool:
    """Stop keeping what is said. False if it was paused already."""
    with locked(context.paths, "pause"):
        if paused := paused_since(context) is None:
            context.store.record([Exclusion(id=os.urandom(12).hex(), reason="pause", since=now())])
        write_atomic(context.paths.paused, "")
        if paused and context.store.journal.newest():
            # A log with no times cannot be cut at the pause later, so what it holds now is read now.
            _read_logs(context)
    return paused


def resume(context: Context) -> bool:
    """End the pause. False if it was not paused."""
    with locked(context.paths, "pause"):
        if pauses := _open_pauses(context):
            # While the pause is still open, this notes the keys of what has no time, and keeps none of it.
            _read_logs(context)
            context.store.record([exclusion.model_copy(update={"until": now()}) for exclusion in _open_pauses(context)])
        context.paths.paused.unlink(missing_ok=True)
    return bool(pauses)


def plan_purge(
    context: Context,
    *,
    tool: str | None = None,
    project: str | None = None,
    session: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Purge:
    """Work out what a purge would remove. It covers what has been said so far, read or not, and nothing said later."""
    store = context.store
    present = now()
    exclusions, events, statements = [], 0, set()
    for root in context.roots_of(project) if project else [None]:
        exclusion = Exclusion(
            id=os.urandom(12).hex(), reason="purge", tool=tool, project=root, session=session, since=since, until=until
        )
        messages, found = store.purgeable(exclusion)
        # A fork holds the same messages under another id, and a wrong date must not exclude the years until it.
        named = {
            *(messages if session else store.journal.hard_to_place(messages, present)),
            *(s.message for s in found),
        }
        exclusions.append(
            exclusion.model_copy(update={"messages": tuple(sorted(named)), "until": min(until or present, present)})
        )
        events += len(messages)
        statements |= {statement.key for statement in found}
    touched = {memory.id: memory for key in sorted(statements) if (memory := store.memories.holding(key))}
    lost = [
        memory
        for memory in touched.values()
        if all(s.key in statements or s.origin == "edited" for s in store.statements.of_memory(memory.id))
    ]
    return Purge(exclusions, events, statements, lost)


def purge(context: Context, plan: Purge) -> None:
    # Imported late: it brings the language rules, and the daemon imports this module.
    from habitus.core.review import Review

    with context.store.db.writing():
        Review(context).carry_over(plan.statements)
        context.store.record(plan.exclusions)
    publish(context)


def _open_pauses(context: Context) -> list[Exclusion]:
    return [
        exclusion for exclusion in context.store.exclusions() if exclusion.reason == "pause" and exclusion.until is None
    ]


def _read_logs(context: Context) -> None:
    importer = LogImporter(context)
    importer.read(*importer.changed_logs(enabled_sources(context)))
