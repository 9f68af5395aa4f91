"""A small fitted model that says how two statements are related, and the guards on what it may decide."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from habitus.extractors.compare.alignment import Alignment, Pair, align
from habitus.extractors.compare.meaning import DELETE, Meaning
from habitus.extractors.embedding.encoder import Vectors
from habitus.model import Relation

Weights = Mapping[str, Vectors]
"""Each holds the same tensor of several networks, whose answers are averaged."""

_BATCH = 128
_REMOTE, _UNLIKELY, _POSSIBLE, _LIKELY, _SURE = 0.05, 0.2, 0.4, 0.65, 0.85
_SOME, _MUCH = 0.25, 0.5
"""Shares of the two statements' concepts that both name."""
_UNRELATED_COSINE, _ONE_SUBJECT_COSINE = 0.25, 0.45


class Chances(NamedTuple):
    same: float
    opposes: float
    both: float


def chances_of(pairs: Sequence[Pair], weights: Weights) -> list[Chances]:
    batches = (align(pairs[at : at + _BATCH]) for at in range(0, len(pairs), _BATCH))
    return [Chances(*row) for batch in batches for row in _run(batch, weights).astype(float).round(3).tolist()]


def decide(pair: Pair, chances: Chances) -> Relation | None:
    """A wrong merge or replacement loses a rule, and a miss only keeps one too many."""
    a, b = pair.a.meaning, pair.b.meaning
    if pair.ruled == "same":
        return "unsure" if chances.same < _UNLIKELY or chances.opposes >= _POSSIBLE else "same"
    if pair.ruled == "opposes":
        return "unsure" if chances.opposes < _UNLIKELY else "opposes"
    # Nearly every reversal says that something changes, so with such words less doubt is allowed.
    changes = a.standing or b.standing or a.revises or b.revises
    tolerated = _REMOTE if changes and chances.same < _SURE else _UNLIKELY
    if chances.same >= _LIKELY and chances.opposes < tolerated and not _may_be_reversed(a, b):
        return "same"
    if {a.activity, b.activity} == {"show", "store"}:
        return pair.ruled
    if _replaces(pair, chances):
        return "opposes"
    if a.profile.keys() & b.profile.keys():
        return pair.ruled
    if a.revises or b.revises:
        # A change of mind settles an unsure conflict, so here a flag would not be harmless.
        return pair.ruled if chances.opposes >= _POSSIBLE else None
    doubtful = chances.both < _SURE if pair.ruled else chances.opposes >= _POSSIBLE and _overlap(a, b) >= _MUCH
    return "unsure" if doubtful else None


def _overlap(a: Meaning, b: Meaning) -> float:
    return 2 * len(a.named & b.named) / (len(a.named) + len(b.named) or 1)


def _replaces(pair: Pair, chances: Chances) -> bool:
    """Only if the two name something in common, and their words show a change."""
    a, b = pair.a.meaning, pair.b.meaning
    if a.compound or b.compound or (a.negative and b.negative) or _overlap(a, b) < _SOME:
        return False
    cosine = pair.a.vector @ pair.b.vector
    if cosine < _UNRELATED_COSINE or (a.chosen and a.chosen == b.chosen and a.numbers == b.numbers):
        return False
    if a.revises or b.revises or a.standing or b.standing:
        alike = _overlap(a, b) >= _MUCH
        comparable = alike or all(each.used or each.chosen or each.numbers for each in (a, b))
        if not pair.ruled and not (comparable and cosine >= _ONE_SUBJECT_COSINE):
            return chances.opposes >= _SURE
        return chances.opposes >= (_POSSIBLE if alike and (a.revises or b.revises) else _LIKELY)
    return a.negative != b.negative and chances.opposes >= _SURE


def _may_be_reversed(a: Meaning, b: Meaning) -> bool:
    """However alike they read, a difference in any of these may be a reversal."""
    ours, theirs = a.chosen - b.chosen, b.chosen - a.chosen
    return bool(
        a.negative != b.negative
        or a.has_opposite_in(b)
        or (DELETE in a.words) != (DELETE in b.words)
        or (a.numbers and b.numbers and a.numbers != b.numbers)
        or (ours and theirs)
        or (not a.refused & b.refused and (ours & b.refused or theirs & a.refused or a.revises != b.revises))
    )


def _run(seen: Alignment, weights: Weights) -> Vectors:
    """Each term is weighed, then each side, then the pair. Nothing depends on which side is which."""

    def layer(name: str, given: Vectors) -> Vectors:
        weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        flat = given.reshape(len(given), -1, given.shape[-1]) @ weight.swapaxes(1, 2) + bias[:, None]
        return flat.reshape(len(weight), *given.shape[1:-1], -1)

    terms = layer("term", seen.terms[None]).clip(0) * seen.present[..., None]
    whole = np.broadcast_to(seen.whole, (len(terms), *seen.whole.shape))
    sides = layer("side", np.concatenate([terms.sum(3) / 3, terms.max(3), np.stack([whole, whole], 2)], 3)).clip(0)
    odds = np.exp(layer("answer", layer("pair", np.concatenate([sides.max(2), sides.min(2), whole], 2)).clip(0)))
    return np.asarray((odds / odds.sum(2, keepdims=True)).mean(0), np.float32)
