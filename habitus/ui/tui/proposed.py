"""Before and after: what `polish` proposes, to be accepted whole or line by line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from habitus.core.facade import Habitus
from habitus.polish.proposals import Leaving, Part, Proposal, undo_run
from habitus.polish.waiting import decide
from habitus.ui.tui.changes import Change, Undo
from habitus.ui.tui.content import GOOD, MUTED, WARNING, columns, line, stack
from habitus.ui.tui.dialogs import Dialog
from habitus.ui.tui.rows import Rows
from habitus.ui.wording import counted, project_name

_MOST_QUOTES = 3


class Proposed(Dialog[Sequence[Part]]):
    """Gives the parts that are still ticked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", priority=True),
        Binding("up,k", "move(-1)", priority=True),
        Binding("space", "tick", priority=True),
        Binding("enter", "accept", priority=True),
        Binding("r", "answer(())", priority=True),
    ]

    def __init__(self, proposal: Proposal) -> None:
        super().__init__(f"Polished by {proposal.worded_by}", "space ticks · enter accepts · r rejects all · esc later")
        self._parts = proposal.parts
        self._rows: Rows[Part] = Rows(_row, lambda part: str(self._parts.index(part)), markable=True)
        self._rows.styles.height = min(len(self._parts), 11)
        self._detail = Static(id="before")

    def compose(self) -> ComposeResult:
        with self.box:
            yield from (self._rows, self._detail)

    def on_mount(self) -> None:
        self._rows.show(self._parts)
        self._rows.switch_marks(self._parts)

    def on_rows_moved(self) -> None:
        self._detail.update(_detail(self._parts[self._rows.cursor]))

    def action_move(self, step: int) -> None:
        self._rows.move_to(self._rows.cursor + step)

    def action_tick(self) -> None:
        self._rows.switch_marks([self._parts[self._rows.cursor]])
        self.action_move(1)

    def action_accept(self) -> None:
        self.action_answer(self._rows.chosen if self._rows.marks else ())


def decision(name: str, chosen: Sequence[Part]) -> Change:
    def make(habitus: Habitus) -> Undo | None:
        def undo() -> None:
            undo_run(habitus, name)

        decide(habitus, name, chosen)
        return undo if chosen else None

    return Change(f"Polished: {counted(len(chosen), 'change')}" if chosen else "Nothing was changed.", [], make)


def _row(part: Part, width: int) -> Content:
    if isinstance(part, Leaving):
        return columns(width, line("- ", WARNING) + line(part.text, MUTED), (line("leaves", MUTED), 10))
    place = "everywhere" if part.scope == "user" else project_name(part.cited[0].project)
    return columns(width, Content.assemble(("+ ", GOOD), line(part.text)), (line(place, MUTED), 10))


def _detail(part: Part) -> Content:
    if isinstance(part, Leaving):
        return stack([line(part.text, "bold"), line(f"The model did not keep it: {part.fate}.", MUTED)])
    before = [line(f"Was: {text}", WARNING) for text in part.replaces]
    quotes = [line(f"> {said.quote}", MUTED) for said in part.cited[:_MOST_QUOTES]]
    return stack([line(part.text, "bold"), *before, *quotes])
