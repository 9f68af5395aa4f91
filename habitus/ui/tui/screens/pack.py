"""The pack, as one tool gets it in one project."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from habitus.model import Memory
from habitus.pack.build import Pack as Built
from habitus.targets.registry import targets
from habitus.ui.tui import changes, content
from habitus.ui.tui.browser import Browser
from habitus.ui.tui.content import HEADING, MUTED, WARNING, line
from habitus.ui.tui.view import key
from habitus.ui.wording import counted, project_name

_ANY_TOOL = "any tool"
_BAR_CELLS = 20


class Pack(Browser[Memory]):
    """Exactly what a tool is told at the start of a conversation, and what did not fit.
    The setting pack.budget makes more room."""

    TAB = "pack"
    DETAIL_TITLE = "What it is told"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("t", "choose_tool", "tool", "Choose the tool"),
        key("w", "choose_project", "project", "Choose the project"),
        key("p", "pin", "pin", "Pin what did not fit, so that it does"),
        key("shift+down,J", "scroll_detail(1)", "scroll", "Scroll the pack down", label="J"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._tool, self._folder = "", self.review.folder
        self._built: Built | None = None
        self._budget = Static(id="budget")

    def body(self) -> ComposeResult:
        yield self._budget
        yield from super().body()

    def fetch(self) -> Sequence[Memory]:
        if not self._tool:
            self._tool = next((tool for tool in self.habitus.connections.connected() if tool in targets()), _ANY_TOOL)
        self._built = self.habitus.pack(self._folder, tool=None if self._tool == _ANY_TOOL else self._tool)
        return self._built.left_out

    def show(self, fetched: Sequence[Memory]) -> None:
        super().show(fetched)
        if pack := self._built:
            full = min(round(_BAR_CELLS * pack.tokens / max(pack.budget, 1)), _BAR_CELLS)
            bar = Content.assemble(("█" * full, WARNING if fetched else "$primary"), ("░" * (_BAR_CELLS - full), MUTED))
            where = line(project_name(pack.project), HEADING)
            chosen = Content.assemble("For ", line(self._tool, HEADING), " in ", where)
            amounts = content.dotted(
                line(f"{pack.tokens:,} of {pack.budget:,} tokens"),
                counted(len(pack.chosen), "memory", "memories"),
                line(f"{len(fetched):,} did not fit", WARNING) if fetched else "all fit",
            )
            self._budget.update(content.stack([chosen, Content.assemble(bar, " ", amounts)]))

    def identify(self, item: Memory) -> str:
        return item.id

    def heading(self) -> Content:
        return line("Did not fit")

    def draw(self, item: Memory, width: int) -> Content:
        return content.memory_row(item, width)

    def detail(self, width: int, height: int) -> tuple[str | None, Content]:
        text = self._built.markdown() if self._built else ""
        if self._built and not text:
            return None, self.when_empty()
        return f"{self._tool} {self._folder}", content.stack(_drawn(each, width) for each in text.splitlines())

    def when_empty(self) -> Content:
        return content.advice(
            "This pack is empty.",
            "Press [b]1[/b] to accept candidates, [b]2[/b] then [b]n[/b] to write a memory,",
            "or [b]w[/b] to choose another project.",
        )

    def action_move(self, step: int) -> None:
        super().action_move(step) if self.rows.items else self.action_scroll_detail(1 if step > 0 else -1)

    def action_pin(self) -> None:
        if memory := self.rows.current:
            self.review.apply(changes.switch_pin([memory]))

    async def action_choose_tool(self) -> None:
        from habitus.ui.tui.dialogs import Choose

        def use(tool: str | None) -> None:
            self._tool = tool or self._tool
            self.restart()

        states = await self.review.tasks.read(lambda: self.habitus.connections.states())
        ranked = sorted(targets(), key=lambda tool: (not states[tool].connected, not states[tool].found))
        options = [(t, "connected" if states[t].connected else "found" * states[t].found, t) for t in ranked]
        await self.app.push_screen(Choose("Which tool?", [*options, (_ANY_TOOL, "habitus pack", _ANY_TOOL)]), use)

    async def action_choose_project(self) -> None:
        from habitus.ui.tui.dialogs import Choose

        def use(folder: Path | None) -> None:
            self._folder = folder or self._folder
            self.restart()

        roots = await self.review.tasks.read(self.habitus.queries.projects)
        folders = dict.fromkeys([self.review.folder, *map(Path, sorted(roots))])
        options = [(folder.name or str(folder), content.end_of(str(folder.parent), 29), folder) for folder in folders]
        await self.app.push_screen(Choose("Which project?", options), use)


def _drawn(text: str, width: int) -> Content:
    if text.startswith("- "):
        return content.hanging(line("-", MUTED), 2, line(text[2:]), width)
    return line(text, HEADING if text.startswith("## ") else MUTED)
