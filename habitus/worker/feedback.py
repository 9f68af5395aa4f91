"""What the person's accepts and rejects say about candidates like them."""

from __future__ import annotations

import numpy as np

from habitus.extractors.extract import Feedback
from habitus.model import in_force
from habitus.store.identifiers import fingerprint
from habitus.store.store import Store
from habitus.worker.vectors import matrix

_SIMILAR = 0.55


def current_feedback(store: Store) -> Feedback | None:
    rulings = _rulings(store)
    if not rulings:
        return None
    claims = store.claims.embedded(rulings)
    accepted, rejected = (matrix(c.vector for c in claims if rulings[c.key] is side) for side in (True, False))
    width = max(accepted.shape[1], rejected.shape[1])
    return Feedback(accepted.reshape(len(accepted), width), rejected.reshape(len(rejected), width)) if width else None


def reconsider_candidates(store: Store) -> None:
    """After new verdicts, have the candidates that resemble the judged statements scored again."""
    changes = store.db.changes("verdicts")
    if changes == _weighed(store):
        return
    judged = matrix(claim.vector for claim in store.claims.embedded(_rulings(store, newest=changes - _weighed(store))))
    candidates = store.claims.embedded(store.claims.shown(["candidate"]))
    with store.db.writing():
        if len(judged) and candidates:
            closest = (matrix(claim.vector for claim in candidates) @ judged.T).max(axis=1)
            similar = [candidates[row].key for row in np.flatnonzero(closest >= _SIMILAR)]
            store.backlog.add({statement.message for statement in store.statements.of_claims(similar)})
        store.db.set_meta("verdicts weighed", changes)


def _weighed(store: Store) -> int:
    return int(store.db.meta("verdicts weighed") or 0)


def _rulings(store: Store, newest: int | None = None) -> dict[str, bool]:
    """Whether each judged claim was last accepted. With `newest`, only those that so many latest verdicts touch."""
    verdicts = store.verdicts.all()
    if newest is None:
        verdicts = [v for v in in_force(verdicts) if v.ruling in ("accept", "reject")]
    else:
        verdicts = [v for v in verdicts[-newest:] if v.ruling in ("accept", "reject", "undo")]
    accepted = {span.key: verdict.ruling == "accept" for verdict in verdicts for span in verdict.targets}
    return {fingerprint(statement.text): accepted[statement.key] for statement in store.statements.with_keys(accepted)}
