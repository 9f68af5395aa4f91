"""Collects the sentences that bind the work: limits, exact values, and choices made in the assistant's dialogs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from habitus.handoff.analysis import answers
from habitus.handoff.analysis.phrases import Phrase, both_ends, clipped, sentences
from habitus.handoff.analysis.turns import Call, Turn
from habitus.handoff.contract import Contract, Item

_VALUE = re.compile(
    r"""`[^`\n]{1,200}`|"[^"\n]{1,80}"|“[^“”\n]{1,80}”|https?://[!-~]*[\w/]|\b[A-Z][A-Z0-9_]{1,60}=[!-~]*\w
    |(?<![\w./-])(?=[\w.:/@+-]{0,80}?\d)[$#]?[\w][\w.:/@+-]{0,120}(?:,\d{3})*+(?<![.:/-])%?
    |(?<![\w./-])[A-Z]{2,}+(?:[_/-][A-Za-z]++)++(?!\w|\.\w)""",
    re.VERBOSE | re.ASCII,
)
_NUMBER = re.compile(r"\d[\d.]*")
_PICKED = re.compile(r'"([^\n]{1,400}?)"="([^\n]{1,300}?)"(?=[,.]|$| )')
_MOST_KEPT = 150
_LONG_MESSAGE = 1200


def picks_in(call: Call) -> list[tuple[str, str]]:
    """Each question that the assistant put in a dialog, with the option that the person picked."""
    asked = '"question"' in call.event.text[:60] and call.result and not call.result.failed
    found = _PICKED.findall(call.output) if asked else []
    return [(question, answer.removesuffix(" (Recommended)")) for question, answer in found]


class Limits:
    def __init__(self, earlier: Contract | None) -> None:
        self.contradictions: list[Item] = []
        self._limits: dict[str, Item] = {}
        self._values: dict[str, Item] = {}
        self._shapes: dict[str, Item] = {}
        """The sentences that set a number, by their words without it."""
        if earlier:
            for kept, items in ((self._limits, earlier.constraints), (self._values, earlier.exact_values)):
                for item in (item for item in items if item.kind not in ("source", "rule_file")):
                    kept[item.text] = item.model_copy(update={"carried_from": item.carried_from or earlier.origin})

    def hear(self, turn: Turn) -> None:
        for place, sentence in enumerate(turn.sentences):
            kind = _kind_of(sentence)
            # A long brief is full of soft wording, and is quoted as the request while that lasts.
            if kind == "wish" and (len(turn.message.text) > _LONG_MESSAGE or sentence.has("{unsure}")):
                kind = None
            values = [found[0].strip('`"“”') for found in _VALUE.finditer(sentence.text[:400])]
            values = [value for value in values if "redacted" not in value] if sentence.own else []
            # "Phase 4" and "step 2" fix no value.
            exact = kind == "limit" or (
                (kind or sentence.has("{sets_value}")) and any(len(value) > 1 for value in values)
            )
            sets_value = bool(values) and exact and not sentence.is_question
            if not (kind or sets_value):
                continue
            # "Do not change these:" means nothing without the lines under it.
            lines = turn.sentences[place : place + (4 if sentence.text.endswith((":", "：", "scope")) else 1)]
            text = both_ends(" ".join(line.text for line in lines), 300)
            if kind:
                note = "delegated" if turn.speaker == "agent" else None if sentence.own else "pasted"
                self._limits.pop(text, None)
                self._limits[text] = turn.message.item(
                    text, kind=kind, note=note, trust="semi-trusted" if note else "trusted"
                )
            if sets_value:
                self._values[text] = item = turn.message.item(text, kind="value", values=tuple(dict.fromkeys(values)))
                self._compare(item, sentence, turn, binding=kind == "limit")

    def pick(self, call: Call, question: str, answer: str) -> None:
        text = f"Asked “{clipped(question, 140)}”, the person chose “{clipped(answer, 160)}”"
        self._limits[text] = call.place.item(text, kind="choice", trust="trusted")

    def limits(self, lifted: Sequence[str], *, recent_from: int) -> list[Item]:
        """Those that still hold: without the `lifted` bans, and without a "not yet" from long ago."""
        items = list(self._limits.values())[-_MOST_KEPT:]
        return [
            item
            for item in items
            if not (item.kind == "temporary" and not item.carried_from and (item.step or 0) < recent_from)
            and not any(ban in item.text for ban in lifted)
        ]

    def values(self) -> list[Item]:
        return list(self._values.values())[-_MOST_KEPT:]

    def _compare(self, new: Item, sentence: Phrase, turn: Turn, *, binding: bool) -> None:
        """Flag a rule that repeats an earlier one with another number, unless the person says that it changed."""
        revises = any(each.has("{revision}") for each in turn.own)
        shape = _NUMBER.sub(
            "#", " ".join(sentence.words.pattern(r"{revision}|[^\w\s]").sub(" ", sentence.lower).split())
        )
        old, self._shapes[shape] = self._shapes.get(shape), new
        if not (binding and old and old.values != new.values) or sentence.has("{prohibition}"):
            return
        if revises:
            self._values.pop(old.text, None)
            self._limits.pop(old.text, None)
        elif old.step != new.step:
            text = f"Contradictory instructions: “{old.text}” (#{old.step}) and “{new.text}”"
            self.contradictions.append(turn.message.item(text, kind="contradiction"))


def _kind_of(sentence: Phrase) -> str | None:
    """`limit` for a ban or a must, `temporary` for a "not yet", and `wish` for a softer instruction."""
    if not sentence.own:
        rule = sentence.has(r"(?:^|, )(?!no |not |without ){forbids}\s|^{must}") and not sentence.has(
            "{no_prohibition}"
        )
        return "limit" if rule else None
    if sentence.has("{no_prohibition}") or (sentence.is_question and not sentence.has("{polite}")):
        return None
    if sentence.has("{limit}") and not all(map(answers.bare_answer, sentence.clauses)):
        return "temporary" if sentence.has("{temporary}") and not sentence.has("{lasting}|{awaits_person}") else "limit"
    return "wish" if sentence.has("{wish}") else None


def ownership_doubts(turns: Sequence[Turn]) -> Iterator[Item]:
    """A flag for each recent message in which someone does not know whose a thing is."""
    for said in [said for turn in turns for said in (turn.message, *turn.replies)][-12:]:
        for sentence in sentences(said.text[:2000]):
            if sentence.has("{ownership}"):
                yield said.item(f"Unclear ownership: “{clipped(sentence.text)}”", kind="ownership")
