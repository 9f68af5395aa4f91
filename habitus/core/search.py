"""Finding memories by keywords and meaning together."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Literal, NamedTuple

from habitus.context import Context
from habitus.errors import HabitusError, ModelUnavailableError
from habitus.memory import Memory, Status
from habitus.store.tables.memories import ACTIVE

Meaning = Literal["never", "if_warm", "if_needed", "always"]
"""When the model is asked. `if_warm` never waits, but starts it for next time; `if_needed` waits for a cold one only
when no memory has all the words."""

_LEAST_COSINE = 0.3
_WITHIN_BEST = 0.25
_POOL = 200
_ALL_WORDS, _SOME_WORDS = 0.6, 0.25
"""What the best keyword match adds to a memory's cosine."""


class Found(NamedTuple):
    memories: list[Memory]
    by_meaning: bool
    note: str | None = None


def search_memories(
    context: Context,
    query: str,
    *,
    statuses: Collection[Status] = ACTIVE,
    project: str | None = None,
    limit: int = 10,
    meaning: Meaning = "if_warm",
) -> Found:
    """With `project`, only what a tool there could be told is found."""
    store = context.store
    memories: dict[str, Memory] = {}
    scores: dict[str, float] = defaultdict(float)

    def wanted(found: list[Memory]) -> list[Memory]:
        found = [memory for memory in found if memory.status in statuses]
        if project is None:
            return found
        realms = context.realms_of(project)
        return [memory for memory in context.pack_memories(found) if memory.holds_in(project, realms)]

    for every, weight in ((True, _ALL_WORDS), (False, _SOME_WORDS)):
        matches = store.memories.search(query, statuses, every=every, limit=max(_POOL, limit))
        for rank, memory in enumerate(wanted(matches)):
            memories[memory.id] = memory
            scores[memory.id] += weight * 10 / (10 + rank)
        if every and memories and meaning == "if_needed":
            meaning = "always" if context.worker.is_warm() else "never"

    by_meaning, note = False, None
    if query.strip() and store.memories.counts() and _may_ask(context, meaning):
        try:
            cosines: dict[str, float] = context.worker.call("similar", query=query[:1000], count=_POOL)
            near = wanted(store.memories.with_ids(cosines))
            least = max(_LEAST_COSINE, max((cosines[memory.id] for memory in near), default=0) - _WITHIN_BEST)
            for memory in near:
                if cosines[memory.id] >= least or memory.id in memories:
                    memories[memory.id] = memory
                    scores[memory.id] += cosines[memory.id]
            by_meaning = True
        except ModelUnavailableError as error:
            note = f"{error} These are keyword matches only."
    ranked = sorted(memories.values(), key=lambda memory: (-scores[memory.id], memory.id))
    return Found(ranked[:limit], by_meaning, note)


def _may_ask(context: Context, meaning: Meaning) -> bool:
    if meaning != "if_warm":
        return meaning != "never"
    if context.worker.is_warm():
        return True

    def warm_up() -> None:
        with suppress(HabitusError):
            context.worker.warm_up()

    threading.Thread(target=warm_up, daemon=True).start()
    return False
