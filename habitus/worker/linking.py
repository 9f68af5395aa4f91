"""Embedding new claims and relating each to its neighbours.

Neighbours come from an exact comparison, not from the approximate index, so that every machine finds the same ones
in whatever order the claims arrive.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from habitus.extractors.encoder import Encoder
from habitus.extractors.meaning import NEIGHBOUR_COSINE, relate
from habitus.model import Relation
from habitus.store.claims import meaning
from habitus.store.store import Store
from habitus.worker.vectors import matrix, packed

_BATCH = 512
_LOOKALIKE_COSINE = 0.85
_MOST_LOOKALIKES = 3


def link_new_claims(store: Store, encoder: Callable[[], Encoder]) -> None:
    waiting = store.claims.to_embed(_BATCH)
    if not waiting:
        return
    vectors = encoder().embed([claim.text for claim in waiting])
    new = [claim._replace(vector=packed(vector)) for claim, vector in zip(waiting, vectors, strict=True)]
    claims = store.claims.embedded() + new
    table = matrix(claim.vector for claim in claims)
    row_of = {claim.key: row for row, claim in enumerate(claims)}
    on_topic: dict[str, list[int]] = defaultdict(list)
    for topic, key in store.claims.topics():
        if key in row_of:
            on_topic[topic].append(row_of[key])

    relations: list[tuple[dict[str, Relation], list[str]]] = []
    for claim, cosines in zip(new, table[-len(new) :] @ table.T, strict=True):
        own = meaning(claim.text)
        near = cosines >= NEIGHBOUR_COSINE
        for topic in own.keys:
            near[on_topic[topic]] = True
        rows = np.flatnonzero(near[: row_of[claim.key]])
        related = (
            (claims[row].key, relate(own, meaning(claims[row].text), cosine))
            for row, cosine in zip(rows.tolist(), cosines[rows].tolist(), strict=True)
        )
        found = {key: relation for key, relation in related if relation}
        closest = sorted(rows[cosines[rows] >= _LOOKALIKE_COSINE], key=lambda row: -cosines[row])[:_MOST_LOOKALIKES]
        relations.append((found, [claims[row].key for row in closest if claims[row].key not in found]))
    with store.db.writing():
        # Each is related only to those before it, so a later one's links are not wiped by an earlier one's.
        for claim, (found, lookalikes) in zip(new, relations, strict=True):
            store.claims.set_embedding(claim, found, lookalikes)
