"""Relates statements that are neighbours, by the rules and, with the default encoder, the pair model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from habitus.extractors.compare.alignment import Pair, Side
from habitus.extractors.compare.likeness import are_alike
from habitus.extractors.compare.meaning import Meaning
from habitus.extractors.compare.pairs import chances_of, decide
from habitus.extractors.compare.relating import NEIGHBOUR_COSINE, is_settled_by_rules, relate
from habitus.extractors.compare.terms import terms_of
from habitus.extractors.embedding.encoder import Encoder, Vectors
from habitus.extractors.embedding.weights import shipped_weights
from habitus.model import Relation

LEAST_COSINE = 0.35
"""Below this, two statements are compared only if they share a key."""
_BATCH = 2048


class Wording(NamedTuple):
    text: str
    meaning: Meaning
    vector: Vectors


class Neighbours(NamedTuple):
    a: Wording
    b: Wording
    cosine: float

    @property
    def ruled(self) -> Relation | None:
        settled = is_settled_by_rules(self.a.meaning, self.b.meaning)
        return (
            relate(self.a.meaning, self.b.meaning, self.cosine) if self._within(NEIGHBOUR_COSINE) or settled else None
        )

    @property
    def suit_the_model(self) -> bool:
        """It was fitted on stated rules and facts. Most texts are passing instructions, and are left to the rules."""
        a, b = self.a.meaning, self.b.meaning
        return (a.explicit or b.explicit) and self._within(LEAST_COSINE) and not is_settled_by_rules(a, b)

    def _within(self, cosine: float) -> bool:
        return self.cosine >= cosine or not set(self.a.meaning.keys).isdisjoint(self.b.meaning.keys)


class Reconciler:
    """It keeps the terms of every text that it has seen, so one serves for one piece of work."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._sides: dict[str, Side | None] = {}

    def relate(self, neighbours: Iterable[Neighbours]) -> Iterator[tuple[Neighbours, Relation]]:
        """Leaves out those that can both hold. Each relation depends on its two statements alone."""
        rest = iter(neighbours)
        while batch := list(islice(rest, _BATCH)):
            pairs = self.pairs(batch)
            asked = [pair for pair in pairs if pair]
            chances = iter(chances_of(asked, shipped_weights("pairs")) if asked else ())
            for each, pair in zip(batch, pairs, strict=True):
                if relation := (decide(pair, next(chances)) if pair else each.ruled) or self._likeness(each):
                    yield each, relation

    def pairs(self, neighbours: Sequence[Neighbours]) -> list[Pair | None]:
        """Each as the model takes it, or None if the model has no say."""
        suited = [each if self._encoder.is_default and each.suit_the_model else None for each in neighbours]
        new = {side.text: side for each in suited if each for side in each[:2] if side.text not in self._sides}
        for wording, terms in zip(new.values(), terms_of(list(new), self._encoder), strict=True):
            self._sides[wording.text] = terms and Side(wording.meaning, wording.vector, terms)
        return [each and self._pair(each) for each in suited]

    def _likeness(self, neighbours: Neighbours) -> Relation | None:
        a, b = neighbours.a.meaning, neighbours.b.meaning
        fitted = self._encoder.is_default and not is_settled_by_rules(a, b)
        return "alike" if fitted and are_alike(a, b, neighbours.cosine) else None

    def _pair(self, neighbours: Neighbours) -> Pair | None:
        a, b = self._sides[neighbours.a.text], self._sides[neighbours.b.text]
        return Pair(a, b, neighbours.ruled) if a and b else None
