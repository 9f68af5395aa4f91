"""Split a message into the pieces that are judged one by one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from habitus.extractors.language.files import languages_of, search
from habitus.extractors.language.own_words import Stretch, stretches
from habitus.extractors.language.rules import read
from habitus.model import MAX_MEMORY_CHARS

_BULLET = re.compile(r"(?:[-*•–]|\(?\d{1,2}[.)、](?!\d)|[a-z][.)](?= ))\s*")
# A full stop with no space after it ends a sentence only before a word that opens one: `Footer.Root` is a name.
_OPENERS = "I|The|This|That|It|We|You|Please|Also|Now|So|But|And|Can|Let|If|When|Why|Do|Don|Make|Use|Always|Never|From"
_END = re.compile(
    r"(?<![.!?…])[.!?…]+[\"”')]?(?:\s+|$)|[。！？；]+\s*"
    rf"|(?<=[a-z]{{2}})(?:[?!](?=[A-Z][a-z' ])|\.(?=(?:{_OPENERS})[' ,]))"
)
_ABBREVIATION = re.compile(r"\b(?:e\.?g|i\.e|vs|cf|approx|incl|mr|mrs|dr|v\.v)$", re.IGNORECASE)
_QUOTATION = re.compile(r'"[^"\n]{1,600}"|“[^“”\n]{1,600}”|「[^「」\n]{1,600}」|`[^`\n]{1,200}`')
_PAUSE = re.compile(r"[,;，]\s*|\s+(?=(?:and|but|so) )")
_LETTER = re.compile(r"[^\W\d_]")
_JOINTS = {"joint": (), "task_joint": ("decided", "identity", "machine", "convention"), "rule_joint": ("task",)}
"""Each kind of joint, and the rules of which one must match the clause before it."""
_SHORT_ITEM = 30
_ECHO_CHARS = 30
_ECHO = "it repeats the assistant's words"


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    text: str
    cut: str | None = None
    """Why it is not mined."""
    suspect: bool = False
    """It may be part of a paste."""
    partial: bool = False
    """A part of a sentence that was too long to be one memory."""
    listed: bool = False
    heading: str = ""
    """The line that ends in a colon above its list."""


def pieces(text: str, before: str = "") -> list[Piece]:
    found: list[Piece] = []
    heading = ""
    for line in _joined(text, stretches(text)):
        if line.cut:
            found.append(Piece(line.start, line.end, text[line.start : line.end], line.cut))
            continue
        bullet = _BULLET.match(text, line.start, line.end)
        heading = heading if bullet else ""
        for first, last in _sentences(text, bullet.end() if bullet else line.start, line.end):
            parts = list(_within_limit(text, first, last))
            for start, end in parts if len(parts) > 1 else _clauses(text, first, last):
                said = text[start:end].rstrip()
                if _LETTER.search(said):
                    echo = len(said) >= _ECHO_CHARS and said in before
                    # Alone in a message, the assistant's words are more likely an answer than a quotation.
                    cut = _ECHO if echo and len(said) + 5 < len(text) else _quoted(said)
                    partial = len(parts) > 1
                    found.append(
                        Piece(start, start + len(said), said, cut, line.suspect or echo, partial, bool(bullet), heading)
                    )
        if not bullet and found and text[line.end - 1] in ":：":
            heading = found[-1].text
    return found


def _quoted(sentence: str) -> str | None:
    return "it is quoted" if _QUOTATION.fullmatch(sentence.rstrip(".。")) else None


def _joined(text: str, lines: list[Stretch]) -> Iterator[Stretch]:
    """Rejoin a wrapped sentence, and keep a list of bare names with the line that introduces it."""
    current: Stretch | None = None
    in_list = False
    for line in lines:
        if current and not current.cut and not line.cut and line.end - current.start <= MAX_MEMORY_CHARS:
            above, below = text[current.start : current.end], text[line.start : line.end]
            bullet = _BULLET.match(below)
            name = bool(bullet) and len(below) <= _SHORT_ITEM and len(below.split()) <= 2 and below.isascii()
            in_list = name and (in_list or above[-1] in ":：")
            wrapped = not bullet and text.count("\n", current.end, line.start) == 1 and search("runs_on", above[-12:])
            if in_list or wrapped:
                current.end = line.end
                continue
        if current:
            yield current
        current, in_list = line, False
    if current:
        yield current


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    quoted = {at for found in _QUOTATION.finditer(text, start, end) for at in range(found.start(), found.end() - 2)}
    for stop in _END.finditer(text, start, end):
        if stop.start() not in quoted and not _ABBREVIATION.search(text, max(start, stop.start() - 7), stop.start()):
            yield start, stop.end()
            start = stop.end()
    if start < end:
        yield start, end


def _within_limit(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > MAX_MEMORY_CHARS:
        limit = start + MAX_MEMORY_CHARS
        pauses = [pause.end() for pause in _PAUSE.finditer(text, start + 80, limit - 80)]
        split = pauses[-1] if pauses else text.rfind(" ", start + 80, limit) + 1 or limit
        yield start, split
        start = split
    yield start, end


def _clauses(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Split where a sentence turns to something else, but never a condition from what it governs."""
    sentence = text[start:end]
    joints = sorted(
        (found.start(), found.end(), name)
        for language in languages_of(sentence)
        for name in _JOINTS
        for found in language.pattern(name).finditer(sentence)
    )
    at = 0
    for left_end, right_start, name in joints:
        left = sentence[at:left_end]
        quoting = left.count('"') % 2 or left.count("“") > left.count("”")
        if quoting or len(left.encode(errors="replace")) < 12 or search("opener", left):
            continue
        if not _JOINTS[name] or read(left).has(*_JOINTS[name]):
            yield start + at, start + left_end
            at = right_start
    yield start + at, end
