"""What a statement chooses, what it refuses, and the words that say where it applies."""

from __future__ import annotations

from functools import lru_cache
from itertools import dropwhile, product
from typing import Literal

from pydantic import Field

from habitus.extractors.language.clauses import Clause, clauses_of
from habitus.extractors.language.describe import profile_of
from habitus.extractors.language.files import main_language
from habitus.extractors.language.naming import LITERAL, NamingRule, naming_rules
from habitus.extractors.language.retractions import retraction_in
from habitus.extractors.language.rules import read
from habitus.extractors.language.vocabulary import concept_of, concepts_of, opposites, topics, topics_by_value, words_of
from habitus.model import Record

_MOST_WORDS_IN_KEYS = 5
_INTRODUCE = ("use", "purpose", "where", "instead")

Words = frozenset[str]

LIGHT = concepts_of("write run create file follow leave handle set style say show provide storage target call")
"""Left out, these seldom change what a rule means."""
_ACTIVITIES = {
    concept: activity
    for activity, names in {"run": "run", "make": "write create", "show": "show", "store": "storage"}.items()
    for concept in concepts_of(names)
} | {"place": "store"}
DELETE = concept_of("delete")
IMPLIED = concepts_of("answer format text word content output task silent list install question request")
"""Said by one statement alone, these spell out what the other takes for granted."""
MEASURES = concepts_of("max length long last size")
"""Beside a number, these only say what kind of number it is."""
LEVELS = concepts_of("beginner expert")
_SKILLS = LEVELS | concepts_of("learn know developer student teacher fluent")
ACTS = concepts_of("validate backup delete edit test support commit monitor encrypt check update log read review show")
"""These can be done to several alternatives: backing up MySQL does not stop one backing up MongoDB."""
_BROAD = concepts_of("frontend backend test server api ui data web script production performance security")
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
    acted_on: bool = False
    """What it names is the object of an act, not a choice."""
    activity: str = ""
    """What the light verb that `words` leaves out is about: `run`, `make`, `show` or `store`."""
    qualities: Words = frozenset()
    """The words that stand straight before another: "main" in "the main branch"."""
    placed: Words = frozenset()
    """What it puts or stores somewhere."""
    unlisted: Words = frozenset()
    """The words that the vocabulary lacks."""
    negative: bool = False
    numbers: tuple[str, ...] = ()
    timing: str = ""
    occasion: Words = frozenset()
    """The concepts that follow "before" or "after"."""
    compound: bool = False
    """Another clause says something of its own, which a merge or a replacement would lose."""
    revises: bool = False
    standing: bool = False
    """It says "from now on", which hints that things were otherwise before."""
    explicit: bool = False
    """It is worded as a rule, a decision or a fact about the person."""
    topics: tuple[str, ...] = ()
    profile: dict[str, str] = Field(default_factory=dict)
    language: str = ""
    content: Words = frozenset()
    """The concepts of all its clauses."""
    literals: Words = frozenset()
    """What it gives in quotes."""
    naming: tuple[NamingRule, ...] = ()
    retracts: Literal["", "rule", "ban"] = ""
    """Whether it takes a memory back: any rule about `content`, or only a ban of it."""
    keys: tuple[str, ...] = ()
    """Two statements that share one are neighbours, whatever their cosine."""

    @property
    def named(self) -> Words:
        return self.words | self.chosen | self.refused

    def has_opposite_in(self, other: Meaning) -> bool:
        here, there = self.named | {self.activity}, other.named | {other.activity}
        return any(frozenset(pair) in opposites() for pair in product(here - there, there - here))


@lru_cache(maxsize=50_000)
def meaning_of(text: str) -> Meaning:
    reading = read(text)
    if taken_back := retraction_in(text):
        subject = meaning_of(taken_back.subject)
        return subject.model_copy(update={"retracts": "ban" if taken_back.only_a_ban else "rule", "explicit": True})
    main, *others = clauses = clauses_of(reading.text)
    chosen, refused = _choices(clauses)
    content = main.concepts - chosen - refused
    words = content - LIGHT or (frozenset() if chosen else content)
    named = tuple(sorted({topic for value in chosen | refused for topic in topics_by_value().get(value, ())}))
    about = LIGHT.union(*(topics()[name].about for name in named))
    profile = {key: _identity(value) for key, value in profile_of(reading).items() if key in ("name", "role")}
    timed = list(dropwhile(lambda word: word.role not in ("before", "after"), main.words))
    used, placed = main.used & words, main.placed - LIGHT
    keys = [f"topic:{name}" for name in named] + [f"profile:{key}" for key in profile]
    keys += [f"words:{' '.join(sorted(part))}" for part in (*_near_sets(words), placed, used) if part]
    keys += [f"words:{value}" for value in sorted(refused)]
    keys += [f"words:{' '.join(sorted(core))}"] if (core := words - IMPLIED - MEASURES - {DELETE}) else []
    naming = naming_rules(reading.text)
    keys += [f"naming:{rule.thing} {rule.side}" for rule in naming]
    return Meaning(
        content=frozenset().union(*(clause.concepts for clause in clauses)),
        literals=frozenset(LITERAL.findall(text)),
        naming=tuple(naming),
        chosen=chosen,
        refused=refused,
        words=words,
        used=used,
        purpose=main.purpose & words - _BROAD - topics()["code_language"].values,
        acted_on=bool(main.concepts & ACTS - (about - LIGHT))
        and not any(word.role in _INTRODUCE for word in main.words),
        activity=next((_ACTIVITIES[word.concept] for word in main.words if word.concept in _ACTIVITIES), ""),
        qualities=main.qualities,
        placed=placed,
        unlisted=frozenset(word.concept for word in main.words if word.role == "other"),
        negative=main.negative,
        numbers=tuple(word.concept for word in main.words if word.role == "number"),
        timing=timed[0].role if timed else "",
        occasion=Clause(timed).concepts - LIGHT,
        compound=any(_says_more(each, chosen | refused | words, about) for each in others),
        revises=reading.has("revises"),
        standing=reading.has("standing"),
        explicit=reading.explicit,
        topics=named,
        profile=profile,
        language=main_language(text),
        keys=tuple(dict.fromkeys(keys)),
    )


def _says_more(clause: Clause, said: Words, about: Words) -> bool:
    """One that takes up what was said and adds a single word only spells it out."""
    return clause.is_rule and len(clause.concepts - said - about) > bool(clause.concepts & said)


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
    alone = not main.negative and len(main.concepts - LIGHT - code_languages) <= 1 and not main.used - code_languages
    if main.concepts & _SKILLS:
        found = [pair for pair in found if pair[0] not in code_languages | topics()["language"].values]
    elif not (alone and all(value in code_languages for value, _ in found)):
        used = frozenset().union(*(clause.used | clause.replaced for clause in clauses if not clause.without))
        found = [(value, wanted) for value, wanted in found if value not in code_languages or value in used]
    chosen = frozenset(value for value, wanted in found if wanted)
    return chosen, frozenset(value for value, _ in found).union(*(clause.replaced for clause in clauses)) - chosen
