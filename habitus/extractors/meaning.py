"""What a statement chooses, what it refuses, and the words that say where it applies.

Similarity cannot tell a repeat from a reversal: "add comments" is nearer to "don't add comments" than "be concise" is
to "keep it short". So `relate` compares these parts, and similarity only vouches for words that it cannot.
"""

from __future__ import annotations

from itertools import dropwhile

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
_INTRODUCE = ("use", "purpose", "where", "instead")

Words = frozenset[str]


def _concepts(names: str) -> Words:
    return frozenset(map(concept_of, names.split()))


_LIGHT = _concepts("write run create file follow leave handle set style say show provide storage target call")
"""Left out, these seldom change what a rule means."""
_ACTIVITIES = {
    concept: activity
    for activity, names in {"run": "run", "make": "write create", "show": "show", "store": "storage"}.items()
    for concept in _concepts(names)
} | {"place": "store"}
_SEPARATE_ACTIVITIES = ({"run", "make"}, {"run", "show"})
_ANSWER = concept_of("answer")
_DELETE = concept_of("delete")
_IMPLIED = _concepts("answer format text word content output task silent list install question request")
"""Said by one statement alone, these spell out what the other takes for granted."""
_MOVES = _concepts("move migrate switch upgrade")
_MEASURES = _concepts("max length long last size")
"""Beside a number, these only say what kind of number it is."""
_LEVELS = _concepts("beginner expert")
_SKILLS = _LEVELS | _concepts("learn know developer student teacher fluent")
_ACTS = _concepts("validate backup delete edit test support commit monitor encrypt check update log read review show")
"""These can be done to several alternatives: backing up MySQL does not stop one backing up MongoDB."""
_MANNERS = ("frequency", "weekday", "daytime", "length", "tone", "language")
_ONE_PER_PERSON = ("city", "browser")
"""A person has one of each, but an office or a test run may have several."""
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
    timed = list(dropwhile(lambda word: word.role not in ("before", "after"), main.words))
    used, placed = main.used & words, main.placed - _LIGHT
    keys = [f"topic:{name}" for name in named] + [f"profile:{key}" for key in profile]
    keys += [f"words:{' '.join(sorted(part))}" for part in (*_near_sets(words), placed, used) if part]
    keys += [f"words:{value}" for value in sorted(refused)]
    keys += [f"words:{' '.join(sorted(core))}"] if (core := words - _IMPLIED - _MEASURES - {_DELETE}) else []
    return Meaning(
        chosen=chosen,
        refused=refused,
        words=words,
        used=used,
        purpose=main.purpose & words - _BROAD - topics()["code_language"].values,
        acted_on=bool(main.concepts & _ACTS - (about - _LIGHT))
        and not any(word.role in _INTRODUCE for word in main.words),
        activity=next((_ACTIVITIES[word.concept] for word in main.words if word.concept in _ACTIVITIES), ""),
        qualities=main.qualities,
        placed=placed,
        unlisted=frozenset(word.concept for word in main.words if word.role == "other"),
        negative=main.negative,
        numbers=tuple(word.concept for word in main.words if word.role == "number"),
        timing=timed[0].role if timed else "",
        occasion=Clause(timed).concepts - _LIGHT,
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
    if main.concepts & _SKILLS:
        found = [pair for pair in found if pair[0] not in code_languages | topics()["language"].values]
    elif not (alone and all(value in code_languages for value, _ in found)):
        used = frozenset().union(*(clause.used | clause.replaced for clause in clauses if not clause.without))
        found = [(value, wanted) for value, wanted in found if value not in code_languages or value in used]
    chosen = frozenset(value for value, wanted in found if wanted)
    return chosen, frozenset(value for value, _ in found).union(*(clause.replaced for clause in clauses)) - chosen


def relate(a: Meaning, b: Meaning, cosine: float | None) -> Relation | None:
    """None means that both can hold. The order of `a` and `b` does not matter."""
    if shared := a.profile.keys() & b.profile.keys():
        if all(a.profile[key] == b.profile[key] for key in shared):
            if a.profile != b.profile:
                return None
            here, there = (each.words | each.chosen for each in (a, b))
            # "A beginner at Rust" and "a beginner at SQL" share only the role.
            return "unsure" if "name" not in shared and here - there and there - here else "same"
        if bool(a.words & _LEVELS) != bool(b.words & _LEVELS):
            return None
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
    about = _LIGHT.union(_MOVES, *(topic.about for topic in contested or shared))
    here, there = a.words - about, b.words - about
    # "Answer in Vietnamese" is not a general case of "write comments in English".
    apart = any(words and _ANSWER in other.words - own.words for words, own, other in ((here, a, b), (there, b, a)))
    same_place = here == there or (not apart and _spells_out(here, there)) or _translates(a, b, here, there, cosine)
    nested = (here <= there or there <= here) and not apart
    if contested and {a.activity, b.activity} == {"show", "store"}:
        return None
    if contested or a.chosen & b.refused or b.chosen & a.refused:
        values = frozenset().union(*(topic.values for topic in shared))
        names = {topic.name for topic in contested}
        objects = a.acted_on and b.acted_on and names and names.isdisjoint(_MANNERS)
        several = objects or (here and names.intersection(_ONE_PER_PERSON))
        if same_place and not several and not (ours | theirs) - values:
            return "opposes"
        return "unsure" if same_place or nested else None
    # Once a choice has been given a place, naming it again with a word more or less is no new rule.
    reworded = nested and here ^ there <= a.unlisted | b.unlisted and a.words & b.words and cosine >= NEIGHBOUR_COSINE
    if a.chosen == b.chosen and (a.chosen or a.refused == b.refused) and (same_place or reworded):
        return _relate_numbers(a, b)
    return None


def _relate_words(a: Meaning, b: Meaning, cosine: float) -> Relation | None:
    here, there = (each.words | each.chosen | (each.refused if each.negative else frozenset()) for each in (a, b))
    if not here or not there or {a.activity, b.activity} in _SEPARATE_ACTIVITIES:
        return None
    if (
        a.negative != b.negative
        and a.timing == b.timing
        and _removes(*((there, here) if a.negative else (here, there)))
    ):
        return "same"
    if a.numbers and b.numbers:
        here, there = here - _MEASURES or here, there - _MEASURES or there
    if _spells_out(here, there) or _translates(a, b, here, there, cosine):
        reordered = a.language == b.language and a.occasion and b.occasion and a.occasion.isdisjoint(b.occasion)
        if a.negative != b.negative:
            return "unsure" if reordered else "opposes"
        if reordered:
            return "opposes"
        return _relate_numbers(a, b)
    nested = here < there or there < here
    if a.negative != b.negative:
        return "unsure" if nested and len(here ^ there) <= 2 else None
    if nested and _numbers_differ(a, b):
        return "unsure"
    if nested and cosine >= _PARAPHRASE_COSINE and here ^ there <= a.unlisted | b.unlisted:
        return "same"
    return None


def _spells_out(here: Words, there: Words) -> bool:
    """The same words, but for some that go without saying."""
    shared, extra = here & there, here ^ there
    nested = bool(shared) and (here < there or there < here)
    return not extra or (nested and extra <= (_IMPLIED if len(shared) > 1 else {_ANSWER}))


def _removes(wanted: Words, forbidden: Words) -> bool:
    """To say "always remove X" is to say "never leave X"."""
    return _DELETE not in forbidden and wanted == forbidden | {_DELETE}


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
        # Two names rule each other out. Two ordinary words, or two qualities of one thing, may well not.
        names = all(each.used <= each.unlisted - each.qualities for each in (a, b))
        return "opposes" if names else "unsure"
    if a.placed and a.placed == b.placed and a.words | a.chosen != b.words | b.chosen:
        return "opposes" if (a.words & b.words) <= a.placed else "unsure"
    old, new = (a.words | a.chosen) - b.words, (b.words | b.chosen) - a.words
    if len(old) != 1 or len(new) != 1 or not a.words & b.words - _ACTS:
        return None
    return "unsure" if a.revises or b.revises or (old <= a.qualities and new <= b.qualities) else None


def _translates(a: Meaning, b: Meaning, here: Words, there: Words, cosine: float) -> bool:
    """In different languages, close in meaning, and differing only in words that the vocabulary cannot compare."""
    if a.language == b.language or cosine < _TRANSLATION_COSINE:
        return False
    ours, theirs = here - there, there - here
    unknown = (ours <= a.unlisted, theirs <= b.unlisted)
    return bool(ours and theirs) and (all(unknown) or (any(unknown) and cosine >= _PARAPHRASE_COSINE))


def _relate_numbers(a: Meaning, b: Meaning) -> Relation:
    """For two that are otherwise the same. Two prohibitions with different numbers can both hold."""
    return ("unsure" if a.negative and b.negative else "opposes") if _numbers_differ(a, b) else "same"


def _numbers_differ(a: Meaning, b: Meaning) -> bool:
    return bool(a.numbers and b.numbers) and a.numbers != b.numbers
