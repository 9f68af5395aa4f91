"""Whether a line says the opposite of its quotes, with their own words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, permutations

from habitus.extractors.compare.meaning import LIGHT
from habitus.extractors.language.clauses import Clause
from habitus.extractors.language.vocabulary import concepts_of, stem, words_of
from habitus.text.strings import terms

FREE = LIGHT | concepts_of("make ensure sure project code keep work thing where except")
"""These carry no meaning of their own, so a line may add them."""
_TAKES_AWAY = concepts_of("delete disable ignore")
_CLOSE = 0.7
"""A quoted clause with this share of a clause's words is the one that it was made from."""
_TOO = ("too", "quá", "太")
_TURNS = ("except", "nor", "beyond", "as")

Signs = dict[str, bool]
"""For each concept of a clause, whether the clause is for it."""


def reverses(line: str, quotes: Sequence[str]) -> bool:
    theirs = [signs for quote in quotes for signs in _signs(quote)]
    turned = any(_is_turned(signs, theirs) for signs in _signs(line))
    return turned or _swaps_order(line, quotes) or _swaps_words(line, quotes)


def _signs(text: str) -> list[Signs]:
    """To remove a thing, or to find too much of it, is to be against it."""
    clauses: list[Signs] = [{}]
    wanted = True
    for word in words_of(text):
        if word.role in ("pause", "reason") or word.said in _TURNS:
            wanted = word.said != "nor" if clauses[-1] else wanted
            clauses += [{}] if clauses[-1] else []
        elif word.role in ("not", "instead") or word.said in _TOO:
            wanted = False
        elif word.role == "without" or word.concept in _TAKES_AWAY:
            wanted = not wanted
        elif word.role == "use" and word.said in ("with", "by", "to"):
            wanted = True
        elif word.is_content and word.concept not in FREE:
            clauses[-1].setdefault(word.concept, wanted)
    return clauses


def _is_turned(own: Signs, theirs: Sequence[Signs]) -> bool:
    """The quoted clauses vote, and those that share more words count for far more."""
    votes = Counter[str]()
    for other in theirs:
        shared = own.keys() & other.keys()
        for concept in shared:
            votes[concept] += len(shared) ** 3 * (1 if own[concept] == other[concept] else -1)
    if any(vote <= -(max(2, _CLOSE * len(own)) ** 3) for vote in votes.values()):
        return True
    # Among loose matches, one stray word of a long clause decides nothing.
    sides = (sum(vote for concept, vote in votes.items() if own[concept] == side) for side in (True, False))
    return any(vote < 0 and (vote < -1 or len(own) < 3) for vote in sides)


def _swaps_order(line: str, quotes: Sequence[str]) -> bool:
    ours, theirs = _order(line), [_order(quote) for quote in quotes]
    return sum((b, a) in each for each in theirs for a, b in ours) > sum(
        pair in each for each in theirs for pair in ours
    )


def _order(text: str) -> set[tuple[str, str]]:
    """Pairs of what comes earlier and what comes later, by a word between them that says so."""
    words, pairs = words_of(text), set()
    for at, word in enumerate(words):
        if word.role in ("before", "after") or word.said in ("then", "first", "再"):
            left, right = Clause(words[:at]).concepts - FREE, Clause(words[at:]).concepts - FREE
            # In Chinese "before" follows its occasion.
            forwards = (word.role != "after") == (word.role == "empty" or word.said.isascii() or " " in text)
            pairs |= {(a, b) if forwards else (b, a) for a in left - right for b in right - left}
    return pairs


def _swaps_words(line: str, quotes: Sequence[str]) -> bool:
    """Whether two words have changed places: each now has the neighbour that the other had."""
    for step in (1, -1):
        said = {pair for quote in quotes for pair in pairwise([*map(stem, terms(quote))][::step])}
        new = set(pairwise([*map(stem, terms(line))][::step])) - said
        if any((p, b) in said and (q, a) in said for (p, a), (q, b) in permutations(new, 2) if a != b and p != q):
            return True
    return False
