"""Whether the memories help."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, VerticalScroll
from textual.content import Content

from habitus.guard.report import MemoryCounts, build_report
from habitus.guard.report import Report as Counts
from habitus.ui.tui.content import GOOD, MUTED, WARNING, cell, line, stack
from habitus.ui.tui.panels import Chart, chart_days, panel
from habitus.ui.tui.view import View, key

_MOST_ADVICE, _MOST_ROWS = 6, 50
_COLUMNS = {"before": 8, "after": 7, "delivered": 11, "broken": 8, "stopped": 9}


class Report(View[Counts]):
    """How often you said each memory before and after a tool first had it, in how many conversations it was delivered,
    and how many commands broke it or were stopped by the guard. A - marks a memory with no check."""

    TAB = "report"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("down,j", "scroll(1)", "scroll", "Scroll down"),
        key("up,k", "scroll(-1)", "up", "Scroll up", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._advice, self._table = panel("What to do"), panel("Each memory")
        self._table.add_class("rows")
        self._ignored = Chart("ignored", "time repeated or broken", "times repeated or broken", "None so far.")
        self._stopped = Chart("learned", "call stopped", "calls stopped", "None so far.")
        self._panels = VerticalScroll(
            self._advice,
            Container(self._ignored, self._stopped, classes="pair"),
            self._table,
            id="panels",
        )

    def body(self) -> ComposeResult:
        yield self._panels

    def fetch(self) -> Counts:
        return build_report(self.habitus)

    def show(self, fetched: Counts) -> None:
        advice = [
            line(each.text, GOOD if each.kind == "quiet" else "") + Content("  ") + line(each.command or "", MUTED)
            for each in fetched.advice[:_MOST_ADVICE]
        ]
        self._advice.update(stack(advice) or line("Nothing: no rule is still repeated or broken.", MUTED))
        again, broken, stopped = (fetched.days[name] for name in ("said_again", "broken", "stopped"))
        ignored = {day: again.get(day, 0) + broken.get(day, 0) for day in again | broken}
        days = chart_days(ignored, stopped)
        self._ignored.show(ignored, days)
        self._stopped.show(stopped, days)
        head = Content().join(cell(line(name, MUTED), cells) for name, cells in _COLUMNS.items())
        rows = [head, *map(_row, fetched.memories[:_MOST_ROWS])]
        self._table.update(stack(rows) if fetched.memories else line("No memories yet.", MUTED))

    def action_scroll(self, direction: int) -> None:
        self._panels.scroll_relative(y=direction * 3, animate=False)


def _row(memory: MemoryCounts) -> Content:
    counts = [(memory.said_before, ""), (memory.said_after, WARNING), (memory.delivered, "")]
    counts += [(memory.broken, WARNING), (memory.stopped, GOOD)] if memory.check else []
    cells = [line(f"{count:,}", style if count else MUTED) for count, style in counts] + [line("-", MUTED)] * 2
    return Content().join(map(cell, cells, _COLUMNS.values())) + line(memory.text)
