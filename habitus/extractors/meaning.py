"""Whether two statements say the same, contradict each other or only look alike.

Similarity cannot tell: "add comments" is nearer to "don't add comments" than "be concise" is to "keep it short".
So each statement is reduced to what it chooses, what it refuses, and the words that say where it applies.
"""

from __future__ import annotations

from functools import cache

from habitus.extractors.describe import profile_of
from habitus.extractors.language import languages_of
from habitus.extractors.rules import read
from habitus.extractors.vocabulary import Word, concept_of, topics, words_of
from habitus.model import Record, Relation

NEIGHBOUR_COSINE = 0.7
_TRANSLATION_COSINE = 0.78
_PARAPHRASE_COSINE = 0.9

Words = frozenset[str]
_LIGHT = frozenset(map(concept_of, ("write", "run", "create", "file", "follow", "leave", "handle", "set", "style")))
"""Left out, these seldom change what a rule means."""
_BROAD = frozenset(map(concept_of, ("frontend", "backend", "test", "server", "api", "ui", "data", "web", "script")))
"""A project uses many things for each of these, so a second choice does not replace the first."""


class Meaning(Record):
    chosen: Words = frozenset()
    """The listed alternatives, or the objects of "use", that it is for."""
    refused: Words = frozenset()
    words: Words = frozenset()
    """The other concepts of its main clause."""
    aside: Words = frozenset()
    """Those of its other clauses."""
    unlisted: Words = frozenset()
    """The words that the vocabulary lacks, which only similarity can compare across languages."""
    negative: bool = False
    numbers: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    profile: dict[str, str] = {}
    script: str = ""
    keys: tuple[str, ...] = ()


def meaning_of(text: str) -> Meaning:
    reading = read(text)
    clauses = _clauses(words_of(reading.text))
    signed = [_signed(clause) for clause in clauses]
    chosen, refused = _choices(signed)
    content = [frozenset(word.concept for word in clause if word.is_content) - chosen - refused for clause in clauses]
    words = content[0] - _LIGHT or content[0]
    named = tuple(sorted({topic for value in chosen | refused for topic in _topics_of().get(value, ())}))
    profile = {key: " ".join(w.concept for w in words_of(value) if w.is_content) or value.lower()
               for key, value in profile_of(reading).items() if key in ("name", "role")}  # fmt: skip
    keys = [*(f"topic:{name}" for name in named), *(f"profile:{key}" for key in profile)]
    keys += [f"value:{value}" for value in sorted(chosen | refused) if value not in _topics_of()]
    if words:
        keys.append("words:" + " ".join(sorted(words)))
    return Meaning(
        chosen=chosen,
        refused=refused,
        words=words,
        aside=frozenset().union(*content[1:]) - words - _LIGHT,
        unlisted=frozenset(word.concept for clause in clauses for word in clause if word.role == "other"),
        negative=_is_negative(clauses[0]),
        numbers=tuple(word.said for word in clauses[0] if word.role == "number"),
        topics=named,
        profile=profile,
        script=max((each.code for each in languages_of(text)), default=""),
        keys=tuple(keys),
    )


@cache
def _topics_of() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for topic in topics().values():
        for value in topic.values:
            found.setdefault(value, []).append(topic.name)
    return found


def _clauses(words: list[Word]) -> list[list[Word]]:
    """The main clause comes first, with any condition that leads up to it. A reason is left out."""
    clauses: list[list[Word]] = [[]]
    for word in words:
        current = clauses[-1]
        said = any(each.is_content for each in current)
        if word.role == "reason" and said:
            break
        if word.role != "pause":
            current.append(word)
        elif said and len(clauses) == 1 and current[0].role in ("when", "purpose"):
            current.insert(0, word)
        elif said:
            clauses.append([])
    return clauses


def _is_negative(clause: list[Word]) -> bool:
    """Two negations cancel: "never commit without asking" asks for asking."""
    roles = {word.role for word in clause}
    return ("not" in roles) != ("without" in roles)


def _signed(clause: list[Word]) -> list[tuple[Word, bool]]:
    """Each word, and whether the clause is for it."""
    wanted = True
    signed = []
    for word in clause:
        if word.role in ("not", "instead"):
            wanted = False
        elif word.role == "without":
            wanted = not wanted
        elif word.role == "use" and any(each.is_content and not sign for each, sign in signed):
            wanted = True
        signed.append((word, wanted))
    return signed


