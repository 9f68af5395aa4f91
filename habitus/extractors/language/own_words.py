"""Tell what a person typed from what they pasted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from habitus.extractors.language.files import search
from habitus.text.strings import BLANK, CJK, HANDOFF_CLOSE, HANDOFF_OPEN, PACK_CLOSE, PACK_OPEN


@dataclass
class Stretch:
    """A line, or a block that was cut out whole."""

    start: int
    end: int
    cut: str | None = None
    """Why it is not the person's own prose."""
    suspect: bool = False
    """It may be part of a paste."""


def _mark(text: str) -> str:
    # A mail client or a terminal may have wrapped, quoted or escaped the mark.
    return r"[\s>]{1,12}".join(re.escape(word) for word in text.strip("[]").split()) + r"\\?\]"


_OUR_MARK = re.compile(
    rf"\[(?:(?P<open>{_mark(PACK_OPEN)}|{_mark(HANDOFF_OPEN)})|{_mark(PACK_CLOSE)}|{_mark(HANDOFF_CLOSE)})", re.I
)
_BLOCK_START = re.compile(
    rf'```+|(?<![^\n])~~~+|"""|<!--|<(?P<tag>[a-zA-Z][\w-]{{1,40}})(?: [^<>\n]{{0,200}})?>|{BLANK}+'
)
_LINE = re.compile(r"\S[^\n\r\u2028\u2029]*")
_MACHINE = re.compile(
    r"""^(?:
      \[?\d{4}-\d\d-\d\d[T\ ]\d | \[?\d\d:\d\d:\d\d | at\ \S+\ ?\( | at\ \S+:\d | File\ " | Traceback\ \(
    | \W{0,3}(?:[\w.]{0,60}(?:Error|Exception|Warning)|error|warning|fatal|hint|note|help)(?:\[\w+\]|\ TS\d+)?:
    | \d+:\d+\ +(?i:error|warning)
    | \W{0,3}(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|PASS|DEPRECATED|DEPRECATION)\b
    | npm\ (?:ERR|WARN|warn|error)
    | [$❯➜%]\  | PS\ [A-Z]: | [A-Z]:\\\S*> | \S{1,40}@\S{1,40}[:\ ]\S*\ ?[$\#%] | \d+\ ?\| | [|│├└┌╭╰─═⎿⏺●+]
    | // | /\* | \*/ | \#include | \#! | @@ | diff\ --git | [\w./\\-]{1,200}\.\w{1,4}:\d+
    | (?:import|from)\ [\w.{*]+.{0,80}(?:import|from\ ['"]) | (?:const|let|var)\ \w+\ ?[=:]
    | (?:def|function|class|fn|func)\ \w+[(:]
    | ["'][\w.-]+["']\ ?: | [\w.\[\]]+\ ?[+:]?=\ ?\S+$ | [{}\[\]()<][^a-zA-Z]*$ | </?\w+[^<>]*>$
    )""",
    re.VERBOSE,
)
_CODE_END = re.compile(r"(?:[{}]|\);|\),|\w\(\);?|\];?)$")
_PROSE_WORD = re.compile(
    rf"[{CJK}]|(?<!\S)[(\"“'*]{{0,2}}[^\W\d_{CJK}]{{1,20}}(?:['’-][^\W\d_]+)?[.,!?:;)\"”*]{{0,4}}(?!\S)"
)
_HEADING = re.compile(r"#{1,6} \S")
_TYPESET = re.compile(r"(?:[-*•] |\d+\. )?(?:\*\*[^*]{2,60}\*\*|[\u2600-\u27bf\U0001f300-\U0001faff])|[-=_]{3,}$")
_CANNED = re.compile(
    r"If you propose a fix, please make it concise\.|Fix it, verify, and then give a concise explanation\."
    r"|Implement the plan as specified, it is attached.{0,400}?(?:all the to-dos|file itself(?!.{0,9}To-do's))\.",
    re.DOTALL,
)
"""Cursor logs these as typed, and they read like rules."""
_LOOK_CHARS = 400
_SHORT_ASIDE = 200


def stretches(text: str) -> list[Stretch]:
    """`text` as lines and cut blocks, in order."""
    parts = list(_around(_our_blocks(text), 0, len(text)))
    for blocks_in in (_fenced, _canned):
        parts = [
            each
            for part in parts
            for each in ([part] if part.cut else _around(blocks_in(text, part), part.start, part.end))
        ]
    found = [line for part in parts for line in ([part] if part.cut else _lines(text, part))]
    found = _cut_introduced(text, found)
    _cut_documents(text, found)
    _cut_between_machine_lines(text, found)
    return found


def _around(blocks: Iterator[Stretch], start: int, end: int) -> Iterator[Stretch]:
    for block in blocks:
        yield Stretch(start, block.start)
        yield block
        start = block.end
    yield Stretch(start, end)


