"""The candidates."""

from __future__ import annotations

from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from habitus.core.queries import Listed
from habitus.ui.tui import changes, content
from habitus.ui.tui.content import GAP, line
from habitus.ui.tui.memory_list import MemoryList
from habitus.ui.tui.view import key
from habitus.ui.wording import project_name

_MOST_EXCHANGES = 3
_MOST_LINES = 20
_ORIGINS = {"proposed": "Proposed by the model of {}.", "rule_file": "A line of a rule file of {}."}


class Inbox(MemoryList):
    """What habitus is not sure of, likeliest first. None of it reaches your tools until you accept it.

    Its other side lists what your tools are told although you have not confirmed it.
    """

    TAB = "inbox"
    ACCEPTING_REMOVES = True
    DETAIL_TITLE = "Why"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("a", "accept", "accept", "Accept it"),
        key("r", "reject", "reject", "Reject it, even if it is said again"),
        key("e", "edit", "edit", "Reword it, and accept it"),
        key("s", "scope", "scope", "Accept it with the other scope: everywhere, or its project"),
        key("space", "mark", "mark", "Mark it, to act on several at once"),
        key("x", "forget", "forget", "Forget it, in the journal too"),
        key("p", "pin", "pin", "Accept it, and pin it", show=False),
        key("c", "turn", "confirm", "Switch between the candidates and the unconfirmed active lines", show=False),
        key("b", "app.polished", "polished", "See before and after, if a result of `polish` waits", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._confirming = self.review.confirming
        self._unconfirmed = 0

    def fetch(self) -> list[Listed]:
        queries = self.habitus.queries
        self._unconfirmed = queries.count_unconfirmed()
        return queries.unconfirmed() if self._confirming else queries.browse({"status": "candidate"}, "likeliest")

    def heading(self) -> Content:
        if self._confirming:
            return line("Your tools are told these. Are they right? · c: candidates")
        return line(
            "Worth remembering? Likeliest first" + f" · c: {self._unconfirmed} to confirm" * bool(self._unconfirmed)
        )

    def draw(self, item: Listed, width: int) -> Content:
        return content.memory_row(item.memory, width)

    def describe(self, item: Listed, width: int, height: int) -> list[Content]:
        habitus, memory = self.habitus, item.memory
        parts = [*content.summary(memory), *content.relations(habitus, memory, width)]
        sayings = habitus.queries.statements_of(memory)[::-1][:_MOST_EXCHANGES]
        room = (height - len(content.stack(parts).wrap(width))) // max(len(sayings), 1) - 1
        for said in sayings:
            parts.append(GAP)
            if message := habitus.queries.message(said.message):
                parts += content.exchange(habitus, message, said.start, said.end, width, min(room, _MOST_LINES))
            elif said.origin in _ORIGINS:
                parts.append(content.dotted(_ORIGINS[said.origin].format(said.tool), content.day(said.at)))
            else:
                source = content.dotted(said.tool, project_name(said.project), content.day(said.at))
                parts += [source, content.speech("human", line(said.quote, content.QUOTE), width)]
        return parts

    def when_empty(self) -> Content:
        if self._unconfirmed and not self._confirming:
            return content.advice(
                "Nothing is waiting.", "Press [b]c[/b] to check what your tools are told that you have not confirmed."
            )
        return content.advice(
            "Nothing is waiting.",
            "What habitus is unsure of will appear here as you work.",
            "Press [b]2[/b] for your memories, [b]4[/b] for the pack, or [b]q[/b] to quit.",
        )

    def action_turn(self) -> None:
        self._confirming = not self._confirming
        self.restart()

    def action_accept(self) -> None:
        self.judge_chosen(changes.accept, leaves=True)

    def action_reject(self) -> None:
        self.judge_chosen(changes.reject, leaves=True)

    def action_pin(self) -> None:
        self.judge_chosen(changes.switch_pin, leaves=True)
