"""Picks the few texts that a new one is compared with, so that learning grows in step with the history."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from habitus.extractors.compare.reconciler import LEAST_COSINE
from habitus.extractors.embedding.encoder import Vectors

MOST_NEIGHBOURS = 10
"""Of those near in meaning, and again of those that share a key."""


def nearest(cosines: Vectors, sharing_a_key: Iterable[Iterable[int]]) -> list[int]:
    """Places in `cosines`, which has one for each earlier text. `sharing_a_key` has a list of places for each key."""
    chosen = _best(cosines, np.flatnonzero(cosines >= LEAST_COSINE))
    keyed = np.unique(np.concatenate([np.zeros(0, int), *(np.asarray(places, int) for places in sharing_a_key)]))
    return sorted({*chosen, *_best(cosines, keyed[keyed < len(cosines)])})


def _best(cosines: Vectors, places: np.ndarray) -> list[int]:
    if len(places) > MOST_NEIGHBOURS:
        places = places[np.argpartition(-cosines[places], MOST_NEIGHBOURS)[:MOST_NEIGHBOURS]]
    return list(places.tolist())
