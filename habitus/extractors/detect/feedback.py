"""The person's accepts and rejects move the scores of sentences like them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from habitus.extractors.embedding.encoder import Vectors

ALIKE = 0.55
"""Below this cosine a verdict says nothing about a sentence."""
_MOST_ODDS = 12.0
"""By how much a verdict on the very same words multiplies or divides the odds."""


@dataclass
class Feedback:
    """Plain vectors of the texts that the person accepted and rejected."""

    accepted: Vectors
    rejected: Vectors

    def __bool__(self) -> bool:
        return bool(len(self.accepted) or len(self.rejected))

    def moved(self, score: float, vector: Vectors) -> float:
        factor = _MOST_ODDS ** (_likeness(self.accepted, vector) - _likeness(self.rejected, vector))
        return round(float(score * factor / (score * factor + 1 - score)), 3)


def _likeness(judged: Vectors, vector: Vectors) -> float:
    return max(0.0, (float(np.max(judged @ vector)) - ALIKE) / (1 - ALIKE)) if len(judged) else 0.0
