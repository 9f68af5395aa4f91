"""A no without the word: putting it off, taking it over, keeping things as they are, or choosing another way."""

from __future__ import annotations

from habitus.handoff.analysis.answers import MINOR_ACTS, Clause
from habitus.handoff.analysis.orders import is_inquiry
from habitus.handoff.analysis.speech import Phrase

_MOVES = ("puts_off", "not_yours", "as_it_is", "dislikes", "needless")
_LONGEST_REFUSAL = 64


def refuses(clause: Clause, subject: Phrase) -> bool:
    """Whether a clause that names the subject says no to it."""
    phrase = clause.phrase
    if is_inquiry(clause.sentence):
        return False
    if phrase.negated or phrase.has("by_person") or phrase.has("awaits_person"):
        return True
    # `Delete it, keep the rest` and `push the unnecessary commit too` are orders.
    moves = _MOVES[:1] if phrase.is_order else _moves(subject)
    return any(map(phrase.has, moves)) or (phrase.has("later") and phrase.objects_beside("{later}") <= subject.objects)


def declines(clause: Clause, subject: Phrase) -> bool:
    """Whether a clause that does not name the subject turns it down, and is not other business."""
    phrase = clause.phrase
    if len(phrase.text) > _LONGEST_REFUSAL or is_inquiry(clause.sentence) or phrase.has("hesitates"):
        return False
    if phrase.words.opens("puts_off", phrase.masked):
        return True
    if phrase.has("another_way"):
        chosen = phrase.words.pattern("{in_place_of}").split(phrase.lower)[0]
        other = Phrase(chosen, phrase.words).objects_beside("{another_way}|{task}|{sets_value}")
        return bool(other) and not other & subject.objects
    if set(phrase.literals) - set(subject.literals) or phrase.environments - subject.environments:
        return False
    if phrase.has("puts_off"):
        return True
    if phrase.acts - MINOR_ACTS - subject.acts:
        return False
    return any(map(phrase.has, _moves(subject))) or (phrase.has("later") and len(phrase.objects_beside("{later}")) < 2)


def undercuts(clause: Clause, subject: Phrase) -> bool:
    """Whether it spoils a yes beside it. `Yeah, that can wait` does, and `yes, the docs can wait` does not."""
    if not declines(clause, subject):
        return False
    about = clause.phrase.objects_beside("{needless}|{puts_off}|{later}|{keeping}|{place}|{statement}")
    return about <= subject.objects or any(map(clause.phrase.has, ("pronoun", "dislikes", "another_way")))


def _moves(subject: Phrase) -> tuple[str, ...]:
    """`We don't need it` is a reason for a deletion, not against it."""
    return _MOVES[:-1] if subject.acts & {"delete", "drop"} else _MOVES
