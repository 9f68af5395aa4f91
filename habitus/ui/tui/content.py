"""How memories and messages are drawn. A person's text is never read as markup, and its escapes are spelled out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import datetime

from rich.cells import cell_len
from textual.content import Content

from habitus.core.facade import Habitus
from habitus.model import Event, Memory, Role
from habitus.text.strings import CJK, one_line, visible
from habitus.ui.wording import counted, place_of, project_name

MUTED = "dim"
HEADING = "bold $text-primary"
QUOTE = "bold underline $text-accent"
GOOD, WARNING = "$text-success", "$text-warning"
KINDS = {"identity": "$text-secondary", "preference": "$text-primary", "decision": "$text-success"}
GAP = Content("")

_WORD = re.compile(f"(?:[{CJK}][，。！？；：、）”]*|[^ {CJK}]+) *| +")
_SPEAKER_CELLS = 5
_WIDE_ROW = 80


def line(text: str, style: str = "") -> Content:
    return Content.styled(one_line(text), style) if style else Content(one_line(text))


def block(text: str, style: str = "") -> Content:
    shown = visible(text).expandtabs(4)
    return Content.styled(shown, style) if style else Content(shown)


def stack(parts: Iterable[Content]) -> Content:
    return Content("\n").join(parts)


def dotted(*parts: Content | str | None) -> Content:
    shown = [line(part, MUTED) if isinstance(part, str) else part for part in parts if part]
    return Content.styled(" · ", MUTED).join(shown)


def cell(text: Content, width: int) -> Content:
    return text.truncate(max(width, 1), ellipsis=True, pad=True)


def columns(width: int, main: Content, *others: tuple[Content, int]) -> Content:
    """One row, in which `main` takes the cells that the others leave."""
    room = width - sum(cells + 1 for _, cells in others)
    return Content(" ").join([cell(main, room), *(cell(text, cells) for text, cells in others)])


def wrapped(text: Content, width: int) -> list[Content]:
    """Textual breaks only at spaces, which leaves Chinese ragged."""
    lines = []
    for paragraph in text.split(allow_blank=True):
        breaks, used = [], 0
        for word in _WORD.finditer(paragraph.plain):
            if used and used + cell_len(word[0].rstrip()) > width:
                breaks.append(word.start())
                used = 0
            used += cell_len(word[0])
        for part in paragraph.divide(breaks):
            part = part.rstrip()
            lines += [part] if part.cell_length <= width else part.wrap(width)
    return lines


def hanging(label: Content, cells: int, body: Content, width: int) -> Content:
    lines = wrapped(body, max(width - cells, 10))
    return stack((Content(" " * cells) if number else cell(label, cells)) + text for number, text in enumerate(lines))


def day(at: datetime) -> str:
    return at.astimezone().strftime("%Y-%m-%d")


def memory_row(memory: Memory, width: int) -> Content:
    signs = [("★ ", "$text-accent")] * memory.pinned + [("! ", WARNING)] * bool(memory.conflicts)
    kind = [(line(memory.kind, KINDS[memory.kind]), 10)] if width >= _WIDE_ROW else []
    return columns(width, Content.assemble(*signs, line(memory.text)), *kind, (line(place_of(memory), MUTED), 10))


def summary(memory: Memory) -> list[Content]:
    facts = dotted(
        line(memory.kind, KINDS[memory.kind]),
        _where(memory),
        line(memory.status, WARNING) if memory.status in ("superseded", "rejected") else None,
        "pinned" if memory.pinned else None,
        f"{memory.importance} importance" if memory.importance != "normal" else None,
        f"said {counted(len(memory.evidence), 'time')}" if len(memory.evidence) > 1 else None,
        f"worded by {memory.worded_by}" if memory.worded_by else None,
        " ".join(f"#{tag}" for tag in memory.tags),
    )
    return [line(memory.text, "bold"), facts]


def _where(memory: Memory) -> Content | str:
    if memory.scope == "project" and not memory.project:
        return line("in no project, so in no pack: w places it", WARNING)
    return "everywhere" if memory.scope == "user" and not memory.realm else f"only in {place_of(memory)}"


def relations(habitus: Habitus, memory: Memory, width: int) -> list[Content]:
    return [
        hanging(line(f"{how.capitalize()}:", WARNING), len(how) + 2, line(other.text), width)
        for how, other in habitus.related(memory)
    ]


def quotes(memory: Memory, width: int, most: int | None = None) -> list[Content]:
    """Its evidence, newest first."""
    return [
        part
        for said in memory.evidence[::-1][:most]
        for part in (GAP, dotted(day(said.at), said.tool, said.session[:8]), speech("human", line(said.quote), width))
    ]


def speech(role: str, body: Content, width: int) -> Content:
    return hanging(speaker(role), _SPEAKER_CELLS, body, width)


def speaker(role: str) -> Content:
    return line("you", HEADING) if role == "human" else line("AI", MUTED)


def start_of(text: str, chars: int) -> str:
    return text if len(text) <= chars else text[:chars].rstrip() + "…"


def end_of(text: str, chars: int) -> str:
    return text if len(text) <= chars else "…" + text[-chars:].lstrip()


def marked(before: str, quote: str, after: str) -> Content:
    # The bars keep the spaces beside the quote, which `one_line` would strip.
    return Content.assemble(one_line(f"{before}|")[:-1], line(quote, QUOTE), one_line(f"|{after}")[1:])


def exchange(habitus: Habitus, message: Event, start: int, end: int, width: int, height: int) -> list[Content]:
    """`message[start:end]` marked, with as much of what was said around it as about `height` lines hold."""
    text = message.text
    other: Role = "assistant" if message.role == "human" else "human"
    cells = max(width - _SPEAKER_CELLS, 20)
    sides = 2 + (start > 0) + (end < len(text))
    chars = max(((height - 3) * cells - (end - start)) // sides, cells * 4 // 5)
    said = marked(end_of(text[:start], chars), text[start:end], start_of(text[end:], chars))
    before, after = habitus.queries.neighbours(message, other)
    return [
        dotted(message.tool, project_name(message.project), day(message.at)),
        *(speech(other, line(end_of(each.text, chars), MUTED), width) for each in before),
        speech(message.role, said, width),
        *(speech(other, line(start_of(each.text, chars), MUTED), width) for each in after),
    ]


def advice(title: str, *steps: str) -> Content:
    """For an empty screen. `steps` are our own markup."""
    return stack([line(title, "bold"), GAP, *(Content.from_markup(step).stylize_before(MUTED) for step in steps)])
