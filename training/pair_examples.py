"""Labelled pairs of statements, made from the model-written subjects in `subjects/`.

A subject is a block of up to three lines, with ` | ` between sentences:

    = sentences that say one thing
    ! sentences that say one other thing, which rules out the first
    ~ sentences that look alike, but each of which can hold beside all the others
"""

from __future__ import annotations

import random
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from habitus.extractors.compare.alignment import Pair
from habitus.extractors.compare.meaning import IMPLIED, LIGHT, meaning_of
from habitus.extractors.compare.reconciler import LEAST_COSINE, Neighbours, Reconciler, Wording
from habitus.extractors.embedding.encoder import Encoder
from habitus.extractors.language.files import main_language
from habitus.extractors.language.vocabulary import Word, topics_by_value, words_of
from habitus.extractors.language.wording import lasting_part

FOLDS = 5
SAME, OPPOSES, BOTH = range(3)

_SUBJECTS = Path(__file__).parent / "subjects"
_STRANGERS = 4500
_SURELY_APART = 0.6
"""Subjects overlap now and then, so sentences of two that are nearer than this may be related after all."""


class Subject(NamedTuple):
    stated: list[str]
    rivals: list[str]
    lookalikes: list[str]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.stated[0].encode()) % FOLDS

    def pairs(self) -> Iterator[tuple[str, str, int]]:
        for found, label in (
            (combinations(self.stated, 2), SAME),
            (combinations(self.rivals, 2), SAME),
            (product(self.stated, self.rivals), OPPOSES),
            (product(self.stated + self.rivals, self.lookalikes), BOTH),
        ):
            yield from ((first, second, label) for first, second in found)


class Example(NamedTuple):
    first: str
    second: str
    label: int
    fold: int
    pair: Pair


def subjects() -> list[Subject]:
    blocks = [block for path in sorted(_SUBJECTS.glob("*.txt")) for block in path.read_text("utf-8").split("\n\n")]
    lines = [{line[0]: line[2:].split(" | ") for line in block.splitlines()} for block in blocks]
    return [Subject(*(each.get(mark, []) for mark in "=!~")) for each in lines]


def examples(encoder: Encoder) -> list[Example]:
    """Those of the pairs that the model would be asked about."""
    written = subjects()
    owners = {sentence: subject for subject in written for part in subject for sentence in part}
    wordings = _wordings(list(owners), encoder)
    labelled = [pair for subject in written for pair in subject.pairs()]
    swapped = list(_with_a_word_swapped(written))
    labelled += [(first, second, BOTH) for first, second in swapped + _strangers(wordings, owners)]
    wordings |= _wordings(sorted({second for _, second in swapped}), encoder)
    neighbours = [_neighbours(wordings[first], wordings[second]) for first, second, _ in labelled]
    pairs = zip(labelled, Reconciler(encoder).pairs(neighbours), strict=True)
    return [Example(*row, owners[row[0]].fold, pair) for row, pair in pairs if pair]


def _wordings(sentences: list[str], encoder: Encoder) -> dict[str, Wording]:
    texts = [lasting_part(sentence) for sentence in sentences]
    return dict(zip(sentences, map(Wording, texts, map(meaning_of, texts), encoder.embed(texts)), strict=True))


def _with_a_word_swapped(written: list[Subject]) -> Iterator[tuple[str, str]]:
    """Restatements and rivals, spoilt: a concept that both sentences name becomes another in the second."""
    chance = random.Random(0)
    words = {text: _plain_concepts(text) for subject in written for text in subject.stated + subject.rivals}
    pool = defaultdict(list)
    for text, found in words.items():
        pool[main_language(text)] += [word for word in found if word.said.isascii() == text.isascii()]
    for subject in written:
        for second in subject.stated[1:] + subject.rivals:
            firsts = [first for first in subject.stated if first != second]
            named = {word.concept for first in firsts for word in words[first]}
            if shared := [word for word in words[second] if word.concept in named]:
                old, new = chance.choice(shared), chance.choice(pool[main_language(second)])
                if new.concept not in named:
                    yield from ((first, second.replace(old.said, new.said)) for first in firsts[:2])


def _plain_concepts(text: str) -> list[Word]:
    listed = (word for word in words_of(text) if word.role == "concept" and word.said in text)
    return [word for word in listed if word.concept not in LIGHT | IMPLIED and word.concept not in topics_by_value()]


def _neighbours(a: Wording, b: Wording) -> Neighbours:
    return Neighbours(a, b, float(a.vector @ b.vector))


def _strangers(wordings: dict[str, Wording], owners: dict[str, Subject]) -> list[tuple[str, str]]:
    """Sentences on different subjects of one fold, since a store holds mostly such pairs."""
    sentences = list(wordings)
    vectors = np.stack([wording.vector for wording in wordings.values()])
    cosines = np.triu(vectors @ vectors.T, 1)
    near = [(sentences[i], sentences[j]) for i, j in np.argwhere((cosines >= LEAST_COSINE) & (cosines < _SURELY_APART))]
    apart = [(a, b) for a, b in near if owners[a] is not owners[b] and owners[a].fold == owners[b].fold]
    return random.Random(0).sample(apart, _STRANGERS)
