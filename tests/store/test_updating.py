import random

import pytest

from habitus.store.tables.memories import SHOWN
from tests.support.records import say

TEXTS = [
    "Always indent with tabs",
    "Always indent with spaces",
    "Use pnpm",
    "Use npm",
    "Never use pnpm",
    "Keep it short",
]


@pytest.mark.parametrize("seed", range(5))
def test_folding_step_by_step_gives_what_folding_everything_gives(habitus, seed):
    chance, store = random.Random(seed), habitus.store
    for day in chance.sample(range(100), 25):
        say(
            habitus,
            chance.choice(TEXTS),
            day,
            scope=chance.choice(["user", "project"]),
            strength=chance.choice(["active", "candidate"]),
        )
        ids = [memory.id for memory in habitus.memories(SHOWN)]
        if len(ids) > 1 and chance.random() < 0.4:
            ruling = chance.choice(["accept", "reject", "pin", "keep", "merge", "forget"])
            getattr(habitus.review, ruling)(*chance.sample(ids, 2 if ruling in ("keep", "merge") else 1))
    stepwise = habitus.memories([*SHOWN, "rejected"])
    store.db.run("DELETE FROM memories")
    store.texts.mark_stale(store.db.column("SELECT key FROM claims"))
    store.update_memories()
    assert stepwise
    assert habitus.memories([*SHOWN, "rejected"]) == stepwise
