"""The boxes and charts of the screens that have no list."""

from __future__ import annotations

from datetime import date, timedelta

from textual.containers import Vertical
from textual.widgets import Sparkline, Static

from habitus.ui.tui.content import MUTED, line
from habitus.ui.wording import counted

_MOST_DAYS, _LEAST_DAYS = 365, 14


class Chart(Vertical):
    def __init__(self, name: str, one: str, many: str, empty: str = "Nothing yet. Run `habitus init`.") -> None:
        self._bars, self._advice = Sparkline(), Static(line(empty, MUTED))
        super().__init__(self._bars, self._advice, id=name, classes="panel")
        self._names = one, many
        self.border_title = many.capitalize()

    def show(self, counts: dict[str, int], days: list[str]) -> None:
        self._bars.data = data = [counts.get(each, 0) for each in days]
        self._bars.display, self._advice.display = any(data), not any(data)
        if any(data):
            self.border_title = counted(sum(data), *self._names)
            self.border_subtitle = f"{days[0]} to {days[-1]} · best day {max(data):,}"


def chart_days(*counts: dict[str, int]) -> list[str]:
    """The run of days that charts of these counts share."""
    known = sorted(date.fromisoformat(each) for by_day in counts for each in by_day)
    span = min(max((known[-1] - known[0]).days + 1, _LEAST_DAYS), _MOST_DAYS) if known else 0
    return [(known[-1] - timedelta(days=ago)).isoformat() for ago in reversed(range(span))]


def panel(title: str) -> Static:
    box = Static(line("Looking…", MUTED), classes="panel")
    box.border_title = title
    return box
