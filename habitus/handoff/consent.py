"""What the person approved and denied, and whether that covers what was then done."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from habitus.handoff.answers import MINOR_ACTS, Clause, Question, by_environment, clauses_of
from habitus.handoff.contract import Approvals, Item, Origin
from habitus.handoff.operations import Operation
from habitus.handoff.scope import covers, forbids, same_subject, speaks_of
from habitus.handoff.speech import Moment, Phrase, clipped
from habitus.handoff.words import words_for

State = Literal["approved", "denied", "needs_check"]
Standing = Literal["approved", "denied", "conditional", "unapproved"]

STALE_AFTER = timedelta(hours=8)
_ALWAYS_LISTED = frozenset({"force_push", "push", "pull_request", "commit", "deploy", "publish", "rollback", "rebase"})
_REMEMBERED = 300


@dataclass
class Decision:
    state: State
    subject: Phrase
    moment: Moment
    kind: str
    """How it came about: `prompt`, `request`, `answer`, `unanswered`, `unclear`, `conditional` or `withdrawn`."""
    note: str
    context: str = ""
    command: str | None = None
    """At a permission prompt, exactly what was asked."""
    listed: bool = True
    """A request such as `remove the unused import` is the task, and no approval worth a line."""
    done: bool = False
    spent: bool = False
    """It was carried out, and the person has spoken since."""
    carried_from: Origin | None = None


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
        used = self._answer(asked, clauses, moment) if asked else set()
        if not any(question.asked for question, _ in asked) and clauses and self._takes_back(clauses):
            recent = [d for d in self._decisions[-20:] if d.moment.step == self._heard and d.listed]
            self._withdraw(recent, clauses[0].sentence, moment)
        previous: Phrase | None = None
        for number, clause in enumerate(clauses):
            if clause.stance is None and number not in used:
                self._instruct(clause, clauses[:number], previous, moment)
            previous = clause.phrase if clause.phrase.acts else previous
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
                    if not (checks_pass and subject.words.find("test", decision.note.lower())):
                        return "conditional", decision
                    decision.state, decision.kind = "approved", "request"
                decision.done, decision.listed = True, decision.listed or bool(operation.risk)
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

    def _answer(self, asked: list[tuple[Question, Moment]], clauses: list[Clause], moment: Moment) -> set[int]:
        """Settle each question. Returns the clauses that said no more than that."""
        stances = {clause.stance for clause in clauses if clause.stance and clause.sentence.sure}
        rest = {number: clause for number, clause in enumerate(clauses) if clause.stance is None}
        aimed = [{n: c for n, c in rest.items() if speaks_of(c.phrase, question.subject)} for question, _ in asked]
        others = [clause.phrase for number, clause in rest.items() if not any(number in each for each in aimed)]
        doubt = any(c.phrase.has("unsure") or _is_inquiry(c) for c in clauses if c.stance != "no")
        condition = next((c.sentence for c in rest.values() if _is_conditional(c.phrase)), None)
        narrowed = [c.phrase for c in rest.values() if not c.phrase.negated and _narrows(c.phrase, asked)]
        several = len({question.sentence for question, _ in asked}) > 1 and not any(
            c.phrase.has("all") for c in clauses
        )
        leads = bool(clauses and clauses[0].stance) or "go" in stances
        plain = all(other.has("limit") or other.is_order for other in others)
        agrees = leads and bool(stances & {"yes", "go"} or ("soft_yes" in stances and plain and not _orders(others)))
        used: set[int] = set()
        for (question, at), mine in zip(asked, aimed, strict=True):
            subject = question.subject
            against = [n for n, c in mine.items() if c.phrase.negated or c.phrase.has("by_person")]
            against += [n for n, c in mine.items() if c.sentence.has("awaits_person")]
            named = [n for n, c in mine.items() if _affirms(c, agrees)]
            vetoed = any(_vetoes(other) for other in others)
            if against or (not named and ("no" in stances or vetoed) and not subject.negated):
                state: State = "denied"
            elif not named and any(phrase.has("only") for phrase in narrowed):
                state = "denied"
            elif doubt or not (named or (agrees and not (several or question.choice or narrowed))):
                state = "needs_check"
            else:
                state = "denied" if subject.negated and not named else "needs_check" if condition else "approved"
            if state == "needs_check" and not doubt and condition and (named or agrees):
                self._add(
                    Decision(state, subject, moment, "conditional", _quoted("only if", condition), question.context)
                )
            elif state == "needs_check":
                self._leave_unclear(question, at, clauses)
                continue
            elif state == "denied":
                said = clauses[against[0]].phrase if against else clauses[0].sentence
                self._deny(Decision(state, subject, moment, "answer", _quoted("the answer", said)))
            elif question.asked or named or stances & {"go", "yes"}:
                # A narrower order, such as `only delete a.log`, is approved in its own words.
                if named and any(_is_narrower(mine[n].phrase, subject) for n in named):
                    continue
                self._approve(Decision(state, subject, moment, "answer", "the person said yes", question.context))
            used.update(n for n in (*against, *named) if mine[n].phrase.environments <= subject.environments)
        for phrase in narrowed if not (doubt or condition) else ():
            self._approve_elsewhere(phrase, [question for question, _ in asked], agrees, moment)
        return used

    def _approve_elsewhere(self, said: Phrase, asked: list[Question], agrees: bool, moment: Moment) -> None:
        """`Deploy to production?` `Staging only.`"""
        unasked = said.environments and not any(said.environments & q.subject.environments for q in asked)
        acts = sorted({act for question in asked for act in question.subject.acts})
        if (
            unasked
            and len(acts) == 1
            and said.sure
            and not said.acts
            and not said.objects
            and (agrees or said.has("only"))
        ):
            subject = replace(said, text=f"{acts[0].replace('_', ' ')}: {said.text}")
            self._approve(Decision("approved", subject, moment, "answer", "the person's answer"))

    def _instruct(self, clause: Clause, earlier: list[Clause], previous: Phrase | None, moment: Moment) -> None:
        """A clause that answers no question may still order or forbid something."""
        phrase, sentence = clause.phrase, clause.sentence
        if _is_inquiry(clause) or not (phrase.acts or phrase.environments or phrase.literals):
            return
        if (
            phrase.negated
            or (phrase.acts and sentence.has("awaits_person"))
            or (phrase.acts - MINOR_ACTS and phrase.has("by_person"))
        ):
            if _prohibits(phrase) or not phrase.negated:
                if not phrase.acts and phrase.environments and previous and previous.acts - MINOR_ACTS:
                    phrase = replace(phrase, text=f"{min(previous.acts).replace('_', ' ')}: {phrase.text}")
                listed = bool(phrase.acts - MINOR_ACTS or phrase.environments or phrase.commands)
                self._deny(Decision("denied", phrase, moment, "request", "the person's words", listed=listed))
            return
        beside = [each.phrase for each in earlier if each.sentence is sentence and each.stance is None]
        # `Don't commit, push or deploy` forbids all three.
        if (
            beside
            and beside[0].negated
            and phrase.is_order
            and phrase.has("either")
            | (len(phrase.text.split()) == 1 and phrase.text.isascii() and sentence.has("either"))
        ):
            self._deny(Decision("denied", sentence, moment, "request", "the person's words"))
            return
        secondhand = any(
            each.phrase.has("reported") or (each.phrase.has("by_person") and each.sentence is sentence)
            for each in earlier[-3:]
        )
        described = any(each.has("relative") and not each.is_order and each.has("task") for each in beside) or any(
            map(_is_inquiry, (each for each in earlier if each.sentence is sentence))
        )
        if not phrase.is_order or not phrase.sure or secondhand or described:
            return
        for subject in by_environment(phrase):
            grave = subject.acts - MINOR_ACTS
            named = subject.has("resource") or subject.environments or (subject.literals and grave & {"delete", "drop"})
            listed = bool(
                subject.acts & _ALWAYS_LISTED
                or (grave and named)
                or subject.commands
                or ("production" in subject.environments and "run" in subject.acts)
            )
            decision = Decision("approved", subject, moment, "request", "the person asked for it", listed=listed)
            if sentence.has("unsure"):
                self._add(replace(decision, state="needs_check", kind="unclear", note=_quoted("unclear", sentence)))
            elif any(map(_is_conditional, sentence.clauses())):
                self._add(replace(decision, state="needs_check", kind="conditional", note=_quoted("only if", sentence)))
            else:
                self._approve(decision)

    @staticmethod
    def _takes_back(clauses: list[Clause]) -> bool:
        """`Wait.` takes back what was just approved, unless it goes on to say what it means."""
        stops = any(c.stance == "no" or (c.stance is None and _vetoes(c.phrase)) for c in clauses[:3])
        return stops and not any(c.stance is None and c.phrase.negated and c.phrase.acts - MINOR_ACTS for c in clauses)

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
                decision.note = _quoted("approved, then withdrawn", said)

    def _remove(self, decisions: Iterable[Decision]) -> None:
        if gone := set(map(id, decisions)):
            self._decisions = [decision for decision in self._decisions if id(decision) not in gone]

    def _leave_unclear(self, question: Question, at: Moment, clauses: list[Clause]) -> None:
        self._unsettled.append((question, at))
        if question.asked and (_is_grave(question) or any(c.stance or c.phrase.has("unsure") for c in clauses)):
            note = _quoted("no clear answer", clauses[0].sentence) if clauses else "no clear answer"
            self._add(Decision("needs_check", question.subject, at, "unclear", note))

    def _leave_unanswered(self, asked: list[tuple[Question, Moment]], *, grave_only: bool) -> None:
        for question, at in asked:
            if question.asked and (_is_grave(question) or not grave_only):
                self._add(Decision("needs_check", question.subject, at, "unanswered", "asked, and not answered"))


def _is_stale(decision: Decision, at: datetime) -> bool:
    return not decision.done and at - decision.moment.at > STALE_AFTER


def _quoted(label: str, said: Phrase) -> str:
    return f"{label}: “{clipped(said.text, 100)}”"


def _is_grave(question: Question) -> bool:
    return bool(question.subject.acts - {"edit"} or question.subject.environments)


def _is_inquiry(clause: Clause) -> bool:
    """A question, and not a polite order."""
    sentence = clause.sentence
    return sentence.is_question and not (
        sentence.has("polite") and not sentence.words.opens("question", sentence.masked)
    )


def _is_conditional(phrase: Phrase) -> bool:
    return phrase.has_beside("condition", "afterwards") and not (
        phrase.is_order and phrase.masked.rstrip(".! ").endswith("first")
    )


def _prohibits(phrase: Phrase) -> bool:
    """`Don't deploy` does; `the deploy did not work` does not."""
    return phrase.has_beside("prohibition", "no_prohibition")


def _vetoes(phrase: Phrase) -> bool:
    """A no with a reason attached: `not until Monday`, `hold off till I'm back`."""
    return bool(phrase.words.opens("veto", phrase.after_lead().masked) or phrase.words.opens("veto", phrase.masked))


def _orders(phrases: list[Phrase]) -> bool:
    return any(phrase.is_order for phrase in phrases)


def _affirms(clause: Clause, agrees: bool) -> bool:
    phrase = clause.phrase
    if phrase.negated or not phrase.sure or phrase.has("reported"):
        return False
    return phrase.is_order or (not phrase.objects and (agrees or phrase.has("only") or phrase.has("yes")))


def _narrows(phrase: Phrase, asked: list[tuple[Question, Moment]]) -> bool:
    """It picks out a part of what was asked, or puts another environment in its place."""
    places = frozenset().union(*(question.subject.environments for question, _ in asked))
    acts = frozenset().union(*(question.subject.acts for question, _ in asked))
    related = not phrase.acts or phrase.acts & acts
    return bool(related and ((phrase.environments and phrase.environments != places) or phrase.has("only")))


def _is_narrower(said: Phrase, asked: Phrase) -> bool:
    return said.is_order and bool(said.environments - asked.environments or (said.has("only") and said.objects))
