"""What a statement chooses, what it refuses, and the words that say where it applies.

Similarity cannot tell a repeat from a reversal: "add comments" is nearer to "don't add comments" than "be concise" is
to "keep it short". So `relate` compares these parts, and similarity only vouches for words that it cannot.
"""

from __future__ import annotations

from pydantic import Field

from habitus.extractors.clauses import Clause, clauses_of
from habitus.extractors.describe import profile_of
from habitus.extractors.language import main_language
from habitus.extractors.rules import read
from habitus.extractors.vocabulary import concept_of, topics, topics_by_value, words_of
from habitus.model import Record, Relation

NEIGHBOUR_COSINE = 0.7
_TRANSLATION_COSINE = 0.78
_PARAPHRASE_COSINE = 0.88
_MOST_WORDS_IN_KEYS = 5

Words = frozenset[str]


def _concepts(names: str) -> Words:
    return frozenset(map(concept_of, names.split()))


_LIGHT = _concepts("write run create file follow leave handle set style say show provide storage")
"""Left out, these seldom change what a rule means."""
_ANSWER = concept_of("answer")
_BROAD = _concepts("frontend backend test server api ui data web script production performance security")
"""A project uses many things for each of these, so a second choice does not replace the first."""


class Meaning(Record):
    chosen: Words = frozenset()
    """The listed alternatives that it is for."""
    refused: Words = frozenset()
    """Those that it is against, and whatever follows "instead of"."""
    words: Words = frozenset()
    """The other concepts of its main clause."""
    used: Words = frozenset()
    """The object of "use" or "choose", where that is no listed alternative."""
    purpose: Words = frozenset()
    qualities: Words = frozenset()
    """The words that stand straight before another: "main" in "the main branch"."""
    placed: Words = frozenset()
    """What it puts or stores somewhere."""
    unlisted: Words = frozenset()
    """The words that the vocabulary lacks."""
    negative: bool = False
    numbers: tuple[str, ...] = ()
    timing: str = ""
    compound: bool = False
    """Another clause says something of its own, which a merge or a replacement would lose."""
    revises: bool = False
    topics: tuple[str, ...] = ()
    profile: dict[str, str] = Field(default_factory=dict)
    language: str = ""
    keys: tuple[str, ...] = ()


def meaning_of(text: str) -> Meaning:
    reading = read(text)
    main, *others = clauses = clauses_of(reading.text)
    chosen, refused = _choices(clauses)
    content = main.concepts - chosen - refused
    words = content - _LIGHT or (frozenset() if chosen else content)
    named = tuple(sorted({topic for value in chosen | refused for topic in topics_by_value().get(value, ())}))
    about = _LIGHT.union(*(topics()[name].about for name in named))
    profile = {key: _identity(value) for key, value in profile_of(reading).items() if key in ("name", "role")}
    used, placed = main.used & words, main.placed - _LIGHT
    keys = [f"topic:{name}" for name in named] + [f"profile:{key}" for key in profile]
    keys += [f"words:{' '.join(sorted(part))}" for part in (*_near_sets(words), placed, used) if part]
    keys += [f"words:{value}" for value in sorted(refused)]
    return Meaning(
        chosen=chosen,
        refused=refused,
        words=words,
        used=used,
        purpose=main.purpose & words - _BROAD - topics()["code_language"].values,
        qualities=main.qualities,
        placed=placed,
        unlisted=frozenset(word.concept for word in main.words if word.role == "other"),
        negative=main.negative,
        numbers=tuple(word.said for word in main.words if word.role == "number"),
        timing=next((word.role for word in main.words if word.role in ("before", "after")), ""),
        compound=any(each.is_rule and each.concepts - chosen - refused - words - about for each in others),
        revises=reading.has("revises"),
        topics=named,
        profile=profile,
        language=main_language(text),
        keys=tuple(dict.fromkeys(keys)),
    )


def _identity(value: str) -> str:
    return " ".join(sorted(word.concept for word in words_of(value) if word.is_content)) or value.lower()


def _near_sets(words: Words) -> list[Words]:
    """Two statements that differ in one word share one of these."""
    return [words, *(words - {word} for word in sorted(words) if len(words) <= _MOST_WORDS_IN_KEYS)]


def _choices(clauses: list[Clause]) -> tuple[Words, Words]:
    code_languages = topics()["code_language"].values
    found = [pair for clause in clauses for pair in clause.signed if pair[0] in topics_by_value()]
    # "In Python" says where a rule holds, unless the language is what is used, or all that the sentence is about.
    main = clauses[0]
    alone = not main.negative and len(main.concepts - _LIGHT - code_languages) <= 1 and not main.used - code_languages
    if not (alone and all(value in code_languages for value, _ in found)):
        used = frozenset().union(*(clause.used | clause.replaced for clause in clauses if not clause.without))
        found = [(value, wanted) for value, wanted in found if value not in code_languages or value in used]
    chosen = frozenset(value for value, wanted in found if wanted)
    return chosen, frozenset(value for value, _ in found).union(*(clause.replaced for clause in clauses)) - chosen


