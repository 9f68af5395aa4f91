from datetime import timedelta

import numpy as np

from habitus.model import Verdict
from habitus.system.clock import microseconds
from habitus.worker.feedback import reconsider_candidates
from habitus.worker.vectors import packed
from tests.support.claude_log import START
from tests.support.records import event, say, statement

VECTORS = {"no new packages": [1, 0, 0], "no more libraries": [0.8, 0.6, 0], "shorter titles": [0, 0, 1]}


def test_an_older_verdict_that_arrives_later_has_similar_candidates_scored_again(habitus):
    store = habitus.store
    for text in VECTORS:
        say(habitus, text, strength="candidate")
    with store.db.writing():
        for claim in store.texts.to_embed(len(VECTORS)):
            store.texts.set_embedding(claim._replace(vector=packed(np.array(VECTORS[claim.text]))), {}, [])

    def reject(text, day):
        at, span = START + timedelta(days=day), statement(text, device=store.device).span
        verdict = Verdict(id=text, ruling="reject", targets=(span,), at=at, clock=microseconds(at), device="other")
        with store.db.writing():
            store.verdicts.put(verdict)
            store.update_memories()
        reconsider_candidates(store)
        return store.backlog.next(len(VECTORS))

    assert reject("shorter titles", 9) == []
    assert reject("no new packages", 1) == [event("no more libraries").key]
