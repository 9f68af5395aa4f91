"""Reads the assistant's offers, and what a clause of the person's says: yes, no, an order or a ban."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from habitus.handoff.analysis.phrases import Phrase, clipped, sentences

State = Literal["approved", "denied", "needs_check"]

MINOR_ACTS = frozenset({"edit", "run"})
_LEAD = r"^\W*(?:(?:{lead}|{yes}|{soft_yes})\W*){0,5}"
_SHORT_CHARS = 200
_MOST_NAMES = 5
"""A clause that names more than this is about something of its own."""
_NUMBERED = re.compile(r"(?<![\w.])([1-9])[\s.):-]+(\D+)")


def offers_in(reply: str) -> list[Phrase]:
    """The questions at the end of a reply that ask leave to act. "Shall I proceed?" takes in the steps before it."""
    parts = sentences(reply[-900:])
    offers = []
    for place in range(max(len(parts) - 4, 0), len(parts)):
        part = parts[place]
        asks = part.is_question and (part.has("{offer}") or part.has("^(?:and |or )?{act}"))
        if not (asks or part.has("{awaiting}")) or part.has("{closer}"):
            continue
        bare = Phrase(part.words.pattern("{offer}|{awaiting}").sub(" ", part.lower), part.words)
        if not (bare.acts or bare.names or bare.environments):
            steps = [each for each in parts[max(place - 6, 0) : place] if not each.is_question]
            planned = [
                each for each in steps[:-1] if each.acts - MINOR_ACTS and each.has("{intent}|^\\W*(?:{lead}\\W*)?{act}")
            ]
            part = Phrase(" ".join(each.text for each in [*planned, *steps[-1:], part]), part.words)
        elif place and part.has("^[^,]{0,40}{pronoun}") and not (part.literals or parts[place - 1].is_question):
            # What "them" stands for is in a sentence before. That names the object, and adds no act.
            before = parts[max(place - 3, 0) : place]
            named = next((each for each in reversed(before) if each.literals), before[-1])
            wider = Phrase(f"{clipped(named.text, 160)} {part.text}", part.words)
            wider.acts, wider.environments, part = part.acts, part.environments, wider
        offers.append(part)
    return offers


def bare_answer(clause: Phrase) -> str | None:
    """`yes`, `soft_yes` or `no`, if the clause holds nothing else."""
    known = clause.words.pattern("(?P<sure>{not_no})|(?P<no>{no})|(?P<yes>{yes})|(?P<soft_yes>{soft_yes})|{filler}")
    if re.search(r"\w", known.sub(" ", clause.lower)):
        return None
    found = {"yes" if word.lastgroup == "sure" else word.lastgroup for word in known.finditer(clause.lower)}
    return next((name for name in ("no", "yes", "soft_yes") if name in found), None)


def opening_answers(said: Sequence[Phrase]) -> list[str]:
    """The bare answers with which a message starts."""
    found = []
    for clause in (clause for sentence in said[:3] for clause in sentence.clauses):
        if answer := bare_answer(clause):
            found.append(answer)
        elif not clause.has(r"^(?:\W*(?:{filler}|hm+))+\W*$"):
            break
    return found


def answer_to(offer: Phrase, said: Sequence[Phrase]) -> State | None:
    """How a message answers an offer without naming its subject. None if it is about something else."""
    opening = opening_answers(said)
    whole = Phrase(" ".join(sentence.text for sentence in said), said[0].words)
    short = len(whole.text) <= _SHORT_CHARS
    rest = [clause for sentence in said[:2] for clause in sentence.clauses if not bare_answer(clause)]
    if "no" in opening:
        return "denied"
    if not opening:
        if short and whole.has("{hesitates}"):
            return "needs_check"
        refuses = short and not said[0].has("{question_end}|^{question}") and any(_refuses(c, offer) for c in rest)
        if refuses or (short and any(bare_answer(clause) == "no" for clause in said[-1].clauses)):
            return "denied"
        return "needs_check" if short and whole.has("{unsure}") else None
    if any(clause.has(r"^\W*(?:(?:{pronoun}|{filler})\W*)*{puts_off}\W*$") for clause in rest):
        return "denied"
    doubts = said[0].is_question or any(c.has("{unsure}|{objection}|{dislikes}") or is_conditional(c) for c in rest[:2])
    # "OK, now fix the README" moves on. It does not agree.
    moves_on = "yes" not in opening and any(not c.has(r"^\W*(?:and )?{reminder}") for c in rest)
    return "needs_check" if doubts or moves_on or is_choice(offer) else "approved"


def _refuses(clause: Phrase, offer: Phrase) -> bool:
    """Detect indirect refusals, such as "tomorrow" or "I will do it myself"."""
    if len(clause.names) > _MOST_NAMES:
        return False
    if clause.has(
        r"{puts_off}|{not_yours}|{as_it_is}|{dislikes}|{needless}|^(?:\W*{filler})*\W*{later}(?:\W*{filler})*\W*$"
    ):
        return True
    if replaced := clause.words.pattern("{in_place_of}(.*)").search(clause.lower):
        other = Phrase(replaced[1], clause.words)
        return other.has(r"^\W*{pronoun}|^.{0,8}{pronoun}") or bool(other.names & offer.names)
    return clause.has("{another_way}") or (
        clause.has("{prohibition}") and not clause.has("{no_prohibition}") and not clause.names
    )


def numbered_answers(message: str, words_of: Phrase) -> dict[int, State]:
    """The answers of "1 yes, 2 no", by number."""
    answers = {int(number): bare_answer(Phrase(text, words_of.words)) for number, text in _NUMBERED.findall(message)}
    return {number: "denied" if answer == "no" else "approved" for number, answer in answers.items() if answer}


def is_inquiry(sentence: Phrase) -> bool:
    """Whether it asks for information. "Run the migration so that we can try it?" is an order all the same."""
    asks = sentence.has("^{question}") or (sentence.has("{question_end}") and not sentence.has("{prohibition}"))
    return asks and not sentence.has("{polite}")


def is_choice(offer: Phrase) -> bool:
    return offer.has(r"{either}[^.!]*[?？]")


def is_conditional(clause: Phrase) -> bool:
    return clause.has("{condition}") and not clause.has("{afterwards}")


def is_order(clause: Phrase) -> bool:
    """Whether the clause opens with an act, in the imperative."""
    found = clause.words.pattern(_LEAD + "{act}").match(clause.lower)
    if not found or found[0].endswith(("ing", "ment")):
        return False
    # "Edit the guide to deploying" orders an edit.
    if clause.acts - MINOR_ACTS and Phrase(found[0], clause.words).acts == {"edit"}:
        return False
    # What follows "that" or "so" is about the object: "delete the rows that are stale".
    rest = Phrase(clause.words.pattern("{relative}").split(clause.lower[found.end() :])[0], clause.words)
    return not rest.has(r"^\s*{noun_after}|script\W*$|{statement}|{question_end}|{not_yours}") or clause.has("{polite}")


def is_ban(clause: Phrase) -> bool:
    """Whether the clause tells the assistant not to do its act, or keeps that for the person."""
    if clause.has("{no_prohibition}"):
        return False
    forbids = clause.has(r"^\W*(?:{lead}\W*){0,3}{forbids}\W*(?:{between}\W*){0,2}{act}")
    return forbids or (clause.has("{by_person}") and clause.has("{not_yours}"))
