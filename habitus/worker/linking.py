"""Embedding new claims and relating each to its neighbours.

Neighbours come from an exact comparison, not from the approximate index, so that every machine finds the same ones
in whatever order the claims arrive.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from habitus.extractors.encoder import Encoder, Vectors
from habitus.extractors.reconciler import LEAST_COSINE, Neighbours, Reconciler, Wording
from habitus.extractors.relating import NEIGHBOUR_COSINE
from habitus.model import Relation
from habitus.store.claims import Claim, meaning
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
    cosines = table[-len(new) :] @ table.T

    key_of = {claim.text: claim.key for claim in claims}
    found: dict[str, dict[str, Relation]] = defaultdict(dict)
    neighbours = _neighbours(claims, table, cosines, store.claims.topics())
    for (own, other, _), relation in Reconciler(encoder()).relate(neighbours):
        found[own.text][key_of[other.text]] = relation
    with store.db.writing():
        # Each is related only to those before it, so a later one's links are not wiped by an earlier one's.
        for row, (claim, near) in enumerate(zip(new, cosines, strict=True), len(claims) - len(new)):
            lookalikes = {claims[other].key for other in _closest(near[:row])} - found[claim.text].keys()
            store.claims.set_embedding(claim, found[claim.text], lookalikes)


def _neighbours(
    claims: list[Claim], table: Vectors, cosines: Vectors, topics: Iterable[tuple[str, str]]
) -> Iterator[Neighbours]:
    """Each new claim with the claims before it that are worth comparing. `cosines` has a row for each new one."""
    row_of = {claim.key: row for row, claim in enumerate(claims)}
    on_topic: dict[str, list[int]] = defaultdict(list)
    for topic, key in topics:
        if key in row_of:
            on_topic[topic].append(row_of[key])
    in_reach = cosines >= LEAST_COSINE
    explicit = np.zeros(len(claims), bool)
    for row in np.flatnonzero(in_reach.any(0)).tolist():
        explicit[row] = meaning(claims[row].text).explicit

    def wording(row: int) -> Wording:
        return Wording(claims[row].text, meaning(claims[row].text), table[row])

    for at, row in enumerate(range(len(claims) - len(cosines), len(claims))):
        own = wording(row)
        near = (cosines[at] >= NEIGHBOUR_COSINE) | (in_reach[at] & (explicit | own.meaning.explicit))
        for topic in own.meaning.keys:
            near[on_topic[topic]] = True
        for other in np.flatnonzero(near[:row]).tolist():
            yield Neighbours(own, wording(other), float(cosines[at, other]))


def _closest(cosines: Vectors) -> list[int]:
    rows = np.flatnonzero(cosines >= _LOOKALIKE_COSINE).tolist()
    return sorted(rows, key=lambda row: -cosines[row])[:_MOST_LOOKALIKES]