def relate(a: Meaning, b: Meaning, cosine: float | None) -> Relation | None:
    """None means that both can hold. The order of `a` and `b` does not matter."""
    if shared := a.profile.keys() & b.profile.keys():
        if all(a.profile[key] == b.profile[key] for key in shared):
            return "same" if a.profile == b.profile else None
        return "opposes" if a.profile.keys() == b.profile.keys() == {"name"} else "unsure"
    if a.timing and b.timing and a.timing != b.timing:
        return None
    if any(name in b.topics for name in a.topics):
        relation = _relate_choices(a, b, cosine or 0.0)
    else:
        relation = _relate_words(a, b, cosine or 0.0) or _relate_unlisted_choices(a, b)
    if a.compound or b.compound:
        return None if relation in ("same", None) else "unsure"
    return relation


def _relate_choices(a: Meaning, b: Meaning, cosine: float) -> Relation | None:
    shared = [topics()[name] for name in a.topics if name in b.topics]
    ours, theirs = a.chosen - b.chosen, b.chosen - a.chosen
    contested = [topic for topic in shared if ours & topic.values and theirs & topic.values]
    about = _LIGHT.union(*(topic.about for topic in contested or shared))
    here, there = a.words - about, b.words - about
    # "Answer in Vietnamese" is not a general case of "write comments in English".
    apart = any(words and _ANSWER in other.words - own.words for words, own, other in ((here, a, b), (there, b, a)))
    same_place = here == there or _translates(a, b, here, there, cosine)
    nested = (here <= there or there <= here) and not apart
    if contested or a.chosen & b.refused or b.chosen & a.refused:
        values = frozenset().union(*(topic.values for topic in shared))
        if same_place and not (ours | theirs) - values:
            return "opposes"
        return "unsure" if same_place or nested else None
    # Once a choice has been given a place, naming it again with a word more or less is no new rule.
    reworded = nested and here ^ there <= a.unlisted | b.unlisted and a.words & b.words and cosine >= NEIGHBOUR_COSINE
    if a.chosen == b.chosen and (a.chosen or a.refused == b.refused) and (same_place or reworded):
        return "opposes" if _numbers_differ(a, b) else "same"
    return None


def _relate_words(a: Meaning, b: Meaning, cosine: float) -> Relation | None:
    here, there = (each.words | each.chosen | (each.refused if each.negative else frozenset()) for each in (a, b))
    if not here or not there:
        return None
    if here == there or _translates(a, b, here, there, cosine):
        if a.negative != b.negative:
            return "opposes"
        return ("unsure" if a.negative else "opposes") if _numbers_differ(a, b) else "same"
    nested = here < there or there < here
    if a.negative != b.negative:
        return "unsure" if nested and len(here ^ there) <= 2 else None
    if nested and _numbers_differ(a, b):
        return "unsure"
    if nested and cosine >= _PARAPHRASE_COSINE and here ^ there <= a.unlisted | b.unlisted:
        return "same"
    return None


def _relate_unlisted_choices(a: Meaning, b: Meaning) -> Relation | None:
    """Two things for one purpose, or two places for one thing."""
    if a.negative or b.negative:
        return None
    ours, theirs = a.used | a.chosen, b.used | b.chosen
    here, there = a.words - ours, b.words - theirs
    if ours & b.refused or theirs & a.refused:
        return "opposes" if here <= there or there <= here else None
    if a.chosen and b.chosen:
        return None
    if ours and theirs and ours.isdisjoint(theirs) and here == there and (a.purpose or b.purpose):
        return "opposes"
    if a.placed and a.placed == b.placed and a.words | a.chosen != b.words | b.chosen:
        return "opposes" if (a.words & b.words) <= a.placed else "unsure"
    old, new = (a.words | a.chosen) - b.words, (b.words | b.chosen) - a.words
    if len(old) != 1 or len(new) != 1 or not a.words & b.words:
        return None
    return "unsure" if a.revises or b.revises or (old <= a.qualities and new <= b.qualities) else None


def _translates(a: Meaning, b: Meaning, here: Words, there: Words, cosine: float) -> bool:
    """In different languages, close in meaning, and differing only in words that the vocabulary cannot compare."""
    if a.language == b.language or cosine < _TRANSLATION_COSINE:
        return False
    ours, theirs = here - there, there - here
    return bool(ours and theirs) and (ours <= a.unlisted or theirs <= b.unlisted)


def _numbers_differ(a: Meaning, b: Meaning) -> bool:
    return bool(a.numbers and b.numbers) and a.numbers != b.numbers
