"""A screen that is a list, with the details of the row under the cursor beside or below it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from habitus.ui.tui.changes import Change
from habitus.ui.tui.content import stack
from habitus.ui.tui.rows import Rows
from habitus.ui.tui.view import Loader, View, key

T = TypeVar("T")

SEARCH = key("slash", "search", "search", "Search as you type", label="/")


class Search(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "done", key_display="enter"),
        Binding("escape", "leave", "clear"),
    ]

    def action_leave(self) -> None:
        self.clear()
        self.post_message(self.Submitted(self, ""))


class Browser(View[Sequence[T]]):
    AUTO_FOCUS = "Rows"
    SEARCH_HINT: ClassVar[str] = ""
    MARKABLE: ClassVar[bool] = False
    DETAIL_TITLE: ClassVar[str] = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("down,j", "move(1)", "down", "Move down", show=False),
        key("up,k", "move(-1)", "up", "Move up", show=False),
        key("pagedown", "page(1)", "page down", "Move a page down", show=False),
        key("pageup", "page(-1)", "page up", "Move a page up", show=False),
        key("home,g", "jump(0)", "first", "Move to the first row", show=False),
        key("end,G", "jump(1)", "last", "Move to the last row", show=False),
        key("shift+down,J", "scroll_detail(1)", "more", "Scroll the details down", show=False),
        key("shift+up,K", "scroll_detail(-1)", "back", "Scroll the details up", show=False),
        key("escape", "clear", "clear", "Clear the marks, the search or the filters", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[T] = Rows(self.draw, self.identify, self.MARKABLE)
        self.words = ""
        """What is being searched for."""
        self.wanted: str | None = None
        """The row that the cursor goes to at the next load."""
        self._search = Search(placeholder=self.SEARCH_HINT, compact=True, id="search")
        self._detail, self._advice = Static(), Static(id="advice")
        self._pane = VerticalScroll(self._detail, id="detail", can_focus=False)
        self._pane.border_title = self.DETAIL_TITLE
        self._details = Loader(self.review, lambda: self.detail(*self._room), self._show_detail)
        self._described: str | None = None
        self._room = (0, 0)
        self._from_top = False

    def identify(self, item: T) -> str:
        raise NotImplementedError

    def draw(self, item: T, width: int) -> Content:
        raise NotImplementedError

    def describe(self, item: T, width: int, height: int) -> list[Content]:
        """Runs on another thread."""
        raise NotImplementedError

    def detail(self, width: int, height: int) -> tuple[str | None, Content]:
        """A name for what the pane shows, and its text. A new name scrolls it to the top."""
        items, place = self.rows.items, self.rows.cursor
        if place >= len(items) or not width:
            return None, Content()
        return self.identify(items[place]), stack(self.describe(items[place], width, height))

    def heading(self) -> Content:
        raise NotImplementedError

    def when_empty(self) -> Content:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        if self.SEARCH_HINT:
            yield self._search
        yield Container(self.rows, self._pane, id="split")
        yield self._advice

    def show(self, fetched: Sequence[T]) -> None:
        if self._from_top and fetched:
            self.wanted = self.identify(fetched[0])
        self.rows.show(fetched, self.wanted)
        self.wanted, self._from_top = None, False

    def follow(self, memory_id: str) -> None:
        self.wanted = memory_id
        self.loader.discard()

    def apply_and_remove(self, items: Sequence[T], change: Change) -> None:
        """Make a change that takes rows out, and go on to the next without waiting for it."""
        self.loader.hold_until(self.review.apply(change))
        self.rows.drop(items)

    def on_rows_moved(self) -> None:
        rows = self.rows
        if self.has_class("-empty") == bool(rows.items):
            self.toggle_class("-empty")
            self.call_after_refresh(self._request_detail)
        if not rows.items:
            self._advice.update(self.when_empty())
        marked = f"{len(rows.marks):,} marked · " if rows.marks else ""
        rows.border_title = self.heading()
        rows.border_subtitle = f"{marked}{rows.cursor + 1:,} of {len(rows.items):,}"
        self._request_detail()

    def on_resize(self) -> None:
        self.call_after_refresh(self._request_detail)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value != self.words:
            self.words = event.value
            self.restart()

    def on_input_submitted(self) -> None:
        self.set_focus(self.rows)

    def restart(self) -> None:
        """Load a different list, with the cursor on its first row."""
        self._from_top = True
        self.loader.discard()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        # Not `has_focus`, which is set later, so that the enter of a quick `/words` would open a row.
        return not (self.focused is self._search and action in ("jump", "open", "search", "clear"))

    def action_search(self) -> None:
        self.set_focus(self._search)

    def action_clear(self) -> None:
        if self.rows.marks:
            self.rows.switch_marks(self.rows.chosen)
        else:
            self._search.clear()

    def action_move(self, step: int) -> None:
        self.rows.move_to(self.rows.cursor + step)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * self.rows.size.height)

    def action_jump(self, end: int) -> None:
        self.action_move(len(self.rows.items) * (1 if end else -1))

    def action_scroll_detail(self, direction: int) -> None:
        self._pane.scroll_relative(y=direction * max(self._pane.size.height // 2, 1), animate=False)

    def _request_detail(self) -> None:
        region = self._pane.scrollable_content_region
        self._room = (region.width, region.height)
        self._details.request()

    def _show_detail(self, fetched: tuple[str | None, Content]) -> None:
        name, content = fetched
        self._detail.update(content)
        if name != self._described:
            self._described = name
            self._pane.scroll_home(animate=False, immediate=True)
