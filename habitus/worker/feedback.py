"""What the person's accepts and rejects say about candidates like them."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from habitus.extractors.detect.feedback import ALIKE, Feedback
from habitus.model import Verdict, in_force
from habitus.store.db.identifiers import fingerprint
from habitus.store.store import Store
from habitus.worker.vectors import matrix


def current_feedback(store: Store) -> Feedback | None:
    rulings = _rulings(
        store, (v for v in in_force(store.verdicts.all()) if v.ruling in ("accept", "reject") and not v.value)
    )
    if not rulings:
        return None
    claims = store.texts.embedded(rulings)
    accepted, rejected = (matrix(c.vector for c in claims if rulings[c.key] is side) for side in (True, False))
    width = max(accepted.shape[1], rejected.shape[1])
    return Feedback(accepted.reshape(len(accepted), width), rejected.reshape(len(rejected), width)) if width else None


def reconsider_candidates(store: Store) -> None:
    """After new verdicts, have the candidates that resemble the judged statements scored again."""
    weighed = int(store.db.meta("verdicts weighed") or 0)
    if store.db.changes("verdicts") == weighed:
        return
    with store.db.writing():
        changes = store.db.changes("verdicts")
        new = (v for v in store.verdicts.last_to_arrive(changes - weighed) if v.ruling in ("accept", "reject", "undo"))
        judged = matrix(claim.vector for claim in store.texts.embedded(_rulings(store, new)))
        candidates = store.texts.embedded(store.texts.shown(["candidate", "dormant"]))
        if len(judged) and candidates:
            closest = (matrix(claim.vector for claim in candidates) @ judged.T).max(axis=1)
            similar = [candidates[row].key for row in np.flatnonzero(closest >= ALIKE)]
            store.backlog.add({statement.message for statement in store.statements.of_texts(similar)})
        store.db.set_meta("verdicts weighed", changes)


def _rulings(store: Store, verdicts: Iterable[Verdict]) -> dict[str, bool]:
    """For each claim that `verdicts` name, whether the last of them accepts it."""
    accepted = {span.key: verdict.ruling == "accept" for verdict in verdicts for span in verdict.targets}
    return {fingerprint(statement.text): accepted[statement.key] for statement in store.statements.with_keys(accepted)}
