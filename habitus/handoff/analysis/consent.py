"""Keeps what the person approved and refused, and judges each operation against it.

An approval comes from typed words or a permission prompt, and covers only its own act, environment and object.
"""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

from habitus.handoff.analysis import answers
from habitus.handoff.analysis.answers import MINOR_ACTS, State
from habitus.handoff.analysis.decisions import (
    PLAIN_ACTS,
    Decision,
    about,
    addresses,
    fit,
    forbids,
    mentions,
    objects,
    same_subject,
)
from habitus.handoff.analysis.orders import is_plain, orders_in
from habitus.handoff.analysis.phrases import Phrase, clipped, ending
from habitus.handoff.analysis.turns import Said, Turn
from habitus.handoff.analysis.words import words_for
from habitus.handoff.contract import Approvals, Contract, Item
from habitus.shell.operations import Operation, operations

Standing = Literal["approved", "denied", "unsure", "unapproved"]

_STALE = timedelta(hours=4)
_MOST_KEPT = 120
_LONG_MESSAGE = 1500


class Consent:
    def __init__(self) -> None:
        self.decisions: list[Decision] = []
        self.lifted: list[Decision] = []
        """The denials that the person has since taken back."""
        self._offers: list[Decision] = []
        self._turn: Turn | None = None
        self._has_edited = False
        """Whether a file was edited in the current turn."""

    def inherit(self, earlier: Contract, *, approvals: bool) -> None:
        """Take over an earlier conversation's decisions. Without `approvals`, each of those needs a check."""
        for state, items in earlier.approvals:
            for item in items:
                said = Said("", item.step or 0, item.at or earlier.at)
                decision = about(Phrase(item.text, words_for(item.text)), state, said, item.kind or "", item.note)  # type: ignore[arg-type]
                decision.command, decision.done = item.command, bool(item.done)
                decision.carried_from = item.carried_from or earlier.origin
                if state == "approved" and not approvals:
                    decision.state, decision.kind, decision.note = (
                        "needs_check",
                        "stale",
                        "given in another conversation",
                    )
                if approvals or not item.done:
                    self.decisions.append(decision)

    def ask(self, reply: Said, *, waiting: bool = True) -> None:
        """Note the offers that end a reply. They can be answered only if the assistant is `waiting`."""
        offers = [about(offer, "needs_check", reply, "unanswered") for offer in answers.offers_in(reply.text)]
        if offers or "?" in reply.text[-200:] or "？" in reply.text[-200:] or (self._turn and self._turn.calls):
            self._offers = offers if waiting else []
        for offer in offers:
            self.decisions = [d for d in self.decisions if not (d.kind == "unanswered" and d.text == offer.text)]
            self.decisions.append(offer)

    def hear(self, turn: Turn, plan: Phrase | None = None) -> None:
        """Take in a message. `plan` is what the assistant had just said it would do, which can only be refused."""
        self._turn, offers = turn, [offer for offer in self._offers if offer.state == "needs_check"]
        self._has_edited = False
        said, before = turn.own, len(self.decisions)
        if not said:
            return
        self.decisions = self.decisions[-_MOST_KEPT:]
        named = [found for sentence in said for found in orders_in(sentence, turn, offers)]
        numbered = answers.numbered_answers(turn.message.text[:200], said[0]) if len(offers) > 1 else {}
        note = f"the person said “{clipped(' '.join(sentence.text for sentence in said[:5]), 80)}”"
        says_no = "no" in answers.opening_answers(said)
        for number, offer in enumerate(offers, 1):
            state = numbered.get(number) or answers.answer_to(offer.subject, said)
            if state == "approved" and len(offers) > 1 and not numbered and not said[0].has("{all}"):
                state = "needs_check"
            if not says_no and any(addresses(each.subject.acts, each.environments, offer) for each in named):
                state = None
            self._answer(offer, state, named, turn.message, note)
        if says_no and not offers:
            self._withdraw(note, before)
        if plan and not offers and not named and answers.answer_to(plan, said) == "denied":
            self._add(about(plan, "denied", turn.message, "answer", note))
        for decision in named:
            self._add(decision)

    def picked(self, question: Said, option: str) -> None:
        """Record the option that the person picked in a dialog, where that is a yes or a no to a consequential act."""
        said = Phrase(option, words_for(option))
        for offer in answers.offers_in(question.text):
            state = answers.answer_to(offer, [said])
            if state and offer.acts - MINOR_ACTS and said.environments <= offer.environments:
                self._add(about(offer, state, question, "answer", f"the person chose “{clipped(option, 80)}”"))

    def prompted(self, state: State, what: str, place: Said) -> None:
        """Record the person's answer at a permission prompt. It is about that one call."""
        self.decisions = [decision for decision in self.decisions if decision.command != what]
        subject = Phrase(what, words_for(""))
        acts = frozenset(operation.kind for operation in operations(what) if operation.risk)
        note = "waiting at a permission prompt" if state == "needs_check" else "at a permission prompt"
        if state == "denied" and not acts:
            note = "that one call as it stood, at a permission prompt"
        self.decisions.append(
            Decision(state, clipped(what, 200), acts, frozenset(), subject, place, "prompt", note, what)
        )

    def ran(self, what: str) -> None:
        """Close the refusal of a harmless call that was made again, as after a correction."""
        for decision in self.decisions:
            if decision.command == what and decision.state == "denied" and not decision.acts:
                self.decisions.remove(decision)
                return

    def judge(self, operation: Operation, at: datetime, *, checks_pass: bool) -> tuple[Standing, Decision | None]:
        """Whether the person allowed an operation, and the decision that says so. The latest one wins."""
        turn, doubt = self._turn, None
        is_edit = operation.kind == "edit"
        if is_edit and not self._has_edited:
            self._has_edited = True
            self._unlist_code_tasks()
            self._drop_passed_offers()
        # An edit needs no approval, so only a ban bears on it.
        for decision in reversed([each for each in self.decisions if each.state == "denied" or not is_edit]):
            if decision.state == "denied" and forbids(decision, operation):
                if not (turn and _is_later(turn.message, decision) and mentions(turn, operation)):
                    return "denied", decision
                self._lift(decision)
                break
            fits = fit(decision, operation) if decision.state != "denied" else None
            if fits is None or decision.kind in ("unanswered", "unclear", "withdrawn"):
                continue
            if decision.kind == "conditional" and checks_pass and decision.subject.has("{test}|{lint}|{build}"):
                decision.state = "approved"
            grave = operation.risk == "destructive" or "production" in operation.environments
            old = bool(turn and _is_later(turn.message, decision)) and not decision.subject.has("{standing}")
            expired = old and (grave if decision.done else at - decision.said.at > _STALE)
            if fits and decision.state == "approved" and not (expired and operation.risk != "guarded"):
                for each in self.decisions:
                    if each.said == decision.said and each.state == "approved" and fit(each, operation):
                        each.done = (
                            each.done or operation.kind in each.acts or operation.risk in ("live", "destructive")
                        )
                decision.listed = decision.listed or bool(operation.risk) or operation.kind in PLAIN_ACTS
                return "approved", decision
            doubt = doubt or decision
        if doubt or (turn and operation.risk != "destructive" and mentions(turn, operation)):
            return "unsure", doubt
        return "unapproved", None

    def approvals(self, now: datetime, *, task_start: int, recent_from: int) -> Approvals:
        """What still holds. Routine approvals end with their task, and open questions after a few turns."""
        lists: dict[str, list[Item]] = {"approved": [], "denied": [], "needs_check": []}
        for decision in self.decisions:
            state, kind, note = decision.state, decision.kind, decision.note
            step = 1 if decision.carried_from else decision.said.step
            standing = decision.subject.has("{standing}")
            if state == "approved" and not (decision.done or standing) and now - decision.said.at > _STALE:
                state, kind, note = "needs_check", "stale", "approved hours ago, and not acted on"
            if state == "denied":
                holds = decision.is_major or step >= (
                    task_start if decision.text.startswith("edit ") else 0 if decision.command else recent_from
                )
            elif state == "needs_check":
                holds = step >= recent_from and (decision.is_major or kind != "stale")
            else:
                holds = standing or step >= (min(task_start, recent_from) if decision.is_major else task_start)
            if holds and decision.listed:
                fields = {
                    "command": decision.command,
                    "done": decision.done or None,
                    "carried_from": decision.carried_from,
                }
                lists[state].append(decision.said.item(decision.text, kind=kind, note=note, **fields))
        return Approvals(**{state: tuple({i.text: i for i in items}.values())[-20:] for state, items in lists.items()})

    def _answer(self, offer: Decision, state: State | None, named: list[Decision], said: Said, note: str) -> None:
        """Apply a message to one offer. Clauses in `named` that speak of all of it are used up."""
        mine = [each for each in named if addresses(each.subject.acts, each.environments, offer)]
        rest_acts = offer.acts - MINOR_ACTS - frozenset().union(*(each.acts for each in mine))
        places = frozenset().union(*(each.environments for each in mine))
        rest_places = offer.environments - places if places else frozenset()
        picks = (
            offer.subject.has("{only}")
            or answers.is_choice(offer.subject)
            or any(set(e.subject.literals) - set(offer.subject.literals) for e in mine)
        )
        whole = len({each.state for each in mine}) == 1 and not (
            rest_acts or rest_places or places - offer.environments
        )
        if mine and whole and not (picks and mine[0].subject.names):
            state = mine[0].state if state != "denied" else state
            offer.text = offer.text.partition(", or ")[0] if picks else offer.text
            named[:] = [each for each in named if each not in mine]
        elif mine and state != "denied":
            # The person took the offer apart, so their own clauses are the record.
            self.decisions.remove(offer)
            self._offers.remove(offer)
            for each in mine:
                each.note, each.kind = f"in answer to “{ending(offer.text, 100)}”", "answer"
            if (rest := rest_places or rest_acts) and any(each.subject.has("{only}") for each in mine):
                text = f"{', '.join(sorted(rest))}, of “{ending(offer.text, 160)}”".replace("_", " ")
                self._add(
                    replace(
                        offer,
                        state="denied",
                        text=text,
                        acts=rest_acts or offer.acts,
                        environments=rest_places,
                        said=said,
                        kind="answer",
                        note=note,
                    )
                )
            return
        if state is None:
            return
        if state == "approved" and offer.subject.has("{declines}"):
            state = "denied"
        self.decisions.remove(offer)
        offer.state, offer.said, offer.note = state, said, note
        offer.kind = "answer" if state != "needs_check" else "unclear"
        self._add(offer)

    def _add(self, new: Decision) -> None:
        if new.kind == "request":
            # An act with no object, such as a bare "delete", approves nothing.
            if new.state != "denied" and not (new.acts & PLAIN_ACTS or new.subject.names or new.environments):
                return
            new.listed = is_plain(new, new.said.text)
        if new.state == "approved" and self._turn and self._turn.speaker == "script":
            new.state, new.kind, new.note = "needs_check", "headless", "from a headless prompt, which may be a script's"
        elif new.state == "approved" and new.kind == "request" and len(new.said.text) > _LONG_MESSAGE:
            new.state, new.kind, new.note = "needs_check", "buried", "inside a long message, which may be pasted"
        for old in [old for old in self.decisions if same_subject(old, new)]:
            if old.state == "denied" and new.state == "approved":
                self._lift(old)
            elif old.state == "approved" and new.state == "denied" and not old.done:
                old.state, old.kind, old.note = (
                    "needs_check",
                    "withdrawn",
                    f"then the person said “{clipped(new.text, 80)}”",
                )
            elif old.state == "needs_check" and old.kind != "withdrawn" and new.state != "needs_check":
                self.decisions.remove(old)
        self.decisions.append(new)

    def _unlist_code_tasks(self) -> None:
        """An order such as "merge the two helpers" was about code, if an edit is what follows it."""
        for decision in self.decisions[-10:]:
            is_order = decision.kind == "request" and decision.state == "approved" and not decision.environments
            if is_order and decision.listed and not decision.done and objects(decision):
                decision.listed = False

    def _drop_passed_offers(self) -> None:
        """A small offer is over once the person has asked for other work. A consequential one stays open."""
        heard = self._turn.message.step if self._turn else 0
        self.decisions = [d for d in self.decisions if d.kind != "unanswered" or d.is_major or d.said.step > heard]
        self._offers = [offer for offer in self._offers if offer in self.decisions]

    def _withdraw(self, note: str, count: int) -> None:
        """A "wait" or a "no" out of the blue puts the latest approval in doubt."""
        for decision in self.decisions[:count][-1:]:
            if decision.state == "approved" and not decision.done:
                decision.state, decision.kind, decision.note = "needs_check", "withdrawn", f"approved, but then {note}"

    def _lift(self, denial: Decision) -> None:
        self.decisions.remove(denial)
        self.lifted.append(denial)


def _is_later(message: Said, decision: Decision) -> bool:
    return bool(decision.carried_from) or message.step > decision.said.step
