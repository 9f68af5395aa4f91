"""Says whether two weak sentences are about the same thing, so that they count as evidence for one memory."""

from __future__ import annotations

import math

from habitus.extractors.compare.meaning import DELETE, Meaning
from habitus.extractors.embedding.weights import shipped_weights


def likeness_features(a: Meaning, b: Meaning, cosine: float) -> list[float]:
    shared, sizes = len(a.content & b.content), sorted((len(a.content) + 1, len(b.content) + 1))
    overlap = shared / math.sqrt(sizes[0] * sizes[1])
    return [cosine, overlap, min(shared, 3), bool(a.chosen & b.chosen), *map(math.log, sizes), 1.0]


def are_alike(a: Meaning, b: Meaning, cosine: float) -> bool:
    """The last weight is the intercept, set so that 0 is the threshold."""
    if not (a.content and b.content) or differ_in_value(a, b):
        return False
    return float(shipped_weights("groups")["likeness"] @ likeness_features(a, b, cosine)) > 0


def differ_in_value(a: Meaning, b: Meaning) -> bool:
    """However alike they read, a difference in polarity or in any value keeps them apart."""
    return bool(
        a.negative != b.negative
        or a.has_opposite_in(b)
        or (DELETE in a.words) != (DELETE in b.words)
        or (a.numbers and b.numbers and a.numbers != b.numbers)
        or (a.chosen - b.chosen and b.chosen - a.chosen)
        or a.chosen & b.refused
        or b.chosen & a.refused
    )
