"""One conversation, opened from the journal."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual.binding import BindingType
from textual.content import Content

from habitus.core.queries import SPOKEN, Selection
from habitus.model import MAX_MEMORY_CHARS, Event
from habitus.ui.tui import changes, content
from habitus.ui.tui.browser import Browser
from habitus.ui.tui.content import GOOD, MUTED, cell, line
from habitus.ui.tui.forking import FORK, offer_fork
from habitus.ui.tui.view import key

_BREAK = re.compile(r"(?<=[.!?…])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n")


class Sentence(NamedTuple):
    """One of the person's sentences, or a whole reply."""

    message: Event
    start: int
    end: int
    remembered: bool = False

    @property
    def text(self) -> str:
        return self.message.text[self.start : self.end]


class Conversation(Browser[Sentence]):
    """Each of your sentences is a row. ◆ marks those that are memories already."""

    TAB = "journal"
    FOLLOWS_JOURNAL = True
    DETAIL_TITLE = "In context"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("a", "remember", "remember", "Make this sentence a memory"),
        key("e", "reword", "reword", "Write a memory, starting from these words"),
        FORK,
        key("escape", "app.pop_screen", "back", "Go back to the journal"),
    ]

    def __init__(self, tool: str, session: str, at: tuple[str, int] | None = None) -> None:
        """`at` is a message's key and a place in its text, for the cursor."""
        super().__init__()
        self.tool, self.session, self._at = tool, session, at

    def fetch(self) -> list[Sentence]:
        messages = list(self.habitus.queries.events(Selection(self.tool, self.session, roles=SPOKEN)))
        kept = self.habitus.queries.remembered_spans(messages)
        rows = [
            Sentence(message, start, end, any(s.start < end and start < s.stop for s in kept.get(message.key, ())))
            for message in messages
            for start, end in _spans(message)
        ]
        if self._at:
            (name, place), self._at = self._at, None
            self.wanted = next((self.identify(r) for r in rows if r.message.key == name and place < r.end), None)
        return rows

    def identify(self, item: Sentence) -> str:
        return f"{item.message.key} {item.start}"

    def heading(self) -> Content:
        return line(f"{self.tool} · {self.session[:8]}")

    def draw(self, item: Sentence, width: int) -> Content:
        role = item.message.role
        who = cell(content.GAP if item.start else content.speaker(role), 4)
        text = line(item.text[: width * 4], "" if role == "human" else MUTED)
        return Content.assemble(who, ("◆ " if item.remembered else "  ", GOOD), cell(text, width - 6))

    def describe(self, item: Sentence, width: int, height: int) -> list[Content]:
        if item.message.role != "human":
            return [content.speech(item.message.role, content.block(item.text), width)]
        return content.exchange(self.habitus, item.message, item.start, item.end, width, height)

    def when_empty(self) -> Content:
        return content.advice("Nothing was said in this conversation.", "Press [b]esc[/b] to go back.")

    async def action_remember(self) -> None:
        if not (item := self.rows.current):
            return
        if item.message.role != "human":
            self.review.complain("Only your own words can be evidence. Press e to write a memory from these.")
        elif item.remembered:
            self.review.complain("That is a memory already. Press 2 to change it.")
        elif len(item.text) > MAX_MEMORY_CHARS:
            await self.action_reword()
        else:
            self.review.apply(changes.add_said(item.message, item.start, item.end))

    def action_fork(self) -> None:
        offer_fork(self, self.tool, self.session)

    async def action_reword(self) -> None:
        from habitus.ui.tui.dialogs import Write

        def add(text: str | None) -> None:
            if text and item:
                self.review.apply(changes.add(text, Path(item.message.project) if item.message.project else None))

        if item := self.rows.current:
            await self.app.push_screen(Write("Make it a memory", item.text[: MAX_MEMORY_CHARS * 2]), add)


def _spans(message: Event) -> Iterator[tuple[int, int]]:
    text, start = message.text, 0
    breaks = [found.span() for found in _BREAK.finditer(text)] if message.role == "human" else []
    for end, following in [*breaks, (len(text), len(text))]:
        if text[start:end].strip():
            yield start, end
        start = following
