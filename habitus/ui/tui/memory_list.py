"""What the lists of memories share: marking, and the verdicts that both the inbox and the memories offer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import BindingType

from habitus.core.queries import Listed
from habitus.model import Memory
from habitus.ui.tui import changes
from habitus.ui.tui.browser import Browser
from habitus.ui.tui.changes import Change
from habitus.ui.tui.content import GAP, MUTED, WARNING, line, stack, start_of
from habitus.ui.tui.view import key

_MOST_NAMED = 3


class MemoryList(Browser[Listed]):
    MARKABLE = True
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+a", "mark_all", "mark all", "Mark every row, or none", show=False),
    ]

    def identify(self, item: Listed) -> str:
        return item.id

    def judge(self, items: Sequence[Listed], change: Change, *, leaves: bool) -> None:
        """`leaves` says that the change takes the memories off this list."""
        if leaves:
            self.apply_and_remove(items, change)
        else:
            self.review.apply(change)

    def judge_chosen(self, change: Callable[[list[Memory]], Change], *, leaves: bool) -> None:
        if chosen := self.rows.chosen:
            if self.rows.marks:
                self.rows.switch_marks(chosen)
            self.judge(chosen, change([item.memory for item in chosen]), leaves=leaves)

    async def on_rows_opened(self) -> None:
        await self.action_edit()

    def action_mark(self) -> None:
        if self.rows.current:
            self.rows.switch_marks([self.rows.current])
            self.action_move(1)

    def action_mark_all(self) -> None:
        self.rows.switch_marks(self.rows.items)

    async def action_edit(self) -> None:
        from habitus.ui.tui.dialogs import Write

        def save(text: str | None) -> None:
            if text and item:
                self.judge([item], changes.edit(item.memory, text), leaves=item.memory.status != "active")

        if item := self.rows.current:
            await self.app.push_screen(Write("Reword it", item.memory.text), save)

    async def action_forget(self) -> None:
        from habitus.ui.tui.dialogs import Confirm

        def forget(agreed: bool | None) -> None:
            if agreed:
                self.review.tell(line("Forgetting…", MUTED))
                self.apply_and_remove(chosen, changes.forget([item.memory for item in chosen]))

        if chosen := self.rows.chosen:
            named = [line(start_of(item.memory.text, 130), "bold") for item in chosen[:_MOST_NAMED]]
            more = [line(f"and {len(chosen) - _MOST_NAMED:,} more")] if len(chosen) > _MOST_NAMED else []
            warning = line("The words are blanked in the journal too. This cannot be undone.", WARNING)
            await self.app.push_screen(Confirm("Forget?", stack([*named, *more, GAP, warning]), "Forget"), forget)
