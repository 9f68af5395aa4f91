"""What the person approved and denied, and whether that covers what was then done."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

from habitus.handoff.analysis.answers import MINOR_ACTS, Clause, Question, clauses_of, is_brief
from habitus.handoff.analysis.decisions import Decision, State, quoted
from habitus.handoff.analysis.orders import orders_in, takes_back
from habitus.handoff.analysis.replies import Reply
from habitus.handoff.analysis.scope import covers, forbids, same_subject
from habitus.handoff.analysis.speech import Moment, Phrase, clipped
from habitus.handoff.analysis.words import words_for
from habitus.handoff.contract import Approvals, Item, Origin
from habitus.shell.operations import Operation

Standing = Literal["approved", "denied", "conditional", "unapproved"]

STALE_AFTER = timedelta(hours=4)
_REMEMBERED = 300


class Consent:
    def __init__(self) -> None:
        self._decisions: list[Decision] = []
        self._open: list[tuple[Question, Moment]] = []
        self._unsettled: list[tuple[Question, Moment]] = []
        """Asked in the turn before, and not answered then."""
        self._heard = 0
        """The step of the person's last message."""

    def inherit(self, earlier: Approvals, origin: Origin) -> None:
        state: State
        for state in ("denied", "needs_check", "approved"):
            for item in getattr(earlier, state):
                if item.step and item.at:
                    subject, done = Phrase(item.text, words_for(item.text)), bool(item.done)
                    decision = Decision(state, subject, Moment(item.step, item.at), item.kind or "", item.note or "")
                    source = item.carried_from or origin
                    self._decisions.append(
                        replace(decision, command=item.command, done=done, spent=done, carried_from=source)
                    )
        self._decisions.sort(key=lambda decision: decision.moment.at)

    def ask(self, found: list[Question], moment: Moment) -> None:
        """The assistant has spoken. A later yes answers only its latest message."""
        self._leave_unanswered(self._open, grave_only=True)
        self._open = [(question, moment) for question in found]

    def hear(self, sentences: list[Phrase], moment: Moment) -> None:
        for decision in self._decisions[-_REMEMBERED:]:
            decision.spent = decision.done
        clauses = clauses_of(sentences)
        asked, self._open = self._open, []
        if not asked and any(clause.stance == "go" for clause in clauses):
            asked = [(replace(question, asked=False), at) for question, at in self._unsettled]
        self._unsettled = []
        reply = Reply(clauses, [question for question, _ in asked], moment)
        for question, at in asked:
            if answer := reply.to(question):
                self._record(answer)
            elif not reply.restates(question):
                self._leave_unclear(question, at, clauses)
        recent = [d for d in self._decisions[-20:] if d.moment.step == self._heard and d.listed]
        answering = any(question.asked for question, _ in asked)
        if recent and not answering and takes_back(clauses, [decision.subject for decision in recent]):
            self._withdraw(recent, clauses[0].sentence, moment)
        for decision in (*reply.counter_offers(), *orders_in(clauses, reply.used, moment)):
            self._record(decision)
        self._heard = moment.step

    def prompted(self, state: State, text: str, moment: Moment) -> None:
        """A permission prompt about `text`."""
        subject = Phrase(f"`{clipped(text, 296).replace('`', ' ')}`", words_for(""))
        note = "the permission prompt is unanswered" if state == "needs_check" else "at a permission prompt"
        self._decisions = [d for d in self._decisions if d.command != text or (d.done and state != "approved")]
        self._decisions.append(Decision(state, subject, moment, "prompt", note, command=text, done=state == "approved"))
        if state == "denied":
            self._unsettled = [(Question(subject), moment)]

    def judge(self, operation: Operation, moment: Moment, *, checks_pass: bool) -> tuple[Standing, Decision | None]:
        """The person's latest word on it decides."""
        for decision in reversed(self._decisions):
            if decision.kind in ("unclear", "unanswered"):
                continue
            subject = decision.subject
            if decision.state == "denied" or decision.kind == "withdrawn":
                # After a refused edit the person says what to write instead.
                lapsed = decision.command and operation.kind == "edit" and self._heard > decision.moment.step
                if not lapsed and forbids(subject, decision.command, operation):
                    return "denied", decision
            elif (decision.state == "approved" or decision.kind == "conditional") and covers(
                subject, decision.command, decision.context, operation
            ):
                grave = operation.risk == "destructive" or "production" in operation.environments
                if not subject.has("standing") and (_is_stale(decision, moment.at) or (decision.spent and grave)):
                    continue
                if decision.kind == "conditional":
                    condition = Phrase(decision.note, words_for(decision.note))
                    if condition.words.find("sign_off", condition.lower):
                        continue
                    if not condition.words.find("test", condition.lower):
                        return "conditional", decision
                    if not checks_pass:
                        continue
                    decision.state, decision.kind = "approved", "request"
                decision.done, decision.listed = True, decision.listed or bool(operation.risk)
                for twin in self._decisions[-20:]:
                    if twin.moment == decision.moment and twin.state == "approved":
                        twin.done = twin.done or covers(twin.subject, twin.command, twin.context, operation)
                return "approved", decision
        return "unapproved", None

    def approvals(self, end: datetime) -> Approvals:
        self._leave_unanswered(self._open, grave_only=False)
        self._open = []
        lists: dict[State, dict[str, Item]] = {"approved": {}, "denied": {}, "needs_check": {}}
        for decision in self._decisions:
            state, kind, note = decision.state, decision.kind, decision.note
            if state == "approved" and _is_stale(decision, end) and not decision.subject.has("standing"):
                state, kind, note = "needs_check", "stale", "approved long before the end and never acted on: stale"
            if decision.listed:
                text = clipped(decision.command or decision.subject.text, 400)
                more = {"command": decision.command, "carried_from": decision.carried_from}
                if decision.done and kind != "prompt" and not note.endswith("acted on"):
                    note += "; acted on"
                lists[state][text] = decision.moment.item(
                    text, kind=kind, note=note, done=decision.done or None, **more
                )
        return Approvals(**{state: tuple(items.values()) for state, items in lists.items()})

    def _record(self, decision: Decision) -> None:
        if decision.state == "approved":
            self._approve(decision)
        elif decision.state == "denied":
            self._deny(decision)
        else:
            self._add(decision)

    def _add(self, decision: Decision) -> None:
        if (
            decision.listed
            or decision.state == "denied"
            or decision.subject.acts - MINOR_ACTS
            or decision.subject.literals
        ):
            self._decisions.append(decision)

    def _approve(self, decision: Decision) -> None:
        """It settles the doubts about the same subject, and lifts a denial of no more than that."""
        if decision.listed:
            self._remove(
                d
                for d in self._decisions[-_REMEMBERED:]
                if d.state != "approved"
                and d.moment != decision.moment
                and same_subject(decision.subject, d.subject)
                and not (d.state == "denied" and d.subject.has("lasting"))
            )
        self._add(decision)

    def _deny(self, decision: Decision) -> None:
        if decision.listed:
            about = [d for d in self._decisions[-_REMEMBERED:] if d.moment != decision.moment]
            about = [d for d in about if same_subject(decision.subject, d.subject, loosely=True)]
            self._remove(d for d in about if d.kind in ("unanswered", "unclear"))
            self._withdraw(about, decision.subject, decision.moment)
        self._add(decision)

    def _withdraw(self, decisions: list[Decision], said: Phrase, moment: Moment) -> None:
        for decision in decisions:
            if (decision.state == "approved" or decision.kind == "conditional") and not decision.done:
                decision.state, decision.kind, decision.moment = "needs_check", "withdrawn", moment
                decision.note = quoted("approved, then withdrawn", said)

    def _remove(self, decisions: Iterable[Decision]) -> None:
        if gone := set(map(id, decisions)):
            self._decisions = [decision for decision in self._decisions if id(decision) not in gone]

    def _leave_unclear(self, question: Question, at: Moment, clauses: list[Clause]) -> None:
        self._unsettled.append((question, at))
        if question.asked and (_is_grave(question) or _reacts(clauses)):
            note = quoted("no clear answer", clauses[0].sentence) if clauses else "no clear answer"
            self._add(Decision("needs_check", question.subject, at, "unclear", note))

    def _leave_unanswered(self, asked: list[tuple[Question, Moment]], *, grave_only: bool) -> None:
        for question, at in asked:
            if question.asked and (_is_grave(question) or not grave_only):
                self._add(Decision("needs_check", question.subject, at, "unanswered", "asked, and not answered"))


def _is_stale(decision: Decision, at: datetime) -> bool:
    return not decision.done and at - decision.moment.at > STALE_AFTER


def _reacts(clauses: list[Clause]) -> bool:
    """A small offer that the person passes over for other work is not worth a line. One that they react to is."""
    if any(clause.stance or clause.phrase.has("unsure") for clause in clauses):
        return True
    return is_brief(clauses) and any(
        (phrase.negated or phrase.has("pronoun") or sentence.is_question) and not phrase.is_order
        for phrase, sentence, _ in clauses[:2]
    )


def _is_grave(question: Question) -> bool:
    return bool(question.subject.acts - {"edit"} or question.subject.environments)
