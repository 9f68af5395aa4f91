"""Every memory, searched and filtered."""

from __future__ import annotations

from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from habitus.core.queries import Facet, Listed
from habitus.model import Memory
from habitus.ui.tui import changes, content
from habitus.ui.tui.browser import SEARCH
from habitus.ui.tui.content import MUTED, line
from habitus.ui.tui.memory_list import MemoryList
from habitus.ui.tui.view import key
from habitus.ui.wording import project_name

_UNFILTERED: dict[Facet, str] = {"status": "active"}


class Memories(MemoryList):
    """What your tools are told. ★ is pinned, and ! may contradict another.
    Filter by status for those that were superseded or rejected."""

    TAB = "memories"
    SEARCH_HINT = "/ Search the memories"
    DETAIL_TITLE = "Evidence"
    BINDINGS: ClassVar[list[BindingType]] = [
        SEARCH,
        key("f", "filter", "filter", "Filter by kind, project, tool, tag or status"),
        key("n", "add", "new", "Add a memory"),
        key("e", "edit", "edit", "Reword it"),
        key("p", "pin", "pin", "Pin or unpin it: pinned ones go first in the pack"),
        key("m", "merge", "merge", "Merge the marked memories into one"),
        key("x", "forget", "forget", "Forget it, in the journal too"),
        key("space", "mark", "mark", "Mark it, to act on several at once", show=False),
        key("s", "scope", "scope", "Switch its scope: everywhere, or its project", show=False),
        key("r", "reject", "reject", "Reject it, even if it is said again", show=False),
        key("c", "check", "check", "Switch the guard's check of it off or on", show=False),
        key("b", "bring_back", "bring back", "Bring it back, or bring back what it replaced", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._filters = _UNFILTERED

    def fetch(self) -> list[Listed]:
        return self.habitus.queries.browse(self._filters, "pinned", self.words)

    def heading(self) -> Content:
        narrowed = [_label(*chosen) for chosen in self._filters.items() if chosen[0] != "status"]
        return line(" · ".join([f"{self._filters['status'].title()} memories", *narrowed]))

    def draw(self, item: Listed, width: int) -> Content:
        return content.memory_row(item.memory, width)

    def describe(self, item: Listed, width: int, height: int) -> list[Content]:
        memory = item.memory
        parts = [*content.summary(memory), *content.relations(self.habitus, memory, width)]
        if guarded := self.habitus.guard.describe(memory):
            told = f"{'; '.join(guarded.checks)}. Press c to switch it {'off' if guarded.is_on else 'on'}."
            label = "Check:" if guarded.is_on else "Check, off:"
            parts.append(
                content.hanging(
                    line(label, content.GOOD if guarded.is_on else MUTED), len(label) + 1, line(told), width
                )
            )
        if memory.status != "active" or memory.replaces:
            what = "what it replaced" if memory.status == "active" else "this one"
            parts.append(Content.assemble(("b", content.HEADING), (f" makes {what} active.", MUTED)))
        return [*parts, *content.quotes(memory, width), content.GAP, line(f"id {memory.id}", MUTED)]

    def when_empty(self) -> Content:
        if self.words or self._filters != _UNFILTERED:
            return content.advice("No memory matches.", "Press [b]esc[/b] to clear the search and the filters.")
        return content.advice(
            "No memories yet.",
            "Press [b]n[/b] to write one, or [b]5[/b] to pick a sentence from the journal.",
            "[b]habitus init[/b] finds them in your AI tools' history.",
        )

    def action_clear(self) -> None:
        if not (self.rows.marks or self.words):
            self._filters = _UNFILTERED
            self.loader.discard()
        super().action_clear()

    def action_pin(self) -> None:
        self.judge_chosen(changes.switch_pin, leaves=self._filters["status"] != "active")

    async def action_check(self) -> None:
        if memories := [item.memory for item in self.rows.chosen]:
            described = await self.review.tasks.read(lambda: list(map(self.habitus.guard.describe, memories)))
            self.review.apply(changes.switch_check(memories, on=not any(each and each.is_on for each in described)))

    def action_reject(self) -> None:
        self.judge_chosen(changes.reject, leaves=self._filters["status"] != "rejected")

    async def action_filter(self) -> None:
        from habitus.ui.tui.dialogs import Choose

        def narrow(choice: tuple[Facet, str] | None) -> None:
            if choice:
                facet, value = choice
                others = {name: chosen for name, chosen in self._filters.items() if name != facet}
                self._filters = _UNFILTERED | others | ({} if choice in self._filters.items() else {facet: value})
                self.restart()

        facets = await self.review.tasks.read(lambda: self.habitus.queries.facets(self._filters["status"]))
        options = [
            (_label(facet, value), f"{count:,}" + " ✓" * (self._filters.get(facet) == value), (facet, value))
            for facet, value, count in facets
        ]
        await self.app.push_screen(Choose("Filter by", options), narrow)

    async def action_add(self) -> None:
        from habitus.ui.tui.dialogs import Write

        def add(text: str | None) -> None:
            if text:
                self.review.apply(changes.add(text, self.review.folder))

        await self.app.push_screen(Write("What should every tool know?"), add)

    async def action_merge(self) -> None:
        from habitus.ui.tui.dialogs import Choose

        def merge(kept: Listed | None) -> None:
            if kept:
                others = [item for item in chosen if item is not kept]
                self.rows.switch_marks(chosen)
                self.apply_and_remove(others, changes.merge(kept.memory, [item.memory for item in others]))

        if len(chosen := self.rows.chosen) < 2:
            self.review.complain("Mark two or more memories with space, then press m.")
        else:
            await self.app.push_screen(Choose("Keep which words?", [(i.memory.text, "", i) for i in chosen]), merge)

    async def action_bring_back(self) -> None:
        if not self.rows.current:
            return
        memory = self.rows.current.memory
        earlier: list[Memory] = [memory]
        if memory.status == "active":
            earlier = await self.review.tasks.read(lambda: self.habitus.memories_with_ids(memory.replaces))
        if earlier:
            self.review.apply(changes.accept([max(earlier, key=lambda m: m.evidence[-1].at)], "Brought back"))
        else:
            self.review.complain("It replaced nothing, so there is nothing to bring back.")


def _label(facet: Facet, value: str) -> str:
    return f"{facet}: {project_name(value) if facet == 'project' else value}"
