"""The person's limits and exact values, and instructions that contradict each other."""

from __future__ import annotations

import re
from typing import NamedTuple

from habitus.handoff.analysis.speech import Moment, Phrase, clipped, stems
from habitus.handoff.analysis.words import words_for
from habitus.handoff.contract import Contract, Item

_VALUE = re.compile(
    r"""`[^`\n]{1,200}`|"[^"\n]{1,80}"|“[^“”\n]{1,80}”|https?://[!-~]*[\w/]|\b[A-Z][A-Z0-9_]{1,60}=[!-~]*\w
    |(?<![\w./-])(?=[\w.:/@+-]{0,80}?\d)[$#]?[\w][\w.:/@+-]{0,120}(?:,\d{3})*+(?<![.:/-])%?|(?<![\w./-])[A-Z]{2,}+(?:[_/-][A-Za-z]++)*+(?!\w|\.\w)
    |(?<![\w./-])(?:[a-z]++(?:[_-][a-z]++){1,8}|[A-Z][a-z]++/[\w]++|/[\w/-]{2,80})(?![\w./])""",
    re.VERBOSE | re.ASCII,
)
_NUMBER = re.compile(r"(?<![\w.])v?\d[\d.]*+", re.ASCII)
_COMPARED = 200


class _Rule(NamedTuple):
    clause: Phrase
    sentence: Phrase
    moment: Moment
    about: frozenset[str]
    numbers: frozenset[str]
    forbids: bool


class Limits:
    def __init__(self) -> None:
        self.limits: dict[str, Item] = {}
        self.values: dict[str, Item] = {}
        self.contradictions: list[Item] = []
        self._rules: list[_Rule] = []

    def inherit(self, earlier: Contract) -> None:
        for kept, items in ((self.limits, earlier.constraints), (self.values, earlier.exact_values)):
            for item in items:
                if item.kind in ("limit", "value") and item.step and item.at:
                    kept[item.text] = item.model_copy(update={"carried_from": item.carried_from or earlier.origin})
                    sentence = Phrase(item.text, words_for(item.text))
                    self._rules += _rules_in(sentence, Moment(item.step, item.at))

    def hear(self, sentences: list[Phrase], moment: Moment) -> None:
        revises = any(sentence.has("revision") for sentence in sentences)
        for number, sentence in enumerate(sentences):
            if sentence.is_question and not sentence.has("polite"):
                continue
            binding = is_limit(sentence)
            text = sentence.text
            if binding and not (sentence.objects or sentence.environments or sentence.acts - {"edit"}):
                # `The port is 8443. Don't change it.`
                if not number or (not sentence.acts and len(text) < 16):
                    continue
                text = f"{sentences[number - 1].text} {text}"
            values = tuple(dict.fromkeys(found[0].strip('`"“”') for found in _VALUE.finditer(text)))
            values = tuple(value for value in values if "redacted" not in value)
            stated = bool(values) and any(map(_is_exact, values)) and sentence.has("sets_value")
            rules = _rules_in(sentence, moment) if binding or stated or sentence.acts else []
            for rule in rules:
                self._compare(rule, revises)
            if binding or stated:
                self._rules += rules
            text = clipped(text, 800)
            if binding:
                self.limits[text] = moment.item(
                    text, kind="limit", trust="trusted" if sentence.sure else "semi-trusted"
                )
            if values and (binding or stated):
                self.values[text] = moment.item(text, kind="value", values=values)

    def _compare(self, new: _Rule, revises: bool) -> None:
        for old in self._rules[-_COMPARED:]:
            if old.sentence is new.sentence or not _opposed(old, new):
                continue
            text = clipped(old.sentence.text, 800)
            if revises and old.moment != new.moment:
                note = f"revised at #{new.moment.step}: “{clipped(new.sentence.text, 120)}”"
                if text in self.limits:
                    self.limits[text] = self.limits[text].model_copy(update={"note": note})
                if len(old.sentence.clauses) == 1 and old.numbers:
                    self.limits.pop(text, None)
                    self.values.pop(text, None)
            elif not revises:
                both = f"“{clipped(old.sentence.text, 160)}” and “{clipped(new.sentence.text, 160)}”"
                self.contradictions.append(new.moment.item(f"Contradictory instructions: {both}", kind="contradiction"))
            self._rules.remove(old)


def is_limit(sentence: Phrase) -> bool:
    return sentence.has_beside("limit", "no_prohibition") or sentence.has("awaits_person")


def _is_exact(value: str) -> bool:
    return bool(re.search(r"\d\d|\d\.\d|[=:_]|-\d", value))


def _rules_in(sentence: Phrase, moment: Moment) -> list[_Rule]:
    rules = []
    for clause in sentence.clauses:
        numbers = frozenset(number.rstrip(".") for number in _NUMBER.findall(clause.lower))
        about = clause.objects_beside("{limit}|{sets_value}|{place}|{revision}|{task}") - stems(" ".join(numbers))
        forbids = clause.has_beside("prohibition", "no_prohibition")
        if about or clause.acts:
            rules.append(_Rule(clause, sentence, moment, about, numbers, forbids))
    return rules


def _opposed(old: _Rule, new: _Rule) -> bool:
    if old.forbids and new.forbids:
        return False
    if old.clause.environments != new.clause.environments or not is_limit(old.sentence):
        return False
    if old.numbers and new.numbers and not (old.forbids or new.forbids):
        same_thing = bool(old.about and new.about) and (old.about <= new.about or new.about <= old.about)
        return same_thing and old.numbers.isdisjoint(new.numbers)
    if old.forbids == new.forbids or old.sentence.has("awaits_person") or old.sentence.has("temporary"):
        return False
    ban, order = (old, new) if old.forbids else (new, old)
    if not (order.clause.is_order or is_limit(order.clause)) or order.clause.has("keeping"):
        return False
    same_act = ban.clause.acts == order.clause.acts or not ban.clause.acts
    if not ban.about:
        return same_act and bool(ban.clause.acts - {"edit", "run"}) and order.clause.has("standing")
    return same_act and ban.about <= order.about and (ban is old or is_limit(order.clause))
