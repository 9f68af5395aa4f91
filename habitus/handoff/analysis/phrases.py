"""Splits what was said into sentences and clauses, and shortens it for quoting. The words are never rearranged."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from itertools import pairwise

from habitus.extractors.language.own_words import stretches
from habitus.handoff.analysis.words import Words, lowered, words_for
from habitus.text.strings import CJK

_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,400}\)")
_DECORATION = re.compile(r"\*\*|\u200b|\ufeff|^[ \t]*(?:#{1,6} |[-*_]{3,}$|```\w*$|::[\w-]+\{.*\}$)", re.MULTILINE)
_WRAPPED = re.compile(r"(?<=[^\n]{49}[^\n.!?:])[ \t]*\n[ \t]*(?=[a-z`(])(?![a-z][.)] )")
_BULLET = re.compile(r"^(?:[-*•–]|\(?\d{1,2}[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!^\d\.)\s+|(?<=[。！？；])")
_LITERAL = re.compile(
    r"(?<![\w./~*-])(?:[\w.~*-]*+(?:/[\w.*-]*+)++|\.?[\w*-]++(?:\.[a-z]\w*+)++|\.[a-z]\w++|[a-z]++(?:_\w++))", re.ASCII
)
_PATH = re.compile(r"(?<![\w./-])[\w.-]*+/[\w./-]*+", re.ASCII)
_QUOTATION = re.compile(r'"[^"]{12,}"|“[^“”]{12,}”')
_TERM = re.compile(f"[{CJK}]{{1,2}}|[^\\W_{CJK}]+")
_MOST_CHARS = 12_000


class Phrase:
    """A sentence or a clause, with what its words say about it."""

    def __init__(self, text: str, words: Words, *, own: bool = True) -> None:
        self.text, self.words = text, words
        self.own = own
        """False for what was pasted or quoted."""
        self.lower = _QUOTATION.sub("“”", lowered(text[:700]))

    def has(self, template: str) -> bool:
        return self.words.pattern(template).search(self.lower) is not None

    @cached_property
    def acts(self) -> frozenset[str]:
        found = self.words.named_in("acts", _LITERAL.sub("§", self.lower))
        return found - {"run"} or found

    @cached_property
    def environments(self) -> frozenset[str]:
        return self.words.named_in("environments", _PATH.sub("§", self.lower).replace("_", " "))

    @cached_property
    def literals(self) -> tuple[str, ...]:
        """The paths and identifiers in it."""
        return tuple(name.rstrip(".") for name in _LITERAL.findall(self.lower) if len(name) > 1)

    @cached_property
    def names(self) -> frozenset[str]:
        """The words that say what it is about, besides its act and its environment."""
        bare = _LITERAL.sub(" ", self.lower)
        for idle in (
            "{act}",
            "{production}|{staging}|{local}",
            "{prohibition}",
            "{stop_words}|{filler}|{yes}|{soft_yes}|{only}",
        ):
            bare = self.words.pattern(idle).sub(" ", bare)
        return stems(" ".join([bare, *self.literals]))

    @cached_property
    def is_question(self) -> bool:
        return self.text.rstrip("\"'`)*_ ").endswith(("?", "？"))

    @cached_property
    def clauses(self) -> list[Phrase]:
        """Its parts between commas and words such as "but". Each keeps the word that opens it."""
        joints = self.words.pattern(r"[,;，、]\s*|\.\.\.\s*|\s+[-–—]+\s+|(?={joint})").finditer(lowered(self.text))
        cuts = sorted({0, len(self.text), *(at for joint in joints for at in joint.span())})
        parts = (self.text[start:end].strip(" ,;，、-–—") for start, end in pairwise(cuts))
        return [Phrase(part, self.words, own=self.own) for part in parts if part.strip(". ")]


def stems(text: str) -> frozenset[str]:
    """The words of `text`, cut so that "backups" and "backup" compare equal."""
    return frozenset(term[:-1] if len(term) > 3 and term[-1] == "s" else term for term in _TERM.findall(lowered(text)))


def plain(text: str) -> str:
    """`text` without Markdown's decoration, and with hard-wrapped lines joined."""
    return _unwrapped(_DECORATION.sub("", text)).strip()


def _unwrapped(text: str) -> str:
    return _WRAPPED.sub(lambda gap: " " * (gap.string[gap.start() - 1] not in "-/"), _LINK.sub(r"\1", text))


@lru_cache(maxsize=512)
def sentences(text: str, words: Words | None = None, *, own: bool = True) -> list[Phrase]:
    words = words or words_for(text)
    lines = (_BULLET.sub("", " ".join(line.split())) for line in plain(text).splitlines())
    return [Phrase(part, words, own=own) for line in lines for part in _SENTENCE_END.split(line) if part]


@lru_cache(maxsize=256)
def typed_sentences(message: str) -> list[Phrase]:
    """The sentences of a person's message. Those of a paste are marked, and fenced blocks are left out."""
    text = message if len(message) <= _MOST_CHARS else f"{message[: _MOST_CHARS - 2000]}\n\n{message[-2000:]}"
    words = words_for(text)
    if text.startswith(">") and all(line.lstrip()[:1] in ">" for line in text.splitlines()):
        return sentences(re.sub(r"(?m)^[ \t]*>[ \t]?", "", text), words, own=False)
    text = _unwrapped(text)
    if "\n" not in text and len(text) < 400 and text[:1] not in "<[":
        return sentences(text, words)
    lines = [(text[part.start : part.end], not part.cut) for part in stretches(text)]
    if is_page(text):
        # The person's own words, if any, stand above or below it.
        lines = [
            (line, own and place in (0, len(lines) - 1) and not _is_label(line))
            for place, (line, own) in enumerate(lines)
        ]
    return [found for line, own in lines if "\n" not in line for found in sentences(line, words, own=own)]


def is_page(text: str) -> bool:
    """Whether the text is mostly labels and buttons, as when a web page was copied."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return len(lines) > 8 and sum(map(_is_label, lines)) > len(lines) * 0.6


def _is_label(line: str) -> bool:
    return len(line.split()) < 4 and len(line.encode()) < 30 and not _BULLET.match(line) and line[-1] not in ".?:。？："


def clipped(text: str, most: int = 240) -> str:
    """The start of `text`, on one line."""
    line = " ".join(text[: most * 4].split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def ending(text: str, most: int) -> str:
    """The end of `text` on one line, from the start of a sentence if one is near."""
    line = " ".join(plain(text[-most * 4 :]).split())
    if len(line) <= most:
        return line
    tail = line[2 - most :]
    stop = _SENTENCE_END.search(tail, 1, most // 3)
    return "… " + (tail[stop.end() :] if stop else tail.partition(" ")[2] or tail)


def both_ends(text: str, most: int) -> str:
    """The start and the end of `text`, where a long request usually says what it wants."""
    line = " ".join(text.split())
    return line if len(line) <= most else f"{clipped(line, most * 2 // 3).rstrip('…')} {ending(line, most // 3)}"
