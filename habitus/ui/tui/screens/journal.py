"""The conversations of every tool."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from habitus.core.queries import SPOKEN, Selection
from habitus.core.queries import Conversation as Listing
from habitus.model import Event
from habitus.text.strings import normalize
from habitus.ui.tui import content
from habitus.ui.tui.browser import SEARCH, Browser
from habitus.ui.tui.content import MUTED, line
from habitus.ui.tui.forking import FORK, branch_tree, offer_fork
from habitus.ui.tui.screens.conversation import Conversation
from habitus.ui.tui.view import key
from habitus.ui.wording import project_name

_PAGE, _BEST = 200, 20
_LEAD_CHARS = 20
_FOLDED_CHARS = 2000
_WORD = re.compile(r"\w+")


class Journal(Browser[Listing | Event]):
    """Your past conversations with every tool, newest first, with secrets taken out.
    Open one to make a memory of a sentence, or fork it to continue from it."""

    TAB = "journal"
    FOLLOWS_JOURNAL = True
    SEARCH_HINT = "/ Search everything that was said"
    DETAIL_TITLE = "Preview"
    BINDINGS: ClassVar[list[BindingType]] = [
        SEARCH,
        key("enter", "open", "open", "Open the conversation", label="enter"),
        FORK,
        key(
            "m", "by_meaning", "by meaning", "Rank whole conversations by what the search means, or search words again"
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._limit = _PAGE
        self._why: dict[tuple[str, str], tuple[str, ...]] | None = None
        """Set while whole conversations are ranked by meaning."""

    def fetch(self) -> Sequence[Listing | Event]:
        if self.words.strip() and self._why is not None:
            return self._ranked(self._why)
        if self.words.strip():
            return self.habitus.search_journal(self.words, folder=None, limit=self._limit)
        return self.habitus.queries.conversations(limit=self._limit)

    def identify(self, item: Listing | Event) -> str:
        return item.key if isinstance(item, Event) else f"{item.tool} {item.session}"

    def heading(self) -> Content:
        more = ", more as you scroll" if len(self.rows.items) == self._limit else ""
        more = " by meaning" if self._why is not None and self.words.strip() else more
        return line(("Best matches" if self.words.strip() else "Conversations") + more)

    def draw(self, item: Listing | Event, width: int) -> Content:
        if isinstance(item, Event):
            start, end = self._match(item.text)
            lead = content.end_of(item.text[:start], _LEAD_CHARS)
            text, at = content.marked(lead, item.text[start:end], item.text[end : end + width]), item.at
        else:
            text, at = line(item.opening) or line("(nothing typed)", MUTED), item.last_at
        facts = ((item.tool, 11), (project_name(item.project), 9), (content.day(at), 10))
        return content.columns(width, text, *((line(fact, MUTED), cells) for fact, cells in facts))

    def describe(self, item: Listing | Event, width: int, height: int) -> list[Content]:
        if isinstance(item, Event):
            return content.exchange(self.habitus, item, *self._match(item.text), width, height)
        parts = [content.dotted(item.tool, item.project, item.session[:8], "the latest messages")]
        if self.words.strip() and (why := (self._why or {}).get((item.tool, item.session))):
            parts.append(content.block(f"Why: {'; '.join(why)}"))
        parts += branch_tree(self.habitus, item.session)
        spoken = Selection(item.tool, item.session, roles=SPOKEN)
        for said in self.habitus.queries.events(spoken, last=max(height // 3, 4)):
            style = "" if said.role == "human" else MUTED
            parts.append(content.speech(said.role, line(content.start_of(said.text, width * 3 // 2), style), width))
        return parts

    def when_empty(self) -> Content:
        if self.words:
            return content.advice("Nothing matches.", "Try other words, or press [b]esc[/b] to clear the search.")
        return content.advice(
            "The journal is empty.",
            "[b]habitus init[/b] reads your AI tools' history, and [b]habitus import PATH[/b] an export.",
        )

    def restart(self) -> None:
        self._limit = _PAGE
        super().restart()

    def on_rows_moved(self) -> None:
        self._load_more()

    def on_mount(self) -> None:
        self.watch(self.rows, "scroll_y", self._load_more, init=False)

    async def on_rows_opened(self) -> None:
        await self.action_open()

    async def action_open(self) -> None:
        if item := self.rows.current:
            at = (item.key, self._match(item.text)[0]) if isinstance(item, Event) else None
            await self.app.push_screen(Conversation(item.tool, item.session, at))

    def action_fork(self) -> None:
        if item := self.rows.current:
            offer_fork(self, item.tool, item.session)

    def action_by_meaning(self) -> None:
        self._why = {} if self._why is None else None
        self.review.tell(
            line(
                "Searching by words." if self._why is None else "Searching by meaning, once the model has loaded.",
                MUTED,
            )
        )
        self.restart()
        if not self.words.strip():
            self.action_search()

    def _ranked(self, why: dict[tuple[str, str], tuple[str, ...]]) -> list[Listing]:
        from habitus.conversation.finding import find_conversations

        matches = find_conversations(self.habitus, self.words, self.review.folder, limit=_BEST).matches
        why.update({(match.tool, match.id): match.why for match in matches})
        return [Listing(m.tool, m.id, m.project, m.at, m.at, m.opening) for m in matches]

    def _load_more(self) -> None:
        if len(self.rows.items) == self._limit and self.rows.scroll_y > self._limit - _PAGE // 2:
            self._limit *= 2
            self.loader.request()

    def _match(self, text: str) -> tuple[int, int]:
        """Where the longest searched word first stands: as it was typed, or else with other accents."""
        for word in sorted(self.words.split(), key=len, reverse=True):
            start = normalize(word)
            alike = (found for found in _WORD.finditer(text, 0, _FOLDED_CHARS) if normalize(found[0]).startswith(start))
            if found := re.search(re.escape(word), text, re.IGNORECASE) or next(alike, None):
                return found.span()
        return 0, 0
