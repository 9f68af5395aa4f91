"""How things stand."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, VerticalScroll
from textual.content import Content

from habitus.core import health
from habitus.handoff.service.handoffs import Handoffs, Summary
from habitus.model import Memory
from habitus.ui.tui.content import GOOD, MUTED, WARNING, cell, day, dotted, line, stack
from habitus.ui.tui.panels import Chart, chart_days, panel
from habitus.ui.tui.view import Loader, View, key
from habitus.ui.wording import counted, local_time, project_name

_MOST_LISTED = 8
_TOOL_COLUMNS = {"tool": 13, "typed": 9, "last read": 18, "connection": 30}


class Facts(NamedTuple):
    status: health.Status
    repeated: list[Memory]
    handoffs: list[Summary]


class Overview(View[Facts]):
    """Whether each tool is read and connected, what was learned when, and what you have had to say most often."""

    TAB = "overview"
    FOLLOWS_JOURNAL = True
    BINDINGS: ClassVar[list[BindingType]] = [
        key("down,j", "scroll(1)", "scroll", "Scroll down"),
        key("up,k", "scroll(-1)", "up", "Scroll up", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._tools, self._repeated, self._handoffs = map(panel, ("Tools", "What you repeat most", "Latest handoffs"))
        self._typed = Chart("typed", "message typed", "messages typed")
        self._learned = Chart("learned", "memory learned", "memories learned")
        self._panels = VerticalScroll(
            self._tools,
            Container(self._typed, self._learned, classes="pair"),
            Container(self._repeated, self._handoffs, classes="pair"),
            id="panels",
        )
        self._charts = Loader(self.review, self.habitus.queries.activity_by_day, self._show_days)

    def body(self) -> ComposeResult:
        yield self._panels

    def fetch(self) -> Facts:
        repeated = self.habitus.queries.most_repeated(_MOST_LISTED)
        return Facts(health.status(self.habitus), repeated, Handoffs(self.habitus).latest(_MOST_LISTED // 2))

    def show(self, fetched: Facts) -> None:
        self._charts.request()
        status = fetched.status
        rows = [_tool_row(name, tool) for name, tool in status.tools.items() if tool.found or tool.connected]
        head = Content().join(cell(line(name, MUTED), cells) for name, cells in _TOOL_COLUMNS.items())
        table = [head, *rows] if rows else [line("No AI tool was found. `habitus import PATH` reads an export.", MUTED)]
        self._tools.update(stack([*table, *(line(f"! {warning}", WARNING) for warning in status.warnings)]))
        notes = ["daemon running"] * status.daemon.running
        notes += [f"{counted(status.backlog, 'message')} still to learn from"] * bool(status.backlog)
        self._tools.border_subtitle = " · ".join(notes)
        repeated = [cell(line(f"{len(m.evidence)}×", "$text-accent"), 5) + line(m.text) for m in fetched.repeated]
        self._repeated.update(stack(repeated) or line("You have not had to say anything twice.", MUTED))
        self._handoffs.update(
            stack(map(_handoff_rows, fetched.handoffs)) or line("None yet. `habitus handoff` writes one.", MUTED)
        )

    def action_scroll(self, direction: int) -> None:
        self._panels.scroll_relative(y=direction * 3, animate=False)

    def _show_days(self, counts: tuple[dict[str, int], dict[str, int]]) -> None:
        days = chart_days(*counts)
        for chart, by_day in zip((self._typed, self._learned), counts, strict=True):
            chart.show(by_day, days)


def _handoff_rows(handoff: Summary) -> Content:
    verdict = line(handoff.verdict.replace("_", " "), GOOD if handoff.verdict == "normal" else WARNING)
    return stack(
        [line(handoff.objective), dotted(verdict, handoff.tool, project_name(handoff.workspace), day(handoff.at))]
    )


def _tool_row(name: str, tool: health.ToolStatus) -> Content:
    connection = line(f"○ habitus connect {name}", MUTED)
    if tool.connected:
        connection = dotted(line("● connected", GOOD), f"ran {day(tool.hook_last_ran)}" if tool.hook_last_ran else None)
    last_read = "excluded" if tool.excluded else local_time(tool.last_read)
    cells = line(name, "bold"), line(f"{tool.messages:,}"), line(last_read), connection
    return Content().join(map(cell, cells, _TOOL_COLUMNS.values()))
