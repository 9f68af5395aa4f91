"""What the pair model sees of two statements: how their terms line up, and what the rules make of them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from habitus.extractors.compare.meaning import DELETE, IMPLIED, Meaning, Words
from habitus.extractors.compare.terms import LEAD, Terms, stacked
from habitus.extractors.embedding.encoder import Vectors
from habitus.model import Relation


class Side(NamedTuple):
    meaning: Meaning
    vector: Vectors
    terms: Terms


class Pair(NamedTuple):
    a: Side
    b: Side
    ruled: Relation | None
    """What the rules say."""


class Alignment(NamedTuple):
    terms: Vectors
    """By pair, side, term and feature."""
    present: NDArray[np.bool_]
    """By pair, side and term."""
    whole: Vectors
    """By pair and feature. None of these depends on which side comes first."""


def align(pairs: Sequence[Pair]) -> Alignment:
    sides = [pair.a for pair in pairs], [pair.b for pair in pairs]
    a, b = (stacked([side.terms for side in each]) for each in sides)
    u, v = (np.stack([side.vector for side in each]) for each in sides)
    both = a.present[:, :, None] & b.present[:, None]
    equal = (a.concept[:, :, None] == b.concept[:, None]) & both
    likeness = np.maximum(a.said @ b.said.swapaxes(1, 2), a.meant @ b.meant.swapaxes(1, 2))
    # Rounded, so that the last bits of a product do not choose between two equal matches.
    likeness = np.where(both, np.maximum(likeness.round(4), equal), -1)
    ours = _matches(a, b, equal, likeness, u, v)
    theirs = _matches(b, a, equal.swapaxes(1, 2), likeness.swapaxes(1, 2), v, u)
    shared = (equal.any(2).sum(1) + equal.any(1).sum(1)) / (a.present.sum(1) + b.present.sum(1))
    likest = np.where(equal.any(2, keepdims=True) | equal.any(1, keepdims=True), 0, likeness).max((1, 2))
    whole = np.column_stack([3 * (u * v).sum(1), 2 * shared, likest, [_by_rules(pair) for pair in pairs]])
    return Alignment(np.stack([ours, theirs], 1), np.stack([a.present, b.present], 1), whole.astype(np.float32))


def _matches(
    own: Terms, other: Terms, equal: NDArray[np.bool_], likeness: Vectors, own_vector: Vectors, other_vector: Vectors
) -> Vectors:
    """For each of one side's terms, its traits and how well the other side accounts for it."""
    pair, match = np.arange(len(equal))[:, None], likeness.argmax(2)
    best, shared = likeness.max(2) * own.present, equal.any(2)
    agrees = np.where(own.wanted == other.wanted[pair, match], 1, -1)
    # A word that stands between the same two words as one of the other side's has been swapped for it.
    place = np.where(own.present, np.where(shared, match, np.nan), other.present.sum(1, keepdims=True))
    swapped = ~shared & (_shifted(place, -1, np.nan) - _shifted(place, 1, -1) == 2)
    features = [
        shared,
        best,
        best * ~shared,
        (likeness * ~equal.any(1, keepdims=True)).max(2).clip(0) * ~shared,
        likeness.max(1)[pair, match] - best,
        agrees * best,
        agrees * shared,
        swapped,
        _shifted(best, 1, 0),
        _shifted(best, -1, 0),
        (own.traits[..., LEAD] * other.traits[..., LEAD][pair, match]).sum(2) * best,
        *(4 * (own.said @ vector[:, :, None])[..., 0] for vector in (own_vector, other_vector)),
    ]
    return np.concatenate([own.traits, np.stack(features, 2)], 2, dtype=np.float32)


def _shifted(rows: NDArray[Any], by: int, edge: float) -> NDArray[Any]:
    """Each term's value for the term before it (1) or after it (-1)."""
    shifted = np.roll(rows, by, 1)
    shifted[:, min(by, 0)] = edge
    return shifted


def _by_rules(pair: Pair) -> list[bool]:
    a, b = pair.a.meaning, pair.b.meaning
    return [
        *(pair.ruled == relation for relation in ("same", "opposes", "unsure")),
        a.negative != b.negative,
        a.negative and b.negative,
        a.language != b.language,
        a.revises != b.revises,
        a.standing != b.standing,
        a.compound or b.compound,
        bool(a.refused & (b.words | b.chosen) or b.refused & (a.words | a.chosen)),
        a.has_opposite_in(b),
        (DELETE in a.words) != (DELETE in b.words),
        *_overlap(_own(a, b) - a.unlisted, _own(b, a) - b.unlisted)[1:],
        *_overlap(_own(a, b), _own(b, a))[1:],
        *_overlap(a.numbers, b.numbers),
        *_overlap(a.purpose, b.purpose),
        *_overlap(a.used, b.used),
        *_overlap(a.topics, b.topics),
        *_overlap(a.chosen, b.chosen),
        *_overlap(a.timing.split(), b.timing.split()),
    ]


def _own(a: Meaning, b: Meaning) -> Words:
    return a.words - b.words - IMPLIED


def _overlap(ours: Collection[str], theirs: Collection[str]) -> tuple[bool, bool, bool]:
    """Whether they share something, whether they differ altogether, and whether only one has any."""
    shared = any(each in theirs for each in ours)
    return shared, bool(ours and theirs) and not shared, bool(ours) != bool(theirs)
