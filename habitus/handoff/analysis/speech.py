"""Messages to sentences and clauses, and what each is about."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from habitus.extractors.language.own_words import stretches
from habitus.handoff.analysis.words import Words, environments, words_for
from habitus.handoff.contract import Item
from habitus.shell.operations import Operation, operations
from habitus.text.strings import CJK, normalize

_QUOTATION = re.compile(
    r'`[^`\n]{1,300}`|"[^"\n]{1,400}"|“[^“”\n]{1,400}”|「[^「」\n]{1,400}」|(?<!\w)\'[^\'\n]{1,200}\'(?!\w)'
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<![.!?…])[.!?…]++(?:\s++|$)|[。！？]++\s*+")
_BULLET = re.compile(r"(?:[-*•]|#{1,6}|\d{1,2}[.)、](?!\d))\s++")
_FENCE = re.compile(r"```[^\n`]*+\n?((?:[^`]|`(?!``))*+)(?:```|\Z)")
_LITERAL = re.compile(
    r"(?<![\w./~*-])(?:[\w.~*-]*+(?:/[\w.*-]*+)++|\.?[\w*-]++(?:\.[a-z]\w*+)++|\.[a-z]\w++|[a-z]++(?:_\w++))", re.ASCII
)
_TERM = re.compile(f"([{CJK}]+)|([^\\W_{CJK}]+)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_INVISIBLE = str.maketrans({"\xa0": " ", "\u200b": None, "\ufeff": None})
_MOST_CHARS = 20_000
_LONGEST_SENTENCE = 700
_SHORT_REPLY = 160


def clipped(text: str, limit: int = 240) -> str:
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def stems(text: str) -> frozenset[str]:
    """Rough enough that `logs` meets `log`. Chinese is taken in pairs of characters."""
    found: set[str] = set()
    for run, term in _TERM.findall(normalize(text)):
        if run:
            found.update(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
        else:
            found.add(_ENDING.sub("", term))
    return frozenset(found)


@lru_cache(maxsize=2048)
def _holds(words: Words, text: str, name: str, ignored: str = "") -> bool:
    return words.find(name, words.pattern(f"{{{ignored}}}").sub("§", text) if ignored else text) is not None


@lru_cache(maxsize=256)
def _act_of(words: Words, verb: str) -> str:
    return next((act for act in words.acts if words.pattern(f"{{{act}}}").fullmatch(verb)), "run")


@dataclass(frozen=True)
class Phrase:
    """A sentence, or a part of one."""

    text: str
    words: Words
    sure: bool = True
    """The person surely typed it. Nothing that may have been pasted approves anything."""
    gloss: int | None = None
    """From here on the text only says what the rest refers to."""

    @cached_property
    def lower(self) -> str:
        return self.text.replace("İ", "i").lower().replace("’", "'")

    @cached_property
    def masked(self) -> str:
        """`lower`, as long as it was, with what is quoted hidden."""
        return _QUOTATION.sub(lambda quoted: "§" * len(quoted[0]), self.lower[: self.gloss])

    def has(self, name: str) -> bool:
        return _holds(self.words, self.masked, name)

    def has_beside(self, name: str, ignored: str) -> bool:
        return _holds(self.words, self.masked, name, ignored)

    @cached_property
    def negated(self) -> bool:
        if not self.has("negation"):
            return False
        # `... không?` ends a question and denies nothing.
        idle = "{no_prohibition}|{question_end}" if self.is_question else "{no_prohibition}"
        return self.words.find("negation", self.words.pattern(idle).sub("§", self.masked)) is not None

    @cached_property
    def is_question(self) -> bool:
        if self.masked.rstrip("!*_) ").endswith(("?", "？")):
            return True
        if len(self.text) <= 12 or self.masked.endswith((".", "。", "!", "！")):
            return False
        return bool(self.words.opens("question", self.masked) or self.has("question_end"))

    @cached_property
    def commands(self) -> list[Operation]:
        quoted = re.findall(r"`([^`\n]{2,300})`", self.text)
        return [found for line in quoted for found in operations(line) if found.kind in self.words.acts]

    @cached_property
    def acts(self) -> frozenset[str]:
        found = {operation.kind for operation in self.commands}
        for verb in self.words.pattern("{act}").finditer(_LITERAL.sub("§", self.masked)):
            found.add(_act_of(self.words, verb[0]))
        return frozenset(found - {"run"} or found)

    @cached_property
    def environments(self) -> frozenset[str]:
        return environments(self.text)

    @cached_property
    def literals(self) -> tuple[str, ...]:
        """Paths and names in code."""
        quoted = re.findall(r"`([^`\s]{1,200})`", self.lower)
        return tuple(dict.fromkeys(name.rstrip(".") for name in (*quoted, *_LITERAL.findall(self.lower))))

    @cached_property
    def objects(self) -> frozenset[str]:
        """The words that say what it is about, besides its act and its environment."""
        idle = (
            "{awaiting}|{act}|{production}|{staging}|{local}|"
            "{offer_word}|{negation}|{stop_words}|{filler}|{only}|{soft_yes}"
        )
        bare = self.words.pattern(idle).sub(" ", _LITERAL.sub(" ", self.lower))
        return stems(" ".join([bare, *self.literals]))

    def objects_beside(self, idle: str) -> frozenset[str]:
        """Its objects, less the words that the template `idle` matches."""
        return _shared(self.words.pattern(idle).sub(" ", self.lower), self.words, self.sure).objects

    def part(self, start: int, end: int | None = None) -> Phrase:
        return _shared(self.text[start:end].strip(" ,;:，；：、—–"), self.words, self.sure)

    @cached_property
    def clauses(self) -> list[Phrase]:
        """Split at punctuation, and at a joining word that a new act or a negation follows."""
        pause = r"[,;，；]|\s[—–-]{1,2}\s|—|…|\.{3}|{joint}(?=\s*+(?:{lead}\s*+){0,3}(?:{act}|{negation}|{production}))"
        cuts = [(found.start(), found.end()) for found in self.words.pattern(pause).finditer(self.masked)]
        starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(self.text)]
        parts = (self.part(start, end) for start, end in zip(starts, ends, strict=True))
        return list(dict.fromkeys(part for part in parts if part.text))

    def after_lead(self) -> Phrase:
        lead = self.words.pattern(r"(?:\s*+{lead}[\s,:，]*+){0,6}").match(self.masked)
        return self.part(lead.end() if lead else 0)

    @cached_property
    def is_order(self) -> bool:
        """It tells the agent to do an act, and does not merely speak of one."""
        rest = self.after_lead()
        verb = self.words.opens("act", rest.masked)
        if not verb or (
            re.search("(?:ing|ed|ment|ion|[^s]s)$", verb[0]) and rest.text == self.text and " " not in verb[0]
        ):
            return bool(self.acts or self.environments) and self.has("allowed")
        after = self.words.pattern("{relative}|{condition}").split(rest.masked[verb.end() :])[0]
        return not (
            after[:1] in ("/", "-", "(", ":", "=")
            or re.match(r"\.\w", after)
            or self.words.opens("noun_after", after.lstrip())
            or (self.words.find("statement", after) and not self.has("allowed"))
        )


_shared = lru_cache(maxsize=512)(Phrase)
"""Each reader cuts out the same clauses, so what is worked out about one is kept."""


class Moment(NamedTuple):
    """Where in the conversation something was said or done."""

    step: int
    at: datetime

    def item(self, text: str, **more: Any) -> Item:
        return Item(text=text, step=self.step, at=self.at, **more)


def typed_sentences(text: str) -> list[Phrase]:
    """What the person wrote, without code, logs and quoted text."""
    text = text if len(text) <= _MOST_CHARS else f"{text[: _MOST_CHARS // 2]}\n\n{text[-_MOST_CHARS // 2 :]}"
    text = text.translate(_INVISIBLE)
    words, lines = words_for(text), stretches(text)
    found: list[Phrase] = []
    for line in lines:
        said, cut = text[line.start : line.end], line.cut or ""
        looks_like_code = "looks like code" in cut
        # A terse reply or a line that is mostly a path has too few words to pass for prose.
        terse = looks_like_code and len(lines) == 1 and len(said) <= _SHORT_REPLY
        listed = looks_like_code and _BULLET.match(said)
        if not cut or terse or listed or "document" in cut or "template" in cut:
            found += _sentences(said, words, sure=terse or not (cut or line.suspect))
    return found


def reply_sentences(text: str) -> list[Phrase]:
    """What the assistant wrote. A short block of code is kept, since it may be the subject of a question."""
    prose = _FENCE.sub(lambda code: f"`{code[1].strip()}`" if code[1].strip().count("\n") == 0 else "", text)
    words = words_for(prose := prose.translate(_INVISIBLE))
    lines = prose.replace("**", "").splitlines()
    return [sentence for line in lines if not line.startswith(">") for sentence in _sentences(line, words)]


def _sentences(line: str, words: Words, *, sure: bool = True) -> Iterator[Phrase]:
    # The languages' phrases have one space between words.
    bullet = _BULLET.match(line := " ".join(line.split()))
    whole = Phrase(line[bullet.end() if bullet else 0 :], words, sure)
    start = 0
    for end in [*(stop.end() for stop in _SENTENCE_END.finditer(whole.masked)), len(whole.text)]:
        for at in range(start, end, _LONGEST_SENTENCE):
            if said := whole.text[at : min(end, at + _LONGEST_SENTENCE)].strip():
                yield Phrase(said, words, sure and end - start <= _LONGEST_SENTENCE)
        start = end
