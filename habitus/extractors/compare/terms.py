"""A statement as a short row of content words, each with a vector and with its place in the grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from habitus.extractors.compare.meaning import ACTS, IMPLIED, LIGHT
from habitus.extractors.embedding.encoder import Encoder, Vectors
from habitus.extractors.language.clauses import Clause, clauses_of
from habitus.extractors.language.vocabulary import Word, topics_by_value
from habitus.text.strings import CJK

MOST_TERMS = 9
_LEADS = ("use", "purpose", "where", "when", "before", "after", "instead", "not", "without", "place")
LEAD = slice(-len(_LEADS), None)
"""The traits that say which word of grammar leads up to a term."""

_NAME = re.compile(r"(?<=[^.!?] )[a-z]{0,20}[A-Z][A-Za-z0-9]*")
_UNSPACED = re.compile(f"[{CJK}]")


class Terms(NamedTuple):
    """A row for each term."""

    present: NDArray[np.bool_]
    concept: NDArray[np.int64]
    """Equal for equal concepts, within one process."""
    wanted: NDArray[np.bool_]
    said: Vectors
    meant: Vectors
    """The vector of a listed word's concept, which is the same in every language."""
    traits: Vectors


class _Term(NamedTuple):
    word: Word
    wanted: bool
    traits: tuple[bool, ...]


def terms_of(texts: Sequence[str], encoder: Encoder) -> list[Terms | None]:
    """None for a text with no terms, or with too many to compare."""
    rows = [list(_read(text)) for text in texts]
    words = sorted({name for row in rows for term in row for name in (term.word.said, _meant(term.word))})
    pieces = dict(zip(words, encoder.pieces(words), strict=True)) if words else {}
    return [_with_vectors(row, pieces) for row in rows]


def stacked(rows: Sequence[Terms]) -> Terms:
    """The terms of many statements, each padded to `MOST_TERMS`."""
    lengths = np.array([len(row.present) for row in rows])
    present = np.arange(MOST_TERMS) < lengths[:, None]
    columns = []
    for column in map(np.concatenate, zip(*rows, strict=True)):
        columns.append(np.zeros((*present.shape, *column.shape[1:]), column.dtype))
        columns[-1][present] = column
    return Terms(*columns)


def _read(text: str) -> Iterator[_Term]:
    names = {name.lower() for name in _NAME.findall(text)}
    for number, clause in enumerate(clauses_of(text)):
        words = list(_signed_words(clause))
        content = [False, *(word.is_content for word, _ in words), False]
        lead = ""
        for at, (word, wanted) in enumerate(words):
            lead = word.role if word.role in _LEADS else lead
            if word.is_content or word.role == "number":
                kinds = (word.role == "concept", word.role == "number", word.said in names, _is_unsplit(word))
                groups = (word.concept in group for group in (topics_by_value(), LIGHT, IMPLIED, ACTS))
                place = (number == 0, content[at], content[at + 2], not any(content[: at + 1]), at == len(words) - 1)
                yield _Term(word, wanted, (wanted, *kinds, *groups, *place, *(lead == role for role in _LEADS)))


def _signed_words(clause: Clause) -> Iterator[tuple[Word, bool]]:
    """Unlisted characters that stand together are joined, for the model's tokenizer to split."""
    for unsplit, group in groupby(zip(clause.words, clause.signs, strict=True), key=lambda pair: _is_unsplit(pair[0])):
        run = list(group)
        said = "".join(word.said for word, _ in run)
        yield from [(Word(said, said, "other"), run[0][1])] if unsplit else run


def _is_unsplit(word: Word) -> bool:
    return word.role == "other" and bool(_UNSPACED.match(word.said))


def _meant(word: Word) -> str:
    return word.concept if word.role == "concept" else word.said


def _with_vectors(row: list[_Term], pieces: Mapping[str, Vectors]) -> Terms | None:
    found = []
    for word, wanted, traits in row:
        own, meant = pieces[word.said], pieces[_meant(word)]
        if not len(own) or not len(meant):
            continue
        if _is_unsplit(word):
            vectors = [(hash(piece.tobytes()), piece, piece, 1) for piece in own]
        else:
            vectors = [(hash(word.concept), own.mean(0), meant.mean(0), len(own))]
        for concept, said, listed, count in vectors:
            # A rare word has a long vector, or many pieces.
            length = np.linalg.norm(said)
            rarity = (length / 2, min(count, 4) / 2)
            all_traits = np.array([*rarity, *traits], np.float32)
            found.append((True, concept, wanted, said / length, listed / np.linalg.norm(listed), all_traits))
    return Terms(*map(np.array, zip(*found, strict=True))) if 0 < len(found) <= MOST_TERMS else None
