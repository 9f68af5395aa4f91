"""The embedded claims, kept in memory so that one new message does not read them all again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from habitus.extractors.compare.meaning import meaning_of
from habitus.extractors.embedding.encoder import Vectors
from habitus.store.store import Store
from habitus.store.tables.texts import Claim
from habitus.worker.vectors import matrix


class Embedded:
    """A claim's row is its place in `claims`, in `vectors` and in each list of `on_topic`."""

    def __init__(self, store: Store) -> None:
        self.changes = store.db.changes("vectors")
        """The store's count of changes to its vectors, for as long as this is a true copy."""
        self.claims = store.texts.embedded()
        self.vectors: Vectors = matrix(claim.vector for claim in self.claims)
        self.on_topic: dict[str, list[int]] = defaultdict(list)
        row_of = {claim.key: row for row, claim in enumerate(self.claims)}
        for topic, key in store.texts.topics():
            if key in row_of:
                self.on_topic[topic].append(row_of[key])

    def add(self, new: Sequence[Claim]) -> range:
        """Returns their rows. Each counts as one change once it is stored."""
        rows = range(len(self.claims), len(self.claims) + len(new))
        vectors = matrix(claim.vector for claim in new)
        self.vectors = np.concatenate([self.vectors, vectors]) if self.claims else vectors
        self.claims += new
        self.changes += len(new)
        for row, claim in zip(rows, new, strict=True):
            for topic in meaning_of(claim.text).keys:
                self.on_topic[topic].append(row)
        return rows