def _our_blocks(text: str) -> Iterator[Stretch]:
    """With a mark missing, the block reaches to that end of the message."""
    why = "it is habitus's own pack or handoff"
    done = depth = start = 0
    for mark in _OUR_MARK.finditer(text):
        if mark["open"]:
            start = start if depth else mark.start()
            depth += 1
        elif depth > 1:
            depth -= 1
        else:
            yield Stretch(start if depth else done, mark.end(), why)
            done, depth = mark.end(), 0
    if depth:
        yield Stretch(start, len(text), why)


def _fenced(text: str, part: Stretch) -> Iterator[Stretch]:
    at = part.start
    unclosed: set[str] = set()
    while opening := _BLOCK_START.search(text, at, part.end):
        at = opening.end()
        if opening[0][0] == BLANK:
            yield Stretch(opening.start(), at, "it was forgotten")
            continue
        closer = f"</{opening['tag']}>" if opening["tag"] else "-->" if opening[0] == "<!--" else opening[0]
        close = -1 if closer in unclosed else text.find(closer, at, part.end)
        if close < 0 and opening["tag"]:
            unclosed.add(closer)
            continue
        at = part.end if close < 0 else close + len(closer)
        yield Stretch(opening.start(), at, "it is inside a code fence or tags")


def _canned(text: str, part: Stretch) -> Iterator[Stretch]:
    for found in _CANNED.finditer(text, part.start, part.end):
        yield Stretch(*found.span(), "an editor's button wrote it")


def _lines(text: str, block: Stretch) -> Iterator[Stretch]:
    for found in _LINE.finditer(text, block.start, block.end):
        line = found[0].rstrip()
        why = "it is quoted" if line[0] == ">" else _MACHINE_TEXT if _is_machine(line[:_LOOK_CHARS]) else None
        yield Stretch(found.start(), found.start() + len(line), why)


_MACHINE_TEXT = "it looks like code, a log or a tool's output"


def _is_machine(line: str) -> bool:
    if _MACHINE.match(line):
        return True
    words, chunks = len(_PROSE_WORD.findall(line)), len(line.split())
    if words >= 8:
        return False
    return bool(_CODE_END.search(line)) or words < 0.34 * chunks


def _cut_introduced(text: str, found: list[Stretch]) -> list[Stretch]:
    """Cut what follows "the docs say:"."""
    for index, line in enumerate(found):
        if not line.cut and (intro := search("paste_intro", text[line.start : line.end][:_LOOK_CHARS])):
            split = line.start + intro.end()
            rest = [Stretch(split, line.end)] if split < line.end else []
            following = rest + found[index + 1 :]
            # A paste that has its own fence or quote marks ends with them.
            if following and following[0].cut in (None, _MACHINE_TEXT):
                _cut_to_last_aside(text, following, "it is introduced as someone else's text")
                return [*found[:index], Stretch(line.start, split), *following]
    return found


def _cut_documents(text: str, found: list[Stretch]) -> None:
    lines = [(index, text[line.start : line.end][:_LOOK_CHARS]) for index, line in enumerate(found) if not line.cut]
    headings = [index for index, line in lines if _HEADING.match(line)]
    typeset = [index for index, line in lines if _TYPESET.match(line)]
    voiced = [index for index, line in lines if search("model_voice", line)]
    if voiced:
        first = min(voiced + headings + typeset)
        _cut_to_last_aside(text, found[first:], "it reads like a prompt template or a model's reply")
    elif headings and len(lines) > 2:
        _cut_to_last_aside(text, found[headings[0] :], "it is laid out like a document")
    if len(marked := headings + typeset) >= 2 or headings:
        for line in found[min(marked) : max(marked) + 2]:
            line.suspect = True


def _cut_to_last_aside(text: str, lines: list[Stretch], why: str) -> None:
    """A paste has no end mark, but a short last paragraph is often the person speaking again."""
    last = lines[-1]
    aside = (
        len(lines) > 1
        and text.count("\n", lines[-2].end, last.start) > 1
        and last.end - last.start < _SHORT_ASIDE
        and text[last.start].isalpha()
    )
    last.suspect = True
    for line in lines[:-1] if aside else lines:
        line.cut = line.cut or why


def _cut_between_machine_lines(text: str, found: list[Stretch]) -> None:
    """Errors and logs hold lines of good prose, with no blank line around them."""
    runs = [(machine, list(run)) for machine, run in groupby(found, key=lambda line: line.cut == _MACHINE_TEXT)]
    for index, (machine, run) in enumerate(runs):
        if machine or not index:
            continue
        enclosed = index + 1 < len(runs) and len(runs[index - 1][1]) + len(runs[index + 1][1]) > 2
        if enclosed and len(run) <= 2 and "\n\n" not in text[run[0].start - 2 : run[-1].end + 2]:
            for line in run:
                line.cut = line.cut or "it stands in the middle of code or a log"
        for line in run if enclosed else run[:1] if run[0].start - runs[index - 1][1][-1].end < 2 else []:
            line.suspect = True