def _choices(clauses: list[list[tuple[Word, bool]]]) -> tuple[Words, Words]:
    found: list[tuple[str, bool]] = []
    places: list[tuple[str, bool]] = []
    for clause in clauses:
        previous = ""
        for word, wanted in clause:
            if word.concept in _topics_of():
                is_code_language = "code_language" in _topics_of()[word.concept]
                (places if is_code_language and previous != "use" else found).append((word.concept, wanted))
            elif word.role == "other" and previous in ("use", "instead") and word.said.isascii():
                found.append((word.concept, wanted))
            previous = previous if word.role == "empty" else word.role
    # "In Python" says where a rule holds, unless the language is all that the sentence is about.
    if not found and sum(word.is_content and word.concept not in _LIGHT for word, _ in clauses[0]) <= len(places) + 1:
        found = places if not _is_negative([word for word, _ in clauses[0]]) else []
    chosen = frozenset(value for value, wanted in found if wanted)
    return chosen, frozenset(value for value, _ in found) - chosen


def relate(a: Meaning, b: Meaning, cosine: float | None) -> Relation | None:
    """None means that both can hold."""
    if shared := a.profile.keys() & b.profile.keys():
        if all(a.profile[key] == b.profile[key] for key in shared):
            return "same" if a.profile == b.profile else None
        return "opposes" if "name" in shared and a.profile["name"] != b.profile["name"] else "unsure"
    if (a.chosen or a.refused) and (b.chosen or b.refused):
        return _relate_choices(a, b, cosine or 0.0)
    return _relate_words(a, b, cosine or 0.0)


def _relate_choices(a: Meaning, b: Meaning, cosine: float) -> Relation | None:
    shared = [topics()[name] for name in a.topics if name in b.topics]
    about = _LIGHT.union(*(topic.about for topic in shared))
    here, there = a.words - about, b.words - about
    same_place = here == there or _translates(a, b, here, there, cosine)
    nested = here <= there or there <= here
    rivals = any(
        (ours := a.chosen & topic.values) and (theirs := b.chosen & topic.values) and ours.isdisjoint(theirs)
        for topic in shared
    )
    if a.chosen & b.refused or b.chosen & a.refused or (rivals and a.chosen.isdisjoint(b.chosen)):
        if same_place:
            return "opposes"
        return "unsure" if nested else None
    if rivals:
        return "unsure" if nested else None
    if a.chosen == b.chosen and (a.chosen or a.refused == b.refused):
        if not same_place:
            return None
        return "opposes" if _numbers_differ(a, b) else "same"
    purpose = a.words - _BROAD - _LIGHT
    if a.chosen and b.chosen and a.chosen.isdisjoint(b.chosen) and a.words == b.words and purpose:
        return None if a.topics and b.topics else "opposes"
    return None


def _relate_words(a: Meaning, b: Meaning, cosine: float) -> Relation | None:
    here, there = a.words | a.chosen | a.refused, b.words | b.chosen | b.refused
    if not here or not there:
        return None
    if here == there or _translates(a, b, here, there, cosine):
        if a.negative != b.negative or (not a.negative and _numbers_differ(a, b)):
            return "opposes"
        return "unsure" if _numbers_differ(a, b) else "same"
    nested = here < there or there < here
    if a.negative != b.negative:
        return "unsure" if nested and len(here ^ there) <= 2 else None
    if nested and _numbers_differ(a, b):
        return "unsure"
    if nested and cosine >= _PARAPHRASE_COSINE and here ^ there <= a.unlisted | b.unlisted:
        return "same"
    return None


def _translates(a: Meaning, b: Meaning, here: Words, there: Words, cosine: float) -> bool:
    """In different languages, close in meaning, and differing only in words that the vocabulary cannot compare."""
    if a.script == b.script or cosine < _TRANSLATION_COSINE:
        return False
    ours, theirs = here - there, there - here
    return bool(ours and theirs) and (ours <= a.unlisted or theirs <= b.unlisted)


def _numbers_differ(a: Meaning, b: Meaning) -> bool:
    return bool(a.numbers and b.numbers) and a.numbers != b.numbers
