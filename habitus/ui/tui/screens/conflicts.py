"""Contradictions, near-duplicates and what may no longer hold."""

from __future__ import annotations

from itertools import zip_longest
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from habitus.core.pruning import Suggestion, suggestions
from habitus.model import Memory
from habitus.ui.tui import changes, content
from habitus.ui.tui.browser import Browser
from habitus.ui.tui.content import GAP, HEADING, MUTED, WARNING, cell, line
from habitus.ui.tui.view import key

_PAIR_ACTIONS = ("keep_one", "keep_both")
_SINGLE_ACTIONS = ("keep", "reject")
_MOST_QUOTES = 3


class Conflicts(Browser[Suggestion]):
    """Pairs that may contradict or repeat each other, and memories that may be out of date.
    Nothing is dropped unless you say so."""

    TAB = "conflicts"
    DETAIL_TITLE = "Why"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("a", "keep_one(0)", "keep A", "Keep only A"),
        key("b", "keep_one(1)", "keep B", "Keep only B"),
        key("enter", "keep_both", "keep both", "Keep both", label="enter"),
        key("enter", "keep", "keep", "Keep it, and do not ask again", label="enter"),
        key("r", "reject", "reject", "Take it out of the pack"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._shown_at_once = 0

    def fetch(self) -> list[Suggestion]:
        return suggestions(self.habitus)

    def identify(self, item: Suggestion) -> str:
        return " ".join(memory.id for memory in item.memories)

    def follow(self, memory_id: str) -> None:
        self.restart()

    def heading(self) -> Content:
        return line("Conflicts and pruning")

    def draw(self, item: Suggestion, width: int) -> Content:
        label = cell(line(item.kind, WARNING if item.kind == "conflict" else MUTED), 10)
        room = (width - 10 + 3) // len(item.memories) - 3
        return label + Content.styled(" │ ", MUTED).join(cell(line(memory.text), room) for memory in item.memories)

    def describe(self, item: Suggestion, width: int, height: int) -> list[Content]:
        reason = [line(item.reason, WARNING), GAP]
        if len(item.memories) == 1:
            return [*reason, *content.summary(item.memories[0]), *content.quotes(item.memories[0], width)]
        half = (width - 3) // 2
        sides = [
            _side(name, memory, half) for name, memory in zip(("A, older", "B, newer"), item.memories, strict=True)
        ]
        rule = Content.styled(" │ ", MUTED)
        return [*reason, *(cell(a, half) + rule + b for a, b in zip_longest(*sides, fillvalue=GAP))]

    def when_empty(self) -> Content:
        return content.advice(
            "Nothing to decide.",
            "No memories contradict or repeat each other, and none looks out of date.",
            "Press [b]4[/b] to see what your tools are told.",
        )

    def on_rows_moved(self) -> None:
        if (count := self._memories_in_row()) != self._shown_at_once:
            self._shown_at_once = count
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in (*_PAIR_ACTIONS, *_SINGLE_ACTIONS):
            return self._memories_in_row() == (2 if action in _PAIR_ACTIONS else 1)
        return super().check_action(action, parameters)

    def action_keep_one(self, side: int) -> None:
        if item := self.rows.current:
            kept, other = item.memories[side], item.memories[1 - side]
            change = changes.merge(kept, [other]) if item.kind == "duplicate" else changes.prefer(kept, other)
            self.apply_and_remove(self._naming(other), change)

    def action_keep_both(self) -> None:
        self.action_keep()

    def action_keep(self) -> None:
        if item := self.rows.current:
            self.apply_and_remove([item], changes.keep(item.memories))

    def action_reject(self) -> None:
        if item := self.rows.current:
            self.apply_and_remove(self._naming(item.memories[0]), changes.reject(item.memories))

    def _naming(self, memory: Memory) -> list[Suggestion]:
        return [item for item in self.rows.items if any(other.id == memory.id for other in item.memories)]

    def _memories_in_row(self) -> int:
        return len(self.rows.current.memories) if self.rows.current else 0


def _side(name: str, memory: Memory, width: int) -> list[Content]:
    title = content.dotted(line(name, HEADING), "not accepted yet" if memory.status == "candidate" else None)
    parts = [title, *content.summary(memory), *content.quotes(memory, width, _MOST_QUOTES)]
    return content.wrapped(content.stack(parts), width)
