"""The rules that say whether two statements are the same, or rule each other out.

Similarity cannot tell a repeat from a reversal: "add comments" is nearer to "don't add comments" than "be concise" is
to "keep it short". So these rules compare the parts of a `Meaning`, and similarity only vouches for words that they
cannot.
"""

from __future__ import annotations

from habitus.extractors.compare.meaning import ACTS, DELETE, IMPLIED, LEVELS, LIGHT, MEASURES, Meaning, Words
from habitus.extractors.language.vocabulary import concept_of, concepts_in, concepts_of, topics
from habitus.model import Relation

NEIGHBOUR_COSINE = 0.7
_TRANSLATION_COSINE = 0.78
_PARAPHRASE_COSINE = 0.88
_SEPARATE_ACTIVITIES = ({"run", "make"}, {"run", "show"})
_ANSWER = concept_of("answer")
_MOVES = concepts_of("move migrate switch upgrade")
_MANNERS = ("frequency", "weekday", "daytime", "length", "tone", "language")
_NARROWING = concepts_of("private public protected static test async boolean global local helper abstract")
_ONE_PER_PERSON = ("city", "browser")
"""A person has one of each, but an office or a test run may have several."""


def relate(a: Meaning, b: Meaning, cosine: float | None) -> Relation | None:
    """None means that both can hold. The order of `a` and `b` does not matter."""
    if a.retracts or b.retracts:
        return "retracts" if _takes_back(a, b) or _takes_back(b, a) else None
    if a.naming and b.naming:
        return _relate_naming(a, b)
    if a.literals and b.literals and a.literals != b.literals:
        return _relate_literals(a, b)
    if shared := a.profile.keys() & b.profile.keys():
        if all(a.profile[key] == b.profile[key] for key in shared):
            if a.profile != b.profile:
                return None
            here, there = (each.words | each.chosen for each in (a, b))
            # "A beginner at Rust" and "a beginner at SQL" share only the role.
            return "unsure" if "name" not in shared and here - there and there - here else "same"
        if bool(a.words & LEVELS) != bool(b.words & LEVELS):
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


def is_settled_by_rules(a: Meaning, b: Meaning) -> bool:
    """Whether the pair turns on something that the fitted models do not see."""
    return bool(
        a.retracts or b.retracts or (a.naming and b.naming) or (a.literals and b.literals != a.literals and b.literals)
    )


def _takes_back(retraction: Meaning, rule: Meaning) -> bool:
    """The rule names all that the retraction does."""
    subject = retraction.content - LIGHT - IMPLIED or retraction.content
    if not retraction.retracts or rule.retracts or not subject or not subject <= rule.content:
        return False
    return (
        retraction.retracts == "rule" or (rule.negative and subject.isdisjoint(rule.chosen)) or subject <= rule.refused
    )


def _relate_naming(a: Meaning, b: Meaning) -> Relation | None:
    ours, theirs = ({rule[:2]: rule.literal for rule in each.naming} for each in (a, b))
    if ours.keys() != theirs.keys():
        return "unsure" if any(ours[slot] != theirs[slot] for slot in ours.keys() & theirs.keys()) else None
    if a.negative or b.negative:
        return None if ours != theirs else "same" if a.negative == b.negative else "opposes"
    # "Private methods" and "test methods" may each have a prefix of their own.
    if (a.content ^ b.content) & _NARROWING:
        return None
    return "same" if ours == theirs else "opposes"


def _relate_literals(a: Meaning, b: Meaning) -> Relation | None:
    """The same words around another literal give one setting two values. Two bans can both hold."""
    here, there = (each.content - LIGHT - concepts_in(" ".join(each.literals)) for each in (a, b))
    if a.negative or b.negative or not here or not _spells_out(here, there):
        return None
    return (
        "opposes"
        if a.revises or b.revises or a.standing or b.standing or (here.isdisjoint(ACTS) and a.activity != "run")
        else None
    )


def _relate_choices(a: Meaning, b: Meaning, cosine: float) -> Relation | None:
    shared = [topics()[name] for name in a.topics if name in b.topics]
    ours, theirs = a.chosen - b.chosen, b.chosen - a.chosen
    contested = [topic for topic in shared if ours & topic.values and theirs & topic.values]
    about = LIGHT.union(_MOVES, *(topic.about for topic in contested or shared))
    here, there = a.words - about, b.words - about
    # "Answer in Vietnamese" is not a general case of "write comments in English".
    apart = any(words and _ANSWER in other.words - own.words for words, own, other in ((here, a, b), (there, b, a)))
    same_place = here == there or (not apart and _spells_out(here, there)) or _translates(a, b, here, there, cosine)
    nested = (here <= there or there <= here) and not apart
    if contested and {a.activity, b.activity} == {"show", "store"}:
        return None
    # "YAML must never hold tabs" does not choose the YAML that "never use tabs in YAML" seems to refuse.
    agree = a.negative and b.negative and a.refused & b.refused
    if contested or (not agree and (a.chosen & b.refused or b.chosen & a.refused)):
        values = frozenset().union(*(topic.values for topic in shared))
        names = {topic.name for topic in contested}
        objects = a.acted_on and b.acted_on and names and names.isdisjoint(_MANNERS)
        # A project may hold several languages, and naming a version of one does not give up the others.
        version = "code_language" in names and bool(a.numbers) != bool(b.numbers) and not (a.revises or b.revises)
        several = objects or version or (here and names.intersection(_ONE_PER_PERSON))
        if same_place and not several and not (ours | theirs) - values:
            return "opposes"
        # Backing up one database does not stop anyone backing up another.
        return "unsure" if (same_place or nested) and (not objects or a.revises or b.revises) else None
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
    if not (a.negative or b.negative) and (_undoes(a, here, there) or _undoes(b, there, here)):
        return "opposes"
    if a.numbers and b.numbers:
        here, there = here - MEASURES or here, there - MEASURES or there
    if _spells_out(here, there) or _translates(a, b, here, there, cosine):
        reordered = a.language == b.language and a.occasion and b.occasion and a.occasion.isdisjoint(b.occasion)
        if a.negative != b.negative:
            return "unsure" if reordered else "opposes"
        if reordered:
            return "opposes"
        return _relate_numbers(a, b)
    one_word_apart = here & there and max(len(here - there), len(there - here)) == 1
    if one_word_apart and a.negative == b.negative and a.has_opposite_in(b):
        return "opposes" if (a.standing or b.standing) and not a.negative else "unsure"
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
    return not extra or (nested and extra <= (IMPLIED if len(shared) > 1 else {_ANSWER}))


def _removes(wanted: Words, forbidden: Words) -> bool:
    """To say "always remove X" is to say "never leave X"."""
    return DELETE not in forbidden and wanted == forbidden | {DELETE}


def _undoes(keeper: Meaning, kept: Words, other: Words) -> bool:
    """To say "always remove X" is to take back "always keep X"."""
    return keeper.activity == "store" and _removes(other, kept)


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
    if len(old) != 1 or len(new) != 1 or not a.words & b.words - ACTS:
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
