"""Embeds new distinct texts, and relates each to its neighbours.

Neighbours come from an exact comparison, not from the approximate index, so that machines find the same ones.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from habitus.extractors.compare.meaning import meaning_of
from habitus.extractors.compare.neighbours import nearest
from habitus.extractors.compare.reconciler import Neighbours, Reconciler, Wording
from habitus.extractors.embedding.encoder import Encoder, Vectors
from habitus.model import Relation
from habitus.store.db.identifiers import fingerprint
from habitus.store.store import Store
from habitus.worker.embedded import Embedded
from habitus.worker.vectors import packed

_BATCH = 512
_LOOKALIKE_COSINE = 0.85
_MOST_LOOKALIKES = 3


class Linker:
    def __init__(self, store: Store, encoder: Callable[[], Encoder]) -> None:
        self._store, self._encoder = store, encoder
        self._embedded: Embedded | None = None

    def link_new_claims(self) -> None:
        store = self._store
        waiting = store.texts.to_embed(_BATCH)
        if not waiting:
            return
        vectors = self._encoder().embed([claim.text for claim in waiting])
        # Put back only when all went well, so that after a failure the store is read again.
        embedded, self._embedded = self._embedded, None
        if embedded is None or embedded.changes != store.db.changes("vectors"):
            embedded = Embedded(store)
        rows = embedded.add([claim._replace(vector=packed(v)) for claim, v in zip(waiting, vectors, strict=True)])
        cosines = embedded.vectors[rows] @ embedded.vectors.T

        found: dict[str, dict[str, Relation]] = defaultdict(dict)
        for (own, other, _), relation in Reconciler(self._encoder()).relate(_neighbours(embedded, rows, cosines)):
            found[own.text][other.text] = relation
        with store.db.writing():
            before = store.db.changes("vectors")
            # Each is related only to those before it, so a later one's links are not wiped by an earlier one's.
            for row, near in zip(rows, cosines, strict=True):
                claim = embedded.claims[row]
                relations = {fingerprint(text): relation for text, relation in found[claim.text].items()}
                lookalikes = {embedded.claims[other].key for other in _closest(near[:row])} - relations.keys()
                store.texts.set_embedding(claim, relations, lookalikes)
            true_copy = before + len(rows) == store.db.changes("vectors") == embedded.changes
        self._embedded = embedded if true_copy else None


def _neighbours(embedded: Embedded, rows: range, cosines: Vectors) -> Iterator[Neighbours]:
    """Each new claim with the claims before it that are worth comparing. `cosines` has a row for each new one."""
    claims = embedded.claims

    def wording(row: int) -> Wording:
        return Wording(claims[row].text, meaning_of(claims[row].text), embedded.vectors[row])

    for at, row in enumerate(rows):
        own = wording(row)
        for other in nearest(cosines[at, :row], (embedded.on_topic[topic] for topic in own.meaning.keys)):
            yield Neighbours(own, wording(other), float(cosines[at, other]))


def _closest(cosines: Vectors) -> list[int]:
    rows = np.flatnonzero(cosines >= _LOOKALIKE_COSINE).tolist()
    return sorted(rows, key=lambda row: -cosines[row])[:_MOST_LOOKALIKES]
