"""What the person's message decides about each question that came just before it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from habitus.handoff.analysis.answers import MINOR_ACTS, Clause, Question, is_brief
from habitus.handoff.analysis.decisions import Decision, State, quoted
from habitus.handoff.analysis.orders import is_conditional, is_inquiry, stops
from habitus.handoff.analysis.refusals import declines, refuses, undercuts
from habitus.handoff.analysis.scope import speaks_of
from habitus.handoff.analysis.speech import Moment, Phrase


class Reply:
    def __init__(self, clauses: list[Clause], questions: list[Question], moment: Moment) -> None:
        self.used: set[int] = set()
        """The clauses that were answers and no more."""
        self._clauses, self._questions, self._moment = clauses if questions else [], questions, moment
        self._rest = {number: clause for number, clause in enumerate(self._clauses) if clause.stance is None}
        said = [clause.phrase for clause in self._rest.values()]
        self._others = [each for each in said if not any(speaks_of(each, asked.subject) for asked in questions)]
        self._asides = [clause for clause in self._rest.values() if clause.phrase in self._others]
        # In `commit yes, push on Monday`, the refusal of one thing casts no doubt on the other.
        refusals = [c for asked in questions for c in self._about(asked).values() if refuses(c, asked.subject)]
        undecided = [clause for clause in self._clauses if clause.stance != "no" and clause not in refusals]
        self._doubt = any(c.phrase.has("unsure") or is_inquiry(c.sentence) for c in undecided)
        self._condition = next((c.sentence for c in undecided if not c.stance and is_conditional(c.phrase)), None)
        self._narrowing = [each for each in said if not (each.negated or is_conditional(each)) and self._narrows(each)]

    def to(self, question: Question) -> Decision | None:
        """None if it gives no clear answer."""
        subject, stances = question.subject, self._stances(question)
        mine = self._about(question)
        agrees = self._agrees(stances)
        against = [n for n, clause in mine.items() if refuses(clause, subject)]
        named = [n for n, clause in mine.items() if _affirms(clause.phrase, agrees)]
        says_no = "no" in stances or any(stops(other, [subject]) or self._waits(other.phrase) for other in self._asides)
        declined = is_brief(self._clauses) and any(declines(other, subject) for other in self._asides)
        assents = bool(stances & {"yes", "go"})
        says_no = says_no or self._opens_with_no() or (not assents and (declined or self._ends_with_no()))
        excluded = any(phrase.has("only") for phrase in self._narrowing) and not mine
        plain_yes = agrees and not says_no and self._is_alone(question) and (question.asked or stances != {"soft_yes"})
        accepted = (bool(named) or plain_yes) and not any(undercuts(other, subject) for other in self._asides)
        state: State
        if against or (not named and not subject.negated and (says_no or excluded)):
            said = self._clauses[against[0]].phrase if against else self._clauses[0].sentence
            state, kind, note = "denied", "answer", quoted("the answer", said)
        elif self._doubt or not accepted or self.restates(question):
            return None
        elif subject.negated:
            # A yes to `Shall I skip the deploy?`
            if named:
                return None
            state, kind, note = "denied", "answer", "the person agreed not to"
        elif self._condition:
            state, kind, note = "needs_check", "conditional", quoted("only if", self._condition)
        else:
            state, kind, note = "approved", "answer", "the person said yes"
        self.used.update(n for n in (*against, *named) if mine[n].phrase.environments <= subject.environments)
        return Decision(state, subject, self._moment, kind, note, question.context)

    def restates(self, question: Question) -> bool:
        """A narrower order, such as `only delete a.log`, stands in its own words."""
        return any(
            said.is_order and (said.environments - question.subject.environments or (said.has("only") and said.objects))
            for said in (clause.phrase for clause in self._about(question).values())
        )

    def counter_offers(self) -> Iterator[Decision]:
        """`Deploy to production?` `Staging only.`"""
        acts = sorted({act for question in self._questions for act in question.subject.acts})
        for said in self._narrowing if len(acts) == 1 and not (self._doubt or self._condition) else ():
            asked = any(said.environments & question.subject.environments for question in self._questions)
            bare = said.environments and said.sure and not (said.acts or said.objects or asked)
            if bare and (said.has("only") or self._agrees(self._stances(self._questions[0]))):
                subject = replace(said, text=f"{acts[0].replace('_', ' ')}: {said.text}")
                yield Decision("approved", subject, self._moment, "answer", "the person's answer")

    def _about(self, question: Question) -> dict[int, Clause]:
        return {n: clause for n, clause in self._rest.items() if speaks_of(clause.phrase, question.subject)}

    def _in_turn(self) -> dict[int, Clause]:
        """`1 yes, 2 no`: as many bare answers as there were questions."""
        asked = sorted({question.sentence for question in self._questions})
        numbered = all(clause.phrase.text[:1].isdigit() for clause in self._clauses)
        mixed = [clause.stance == "no" for clause in self._clauses] in ([False, True], [True, False])
        fits = len(asked) > 1 and len(asked) == len(self._clauses) and not self._rest and (numbered or mixed)
        return dict(zip(asked, self._clauses, strict=True)) if fits else {}

    def _stances(self, question: Question) -> set[str]:
        clauses = [turn[question.sentence]] if (turn := self._in_turn()) else self._clauses
        return {
            clause.stance for clause in clauses if clause.stance and (clause.sentence.sure or clause.stance == "no")
        }

    def _agrees(self, stances: set[str]) -> bool:
        """An `ok` before some other business may only mean that the person has heard."""
        if not self._clauses or not (self._clauses[0].stance or "go" in stances):
            return False
        if any(other.has("objection") for other in self._others):
            return False
        only_limits = all(other.has("limit") and not other.is_order for other in self._others)
        return bool(stances & {"yes", "go"}) or ("soft_yes" in stances and (only_limits or bool(self._condition)))

    def _opens_with_no(self) -> bool:
        """`Not a chance`, `no I'd keep it`: a refusal in words of its own."""
        first = self._rest.get(0)
        return first in self._asides and not self._doubt and _is_bare_no(self._rest[0].phrase)

    def _ends_with_no(self) -> bool:
        """`We have guests on it, so don't do that now`: the reason comes first."""
        opening = [each.phrase for each in self._asides if each.sentence is self._clauses[0].sentence]
        last_words = (phrase.after_lead() for phrase in opening)
        return not self._doubt and any(_is_bare_no(each) and not each.objects_beside("{task}") for each in last_words)

    def _is_alone(self, question: Question) -> bool:
        """Whether a bare yes can only mean this."""
        several = len({each.sentence for each in self._questions}) > 1 and not self._in_turn()
        everything = any(clause.phrase.has("all") for clause in self._clauses)
        return not (question.choice or self._narrowing or (several and not everything))

    def _narrows(self, phrase: Phrase) -> bool:
        """It picks out a part of what was asked, or puts something else in its place."""
        places = frozenset().union(*(question.subject.environments for question in self._questions))
        acts = frozenset().union(*(question.subject.acts for question in self._questions))
        if phrase.acts - MINOR_ACTS and not phrase.acts & acts:
            return phrase.has("only")
        picks = phrase.has("picks") or (phrase.has("only") and not phrase.has("reminder"))
        elsewhere = phrase.acts & acts - MINOR_ACTS and not any(speaks_of(phrase, q.subject) for q in self._questions)
        partial = len(self._questions) > 1 and phrase.acts - MINOR_ACTS and phrase.acts < acts
        return bool(picks or elsewhere or partial or (phrase.environments and phrase.environments != places))

    @staticmethod
    def _waits(phrase: Phrase) -> bool:
        return phrase.has("awaits_person") and not phrase.acts


def _is_bare_no(phrase: Phrase) -> bool:
    plain = phrase.negated and not (phrase.acts or phrase.environments or phrase.literals)
    return plain and bool(phrase.words.opens("prohibition", phrase.masked))


def _affirms(phrase: Phrase, agrees: bool) -> bool:
    if phrase.negated or not phrase.sure or phrase.has("reported"):
        return False
    bare = not phrase.objects_beside("{yes}|{go}")
    return phrase.is_order or (bare and (agrees or any(map(phrase.has, ("only", "yes", "soft_yes", "go")))))
