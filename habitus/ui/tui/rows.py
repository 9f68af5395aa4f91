"""A list that draws only the lines in sight, so that its length does not matter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

T = TypeVar("T")

_GUTTER = 3


class Rows(ScrollView, Generic[T], can_focus=True, inherit_bindings=False):
    """`draw` is given an item and the width. `identify` names an item, by which the cursor and the marks follow it."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}
    ALLOW_SELECT = False

    class Moved(Message):
        """The cursor, the marks or the items have changed."""

    class Opened(Message):
        """A row was clicked twice."""

    def __init__(self, draw: Callable[[T, int], Content], identify: Callable[[T], str], markable: bool = False) -> None:
        super().__init__()
        self._draw, self._identify, self._markable = draw, identify, markable
        self._strips: dict[tuple[int, int, bool, bool], Strip] = {}
        self.items: Sequence[T] = []
        self.cursor = 0
        self.marks: set[str] = set()

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    @property
    def chosen(self) -> list[T]:
        """The marked items, or else the one under the cursor."""
        if self.marks:
            return [item for item in self.items if self._identify(item) in self.marks]
        return list(self.items[self.cursor : self.cursor + 1])

    def show(self, items: Sequence[T], go_to: str | None = None) -> None:
        """The cursor stays on its item, so that a key never lands on something that has just arrived."""
        places = {self._identify(item): place for place, item in enumerate(items)}
        following = (self._identify(item) for item in self.items[self.cursor :])
        if go_to not in places:
            go_to = next((name for name in following if name in places), None)
        self.cursor = min(self.cursor, len(items)) if go_to is None else places[go_to]
        self.items, self.virtual_size = items, Size(0, len(items))
        self.marks &= places.keys()
        self._strips.clear()
        self.refresh()
        self.move_to(self.cursor)

    def drop(self, items: Sequence[T]) -> None:
        gone = set(map(self._identify, items))
        self.show([item for item in self.items if self._identify(item) not in gone])

    def move_to(self, place: int) -> None:
        self.refresh_line(self.cursor)
        self.cursor = max(min(place, len(self.items) - 1), 0)
        self.refresh_line(self.cursor)
        self._reveal()
        self.post_message(self.Moved())

    def switch_marks(self, items: Sequence[T]) -> None:
        names = set(map(self._identify, items))
        self.marks = self.marks - names if names <= self.marks else self.marks | names
        self.refresh()
        self.post_message(self.Moved())

    def render_line(self, y: int) -> Strip:
        place, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if place >= len(self.items):
            return Strip.blank(width, self.visual_style.rich_style)
        item, under_cursor = self.items[place], place == self.cursor
        key = (place, width, under_cursor, marked := self._identify(item) in self.marks)
        if key not in self._strips:
            gutter = Content.assemble(("▌" if under_cursor else " ", "$primary"), ("✓ " if marked else "  ", "$accent"))
            row = (gutter + self._draw(item, width - _GUTTER - 1)).truncate(width, pad=True)
            if under_cursor and self.app.no_color:
                row = row.stylize("reverse not dim", 1)
            style = self.get_visual_style("rows--cursor") if under_cursor else self.visual_style
            self._strips[key] = Visual.to_strips(self, row, width, 1, style, pad=True)[0]
        return self._strips[key]

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def on_resize(self) -> None:
        self._reveal()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or (place := offset.y + self.scroll_offset.y) >= len(self.items):
            return
        self.move_to(place)
        if self._markable and (event.ctrl or offset.x < _GUTTER):
            self.switch_marks([self.items[place]])
        elif event.chain == 2:
            self.post_message(self.Opened())

    def _reveal(self) -> None:
        if self.size.height:
            self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, force=True, immediate=True)
