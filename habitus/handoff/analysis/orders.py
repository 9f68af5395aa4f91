"""What the person orders or forbids without being asked."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from habitus.handoff.analysis.answers import MINOR_ACTS, Clause, by_environment
from habitus.handoff.analysis.decisions import Decision, quoted
from habitus.handoff.analysis.speech import Moment, Phrase

_ALWAYS_LISTED = frozenset({"force_push", "push", "pull_request", "commit", "deploy", "publish", "rollback", "rebase"})
_LOOK_BACK = 8


def orders_in(clauses: list[Clause], skipped: Collection[int], moment: Moment) -> Iterator[Decision]:
    for number, (phrase, sentence, stance) in enumerate(clauses):
        if stance or number in skipped or is_inquiry(sentence):
            continue
        if not (phrase.acts or phrase.environments or phrase.literals):
            continue
        earlier = [clause for clause in clauses[max(number - _LOOK_BACK, 0) : number] if clause.stance is None]
        following = [clause for clause in clauses[number + 1 : number + 2] if clause.sentence is sentence]
        if subject := _forbidden(phrase, sentence, earlier, following):
            listed = bool(subject.acts - MINOR_ACTS or subject.environments or subject.commands)
            yield Decision("denied", subject, moment, "request", "the person's words", listed=listed)
        elif phrase.is_order and phrase.sure and not phrase.negated and not _is_secondhand(sentence, earlier):
            yield from (_requested(subject, sentence, moment) for subject in by_environment(phrase))


def takes_back(clauses: list[Clause], subjects: list[Phrase]) -> bool:
    """`Wait.` takes back what was just approved, unless it goes on to say what it means."""
    halts = any(clause.stance == "no" or stops(clause, subjects) for clause in clauses[:3])
    return halts and not any(c.stance is None and c.phrase.negated and c.phrase.acts - MINOR_ACTS for c in clauses)


def is_inquiry(sentence: Phrase) -> bool:
    """A question, and not a polite order."""
    return sentence.is_question and not (
        sentence.has("polite") and not sentence.words.opens("question", sentence.masked)
    )


def is_conditional(phrase: Phrase) -> bool:
    """`Push first` is an order; `but back it up first` is a condition."""
    comes_first = phrase.is_order and phrase.masked.rstrip(".! ").endswith("first") and phrase.acts - MINOR_ACTS
    return phrase.has_beside("condition", "afterwards") and not comes_first


def stops(clause: Clause, subjects: list[Phrase]) -> bool:
    """After a yes to a commit, the no in `the port must be 8443, don't change it` is about the port."""
    if not _vetoes(clause.phrase):
        return False
    sentence = clause.sentence
    agreed = sentence.words.opens("yes", sentence.masked)
    apart = all(
        (each.acts or agreed) and each.acts <= _ALWAYS_LISTED and not each.objects & sentence.objects
        for each in subjects
    )
    fixes_value = any((agreed or each.has("limit")) and re.search(r"\d", each.text) for each in sentence.clauses)
    return not (apart and fixes_value and clause.phrase.acts == {"edit"})


def _vetoes(phrase: Phrase) -> bool:
    """A no with a reason attached: `not until Monday`, `hold off till I'm back`."""
    if any(phrase.words.opens("veto", each.masked) for each in (phrase, phrase.after_lead())):
        return True
    empty = not (phrase.acts - MINOR_ACTS or phrase.environments or phrase.objects or phrase.has("unsure"))
    return empty and phrase.has_beside("prohibition", "no_prohibition")


def _forbidden(phrase: Phrase, sentence: Phrase, earlier: list[Clause], following: list[Clause]) -> Phrase | None:
    grave = phrase.acts - MINOR_ACTS
    # `Don't deploy` prohibits; `the deploy did not work` does not.
    if phrase.negated and phrase.has_beside("prohibition", "no_prohibition"):
        acts = next((found for clause in reversed(earlier) if (found := clause.phrase.acts - MINOR_ACTS)), None)
        if phrase.environments and acts and not phrase.acts:
            return replace(phrase, text=f"{min(acts).replace('_', ' ')}: {phrase.text}")
        return phrase
    if grave and phrase.has("by_person"):
        return phrase
    if (phrase.acts or phrase.environments) and phrase.has("awaits_person"):
        return phrase
    if phrase.acts and any(map(_only_waits, following)):
        return sentence
    beside = [clause for clause in earlier if clause.sentence is sentence]
    if phrase.acts and beside and _only_waits(beside[-1]):
        return sentence
    # `Don't commit, push or deploy` forbids all three.
    in_list = sentence.has("either") and (phrase.has("either") or not phrase.objects)
    return sentence if in_list and phrase.is_order and beside and beside[0].phrase.negated else None


def _only_waits(clause: Clause) -> bool:
    """It holds back the act beside it: `deploy, but not until I say so`."""
    waits = clause.phrase.has("awaits_person") or (_vetoes(clause.phrase) and not clause.phrase.environments)
    return waits and not clause.phrase.acts


def _is_secondhand(sentence: Phrase, earlier: list[Clause]) -> bool:
    """Someone else's words, the person's own plan, or a part of what some code should do."""
    beside = [clause.phrase for clause in earlier if clause.sentence is sentence]
    headings = [clause.sentence for clause in earlier if clause.sentence.text.endswith((":", "："))]
    # In `never reset and push`, the ban may reach over the `and`.
    banned = beside and beside[-1].negated and f"{beside[-1].lower} and " in sentence.lower
    return bool(
        banned
        or sentence.has("reported")
        or any(heading.has("reported") or heading.has("heads_steps") for heading in headings)
        or any(each.has("by_person") or (each.has("describes") and not each.is_order) for each in beside)
    )


def _requested(subject: Phrase, sentence: Phrase, moment: Moment) -> Decision:
    grave = subject.acts - MINOR_ACTS
    named = subject.has("resource") or subject.environments or (subject.literals and grave & {"delete", "drop"})
    live_run = "run" in subject.acts and "production" in subject.environments
    listed = bool(subject.acts & _ALWAYS_LISTED or (grave and named) or subject.commands or live_run)
    decision = Decision("approved", subject, moment, "request", "the person asked for it", listed=listed)
    if sentence.has("unsure"):
        return replace(decision, state="needs_check", kind="unclear", note=quoted("unclear", sentence))
    if any(map(is_conditional, sentence.clauses)):
        return replace(decision, state="needs_check", kind="conditional", note=quoted("only if", sentence))
    return decision
