"""The assistant's requests for permission, and what the person's message says to them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from habitus.handoff.analysis.speech import Phrase

Stance = Literal["yes", "go", "soft_yes", "no"]
MINOR_ACTS = frozenset({"edit", "run"})
_BRIEF_CHARS = 200
_ANSWER = r"(?:\d[.):]? ?)?(?:[\W_]*?(?:{no}|{go}|{yes}|{soft_yes}|{filler})){1,8}[^\w?？§👎❌]*+"


@dataclass(frozen=True)
class Question:
    subject: Phrase
    context: str = ""
    """What the assistant said just before, which may name the files or the command."""
    asked: bool = True
    """Otherwise the assistant only announced it."""
    choice: bool = False
    """One of several alternatives, so a bare yes picks none."""
    sentence: int = 0


def questions(sentences: list[Phrase]) -> list[Question]:
    """One for each act and environment, so that each can get its own answer."""
    found: list[Question] = []
    for number, sentence in enumerate(sentences):
        if not _asks_permission(sentence):
            continue
        before = [each for each in sentences[max(number - 4, 0) : number] if not each.is_question]
        context = " ".join(each.text for each in (*before, *sentences[number + 1 : number + 3]))
        sentence = _with_referent(sentence, before, sentences[number + 1 : number + 2])
        parts, choice = _parts(sentence)
        found += [Question(part, context, choice=choice, sentence=number) for part in parts]
    if found:
        return found
    plans = [each for each in sentences[-2:] if each.has("intent") and each.acts - MINOR_ACTS and not each.negated]
    return [Question(part, asked=False) for plan in plans[-1:] for part in _parts(plan)[0]]


def _asks_permission(sentence: Phrase) -> bool:
    if not sentence.is_question:
        return sentence.has("awaiting")
    if sentence.has("closer") and not sentence.acts - MINOR_ACTS:
        return False
    return sentence.has("offer") or sentence.is_order


def _with_referent(question: Phrase, before: list[Phrase], after: list[Phrase]) -> Phrase:
    """`Shall I proceed?` and `Should I drop it?` mean what was said beside them."""
    points = question.acts & {"delete", "drop"} and not question.literals
    if points and (question.has("pronoun") or not question.objects) and before:
        named = next((each for each in reversed(before) if each.literals), before[-1])
        safe = named.environments <= question.environments or not question.environments
        return replace(question, text=f"{question.text} ({named.text})", gloss=len(question.text)) if safe else question
    if question.environments or question.objects or question.acts - MINOR_ACTS:
        return question
    plans = [each for each in (*before, *after) if (each.has("intent") or each.commands) and not each.negated]
    plan = next(reversed([each for each in plans if each.acts] or plans or before), None)
    return replace(question, text=f"{plan.text} {question.text}") if plan else question


def _parts(question: Phrase) -> tuple[list[Phrase], bool]:
    if question.gloss:
        return [question], question.part(0, question.gloss).has("either")
    words = question.words
    choice = words.find("either", question.masked)
    pieces = [question.part(0, choice.start()), question.part(choice.end())] if choice else question.clauses
    acting = [piece for piece in pieces if piece.acts - MINOR_ACTS or (choice and piece.environments)]
    if (choice and len(acting) == 2 and not acting[1].acts) or (len(acting) < 2 and not (choice and acting)):
        acting = [question]
    return [part for piece in acting for part in by_environment(piece)], bool(choice)


def by_environment(phrase: Phrase) -> list[Phrase]:
    """`staging and production` are two subjects."""
    pair = (
        r"({staging}|{production})(?:环境)?\s*+(?:,\s*+)?(?:{joint}|{either}|和|、|&)"
        r"\s*+(?:then |to |lên )*+({staging}|{production})"
    )
    if len(phrase.environments) < 2 or not (found := phrase.words.pattern(pair).search(phrase.lower)):
        return [phrase]
    head, tail = phrase.text[: found.start()], phrase.text[found.end() :]
    return [replace(phrase, text=head + phrase.text[found.start(n) : found.end(n)] + tail) for n in (1, 2)]


class Clause(NamedTuple):
    phrase: Phrase
    sentence: Phrase
    stance: Stance | None
    """Set if the clause is an answer and nothing else."""


def clauses_of(sentences: list[Phrase]) -> list[Clause]:
    found: list[Clause] = []
    for sentence in sentences:
        for phrase in sentence.clauses:
            stance = _stance(phrase)
            # People leave the comma out: `yes push it`, `ok deploy`.
            opening = phrase.words.pattern(
                r"({yes}|{soft_yes}|nope|nah|no(?= (?:don|do not|not|wait|let|i|we|thank)))\s++"
            ).match(phrase.masked)
            if stance is None and opening and not found and _may_stand_alone(phrase, opening.end()):
                found.append(Clause(head := phrase.part(0, opening.end()), sentence, _stance(head)))
                phrase = phrase.part(opening.end())
                stance = _stance(phrase)
            if stance or not phrase.words.pattern(r"(?:\W*+{filler}){0,4}\W*+").fullmatch(phrase.masked):
                found.append(Clause(phrase, sentence, stance))
    return found


def is_brief(clauses: list[Clause]) -> bool:
    """Short enough to be all about the question. A longer message is mostly new work."""
    return sum(len(clause.phrase.text) for clause in clauses) <= _BRIEF_CHARS


def _may_stand_alone(phrase: Phrase, end: int) -> bool:
    """`yes and add a test` opens with an answer; `có lỗi rồi` and `you can see it` do not."""
    rest = phrase.part(end)
    plain = phrase.words.pattern(r"(?:yes|yeah?|yep|yup|sure|nope|nah|no|ừ|vâng|{soft_yes})\s").match(phrase.masked)
    return bool(plain) or rest.is_order


def _stance(phrase: Phrase) -> Stance | None:
    words, text = phrase.words, phrase.masked
    if len(text) > 60 or not words.pattern(_ANSWER).fullmatch(text):
        return None
    # A longer yes may hold a no (`no problem`, `làm thôi`), and a longer no a yes (`不可以`, `of course not`).
    found: list[tuple[int, int, Stance]] = []
    name: Stance
    for name in ("no", "go", "yes", "soft_yes"):
        found += [(match.start(), match.end(), name) for match in words.pattern(f"{{{name}}}").finditer(text)]
    kept = {
        name
        for start, end, name in found
        if not any(first <= start and end <= last and last - first > end - start for first, last, _ in found)
    }
    for name in ("no", "go", "yes", "soft_yes"):
        if name in kept:
            return name
    return None
