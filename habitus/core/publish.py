"""Carries a change in the store through to the packs, the tools' files, the handoffs and the index."""

from __future__ import annotations

import os
from collections.abc import Collection
from datetime import timedelta

from habitus.context import Context
from habitus.store.db.locks import locked, try_lock
from habitus.system.clock import now


def publish(context: Context) -> list[str]:
    """Update the memories, and rewrite the packs and the connected tools' files. Returns the problems."""
    from habitus.core.pack_folder import write_pack_folder
    from habitus.guard.deliveries import note_deliveries
    from habitus.guard.service import Guard

    store = context.store
    # After a restore or an import, another machine's projects may lie at the same paths here.
    context.note_projects({each.root for each in store.projects.all() if os.path.isdir(each.root)})
    store.update_memories()
    with locked(context.paths, "publish"):
        memories = context.pack_memories()
        context.problems = write_pack_folder(context, memories) + context.connections.publish(
            memories,
            store.projects.roots(),
            remotes=store.projects.remotes(),
            new=store.memories.count_learned_since(now() - timedelta(days=1)),
            waiting=store.memories.counts().get("candidate", 0),
        )
        context.problems += Guard(context).prepare(memories)
        note_deliveries(context, memories)
    if unfinished := store.erasures.unfinished():
        context.problems += _finish_erasing(context, unfinished)
    return context.problems


def propagate_deletion(context: Context, phrases: Collection[str] = ()) -> None:
    """Remove forgotten text from packs, handoffs and the index. `publish` does so too, after a forget or a purge."""
    context.store.erasures.note(phrases)
    publish(context)


def _finish_erasing(context: Context, unfinished: dict[str, list[str]]) -> list[str]:
    """Returns a line for each file that may still hold what was removed."""
    from habitus.core.sharing import still_shared
    from habitus.handoff.service.erasing import erase
    from habitus.store.backups import erase_from_copies
    from habitus.store.index import discard
    from habitus.worker.protocol import LOCK

    phrases = {phrase for noted in unfinished.values() for phrase in noted}
    problems = erase(context, phrases) + erase_from_copies(context.store, phrases) + still_shared(context, phrases)
    context.store.erasures.finish(unfinished)
    context.store.db.wipe_log()
    if lock := try_lock(context.paths, LOCK):
        discard(context.paths.index)
        lock.release()
    else:
        context.worker.call("upkeep")
    return problems
