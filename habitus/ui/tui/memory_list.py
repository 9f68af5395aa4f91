"""What the lists of memories share: marking, and the verdicts that both the inbox and the memories offer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from habitus.core.queries import Listed
from habitus.core.spaces import Suggestion, suggest_spaces
from habitus.model import Memory
from habitus.ui.tui import changes
from habitus.ui.tui.browser import Browser
from habitus.ui.tui.changes import Change
from habitus.ui.tui.content import GAP, MUTED, WARNING, end_of, line, stack, start_of
from habitus.ui.tui.view import key
from habitus.ui.wording import is_in_space, project_name

_MOST_NAMED = 3


class MemoryList(Browser[Listed]):
    MARKABLE = True
    ACCEPTING_REMOVES: ClassVar[bool] = False
    """Whether a memory leaves this list when it is accepted."""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+a", "mark_all", "mark all", "Mark every row, or none", show=False),
        key("w", "where", "where", "Choose where it holds: everywhere, its space, or any one project", show=False),
        key("g", "make_space", "space", "Make a space of one employer's or client's projects", show=False),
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
                self.judge(
                    [item],
                    changes.edit(item.memory, text),
                    leaves=self.ACCEPTING_REMOVES or item.memory.status != "active",
                )

        if item := self.rows.current:
            await self.app.push_screen(Write("Reword it", item.memory.text), save)

    def action_scope(self) -> None:
        """A memory that was said in no project has none to switch to, so the person is asked for one."""
        if any(item.memory.scope == "project" and not item.memory.project for item in self.rows.chosen):
            self.call_later(self.action_where)
        else:
            self.judge_chosen(changes.switch_scope, leaves=self.ACCEPTING_REMOVES)

    async def action_where(self) -> None:
        from habitus.ui.tui.dialogs import Choose

        def move(change: Callable[[list[Memory]], Change] | None) -> None:
            if change:
                self.judge_chosen(change, leaves=self.ACCEPTING_REMOVES)

        if not (chosen := self.rows.chosen):
            return
        options: list[tuple[str, str, Callable[[list[Memory]], Change]]] = []
        if all(is_in_space(item.memory) for item in chosen):
            options.append(("its space", "", partial(changes.set_scope, scope="space")))
        options.append(("everywhere", "", partial(changes.set_scope, scope="user")))
        here, known = str(self.review.folder), await self.review.tasks.read(self.habitus.queries.projects)
        for root in dict.fromkeys([here, *sorted(known)]):
            options.append((project_name(root) or root, end_of(root, 29), partial(changes.place, root=root)))
        await self.app.push_screen(Choose("Where does it hold?", options), move)

    async def action_make_space(self) -> None:
        from habitus.ui.tui.dialogs import Choose

        def make(chosen: Suggestion | None) -> None:
            if chosen:
                self.review.apply(changes.make_space(chosen.name, chosen.folders))

        if suggested := await self.review.tasks.read(lambda: suggest_spaces(self.habitus)):
            options = [(f"{each.name}: {each.reason}", "", each) for each in suggested]
            await self.app.push_screen(Choose("Make a space of", options), make)
        else:
            self.review.complain("No folder or remote suggests one. `habitus space add NAME DIR` makes any.")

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
