"""What the person may want to prune. An active memory is only ever suggested, never dropped."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import timedelta
from typing import Literal, NamedTuple

from habitus.context import Context
from habitus.model import Memory, in_force
from habitus.store.store import Store

STALE_AFTER = timedelta(days=180)


class Suggestion(NamedTuple):
    kind: Literal["conflict", "duplicate", "gone", "stale"]
    memories: tuple[Memory, ...]
    """One, or a pair with the older first."""
    reason: str


def suggestions(context: Context) -> list[Suggestion]:
    store = context.store
    memories = {memory.id: memory for memory in store.memories.having(["active", "candidate"])}
    order = {memory: place for place, memory in enumerate(memories)}
    kept = _kept(store)

    def pair(ids: tuple[str, ...]) -> tuple[Memory, ...]:
        return tuple(memories[each] for each in sorted(ids, key=order.__getitem__))

    conflicts = {
        (min(m.id, other), max(m.id, other)) for m in memories.values() for other in m.conflicts if other in memories
    }
    found = [Suggestion("conflict", pair(ids), "These may contradict each other.") for ids in sorted(conflicts)]
    for ids in store.memories.lookalikes():
        if ids not in conflicts and set(ids) <= memories.keys() and not any(set(ids) <= group for group in kept):
            first, second = pair(ids)
            if first.status == second.status == "active" and first.project == second.project:
                found.append(Suggestion("duplicate", (first, second), "These read almost the same."))
    settled = {memory for group in kept for memory in group}
    return [*found, *_unused(store, [memory for memory in memories.values() if memory.id not in settled])]


def _unused(store: Store, memories: list[Memory]) -> Iterator[Suggestion]:
    newest = store.journal.newest()
    roots = store.projects.roots()
    gone = set(roots.values()) - {label for root, label in roots.items() if os.path.isdir(root)}
    for memory in memories:
        if memory.status != "active" or memory.pinned:
            continue
        age = newest - memory.evidence[-1].at if newest else timedelta()
        if memory.project in gone:
            yield Suggestion("gone", (memory,), f"Its project, {memory.project}, is not on this machine any more.")
        elif age > STALE_AFTER and memory.kind != "identity" and len(memory.evidence) == 1:
            yield Suggestion("stale", (memory,), f"Said once, {age.days} days before your latest conversation.")


def _kept(store: Store) -> list[set[str]]:
    """The memories that each standing `keep` verdict names."""
    return [
        {memory.id for span in verdict.targets if (memory := store.memories.holding(span.key))}
        for verdict in in_force(store.verdicts.all())
        if verdict.ruling == "keep"
    ]
