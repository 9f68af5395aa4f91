"""Finds the orders and bans that the person gives unasked, or in taking an offer apart."""

from __future__ import annotations

from collections.abc import Sequence

from habitus.handoff.analysis import answers
from habitus.handoff.analysis.answers import MINOR_ACTS, State
from habitus.handoff.analysis.decisions import PLAIN_ACTS, REMOVALS, Decision, about, addresses, objects
from habitus.handoff.analysis.phrases import Phrase, clipped
from habitus.handoff.analysis.turns import Turn
from habitus.shell.operations import SHARED

_SHORT_CHARS = 160


def orders_in(sentence: Phrase, turn: Turn, offers: Sequence[Decision]) -> list[Decision]:
    """A decision for each clause of one typed sentence that orders or forbids an act."""
    if not (sentence.acts or sentence.environments) or answers.is_inquiry(sentence):
        return []
    before = turn.message.text.partition(sentence.text[:30])[0].lower()
    introduced = sentence.words.pattern(r"(?:{reported}|{heads_steps})[^\n]{0,40}[:：]").search(before[-600:])
    # A lone verb on a line of a longer message is a button or a heading.
    if introduced or (" " not in sentence.lower and sentence.lower.isascii() and len(turn.sentences) > 3):
        return []
    found: list[Decision] = []
    narrating = False
    for clause in sentence.clauses:
        # In "I see no way to build and release it", the second verb goes on from the first.
        narrating = narrating and clause.lower.startswith("and ")
        if not narrating and (state := _stance(clause, sentence, found[-1] if found else None, offers)):
            decision = about(clause, state, turn.message, "request")
            if clause.environments and not clause.acts - MINOR_ACTS:
                # "…but not production" is about the act before it.
                decision.acts |= found[-1].acts if found else frozenset().union(*(offer.acts for offer in offers))
            found.append(decision)
        elif clause.has("{reported}|{describes}"):
            break
        else:
            narrating = narrating or clause.has(r"^(?:{filler}\W+)*{narrates}|before {narrates}")
    free = [clause for clause in sentence.clauses if all(clause is not each.subject for each in found)]
    for decision in (decision for decision in found if decision.state == "approved"):
        if sentence.has("{awaits_person}") and not sentence.has("{standing}"):
            decision.state, decision.text = "denied", clipped(sentence.text)
        elif any(map(answers.is_conditional, [decision.subject, *free])) or decision.subject.has("{unsure}"):
            decision.state, decision.kind = "needs_check", "conditional"
            decision.subject, decision.text = sentence, clipped(sentence.text)
    return found


def is_plain(order: Decision, message: str) -> bool:
    """Whether an order or a ban is surely about an operation. "Merge the two helpers" may be about code."""
    if order.environments & SHARED and (order.acts & PLAIN_ACTS or len(objects(order)) < 3):
        return True
    if order.acts & PLAIN_ACTS:
        return not objects(order)
    named = order.subject.has("{resource}") or order.environments or any("/" in name for name in order.subject.literals)
    return bool(order.acts & REMOVALS and named and (order.state == "denied" or len(message) < _SHORT_CHARS))


def _stance(clause: Phrase, sentence: Phrase, before: Decision | None, offers: Sequence[Decision]) -> State | None:
    if not (clause.acts or clause.environments):
        return None
    # "Don't commit, push or deploy."
    listed = before and before.state == "denied" and before.acts - MINOR_ACTS and clause.has("^(?:and |or )?{act}")
    if answers.is_ban(clause) or listed:
        return "denied"
    on_offer = any(addresses(clause.acts, clause.environments, offer) for offer in offers)
    bare = not clause.acts and len(clause.names) <= (3 if before else 1) and (before or clause.environments & SHARED)
    if (on_offer and len(sentence.text) < _SHORT_CHARS) or bare:
        if clause.has("{prohibition}|{puts_off}|{needless}|{not_yours}") and not clause.has("{no_prohibition}"):
            return "denied"
        if on_offer and clause.has("{yes}|{soft_yes}|{only}") and not clause.names and not sentence.is_question:
            return "approved"
    allows = clause.acts and clause.has(r"{allowed}\W*$")
    return "approved" if allows or answers.is_order(clause) else None
