"""Taking another machine's items into the store. Merging is only building memories from more statements."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from habitus.devices.wire import Item
from habitus.store.rescanning import redacted
from habitus.store.store import Store

_MOST_LINKED_AT_ONCE = 200


def take_in(store: Store, items: Sequence[Item]) -> int:
    """Returns how many statements, verdicts and folders of spaces were new."""
    ours = {checkout[:2] for checkout in store.projects.local()}
    store.projects.put([item.project for item in items if item.project and item.project[:2] not in ours])
    verdicts = [item.verdict for item in items if item.verdict and not store.verdicts.get(item.verdict.id)]
    folders = store.spaces.news(item.space for item in items if item.space)
    store.record([*folders, *verdicts])
    statements = [redacted(item.statement) for item in items if item.statement]
    admitted = store.admit(statements, link=len(statements) <= _MOST_LINKED_AT_ONCE)
    for item in items:
        if item.handoff and item.handoff.device != store.device:
            store.handoffs.hold_received(item.handoff.device, item.handoff.root, item.handoff.payload)
    return len(folders) + len(verdicts) + len(admitted)


def take_back(store: Store, keys: Collection[str]) -> int:
    """Drop the statements that their machine has withdrawn, apart from those that were ruled on elsewhere."""
    statements = [statement for statement in store.statements.with_keys(keys) if statement.device != store.device]
    if not statements:
        return 0
    store.update_memories()
    verdicts = store.verdicts.about({statement.message for statement in statements})
    ruled = {(span.key, verdict.device) for verdict in verdicts for span in verdict.targets}
    owners = {statement.key: statement.device for statement in statements}
    stay = {key for key, device in ruled if owners.get(key, device) != device and store.memories.holding(key)}
    gone = [statement.key for statement in statements if statement.key not in stay]
    store.statements.remove(gone)
    if gone:
        store.erasures.note()
    return len(gone)
