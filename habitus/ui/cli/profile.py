"""The profile that `init` shows: the memories that matter most, on one screen."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from habitus.model import Kind, Memory
from habitus.text.strings import one_line
from habitus.ui.cli.output import place_of, say

_SECTIONS: dict[Kind, str] = {"identity": "Who you are", "preference": "How you work", "decision": "You decided"}
_MOST_EACH = 5


def show_profile(memories: Sequence[Memory]) -> None:
    if not memories:
        say('Nothing is certain yet. Tell any tool something like "always use pnpm",\nor run `habitus remember TEXT`.')
        return
    table = Table.grid(padding=(0, 1))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(style="dim")
    table.add_column(overflow="fold")
    for kind, title in _SECTIONS.items():
        ranked = sorted((memory for memory in memories if memory.kind == kind), key=_weight, reverse=True)
        for number, memory in enumerate(ranked[:_MOST_EACH]):
            notes = [place_of(memory)] * (memory.scope == "project")
            notes += [f"said {len(memory.evidence)} times"] * (len(memory.evidence) > 1)
            note = one_line(f"({', '.join(notes)})") if notes else ""
            table.add_row("" if number else title, "•", Text.assemble(one_line(memory.text), " ", (note, "dim")))
        if len(ranked) > _MOST_EACH:
            table.add_row("", "", Text(f"and {len(ranked) - _MOST_EACH:,} more", "dim"))
    Console().print(table)


def _weight(memory: Memory) -> tuple[object, ...]:
    return memory.pinned, len(memory.evidence), memory.importance == "high", memory.confidence
