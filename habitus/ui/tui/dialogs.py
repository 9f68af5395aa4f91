"""Asking for words, a choice or a confirmation, and the help."""

from __future__ import annotations

from collections.abc import Sequence
from inspect import getdoc
from typing import Any, ClassVar, Generic, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static, TextArea

from habitus.errors import HabitusError
from habitus.model import MAX_MEMORY_CHARS
from habitus.text.strings import normalize, one_line
from habitus.ui.tui.content import GAP, HEADING, MUTED, cell, columns, line, stack
from habitus.ui.tui.rows import Rows
from habitus.ui.tui.view import View

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """Escape, or a click outside, gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "answer", priority=True)]

    def __init__(self, title: str, hint: str) -> None:
        super().__init__()
        self.box = Vertical(id="dialog")
        self.box.border_title, self.box.border_subtitle = line(title), hint

    def action_answer(self, answer: T | None = None) -> None:
        if self.is_active:
            self.dismiss(answer)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_answer()


def _buttons(agree: str) -> Horizontal:
    buttons = Button(agree, id="agree", compact=True), Button("Cancel", id="cancel", compact=True)
    for button in buttons:
        button.can_focus = False
    return Horizontal(*buttons, id="buttons")


class _Words(TextArea):
    class Submitted(Message):
        pass

    def on_key(self, event: events.Key) -> None:
        # Not a binding, which could overtake letters that are still on their way here.
        if event.key == "enter":
            event.prevent_default().stop()
            self.post_message(self.Submitted())


class Write(Dialog[str]):
    """It stays open until the words will do, so that none are lost."""

    def __init__(self, title: str, text: str = "") -> None:
        super().__init__(title, "enter saves · esc cancels")
        self._words = _Words(one_line(text), compact=True, highlight_cursor_line=False)
        self._note = Static(id="note")

    def compose(self) -> ComposeResult:
        with self.box:
            yield from (self._words, self._note, _buttons("Save"))

    def on_mount(self) -> None:
        self._words.move_cursor(self._words.document.end)
        self.set_focus(self._words)
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        self._note.update(line(f"{len(self._words.text)} of {MAX_MEMORY_CHARS} characters", MUTED))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self._save() if event.button.id == "agree" else self.action_answer()

    @on(_Words.Submitted)
    def _save(self) -> None:
        from habitus.core.writing import memory_text

        try:
            self.action_answer(memory_text(self._words.text))
        except HabitusError as error:
            self._note.update(line(str(error), "bold $text-error"))


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", priority=True),
        Binding("n,q", "answer", priority=True),
    ]

    def __init__(self, title: str, question: Content, agree: str) -> None:
        super().__init__(title, f"y {agree.lower()}s · n cancels")
        self._question, self._agree = question, agree

    def compose(self) -> ComposeResult:
        with self.box:
            yield from (Static(self._question), _buttons(self._agree))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_answer(event.button.id == "agree")


class Choose(Dialog[T], Generic[T]):
    """Each option is a label, a note and the value that it gives."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", priority=True),
        Binding("up", "move(-1)", priority=True),
    ]

    def __init__(self, title: str, options: Sequence[tuple[str, str, T]]) -> None:
        super().__init__(title, "enter chooses · esc cancels")
        self._options = options
        notes = min(max((len(note) for _, note, _ in options), default=0), 30)
        self._rows: Rows[tuple[str, str, T]] = Rows(
            lambda option, width: columns(width, line(option[0]), (line(option[1], MUTED), notes)), repr
        )
        self._rows.can_focus = False
        self._rows.styles.height = min(len(options), 12)
        self._input = Input(placeholder="Type to narrow the list", compact=True)

    def compose(self) -> ComposeResult:
        with self.box:
            yield from (self._input, self._rows)

    def on_mount(self) -> None:
        self._rows.show(self._options)
        self.set_focus(self._input)

    def on_input_changed(self, event: Input.Changed) -> None:
        words = normalize(event.value).split()
        self._rows.show([option for option in self._options if all(word in normalize(option[0]) for word in words)])
        self._rows.move_to(0)

    @on(Input.Submitted)
    @on(Rows.Opened)
    def _choose(self) -> None:
        if self._rows.current:
            self.action_answer(self._rows.current[2])

    def action_move(self, step: int) -> None:
        self._rows.move_to(self._rows.cursor + step)


class Help(Dialog[None]):
    """A screen's docstring and its keys."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "answer", priority=True)]

    def __init__(self, view: View[Any]) -> None:
        super().__init__(type(view).__name__, "↓ scrolls · esc closes")
        keys = [(label, binding.tooltip) for binding, label in view.own_keys() if "app.go" not in binding.action]
        keys += [("1 to 6", "Go to that screen"), ("^p", "Open the command palette")]
        rows = (cell(line(label, HEADING), 12) + line(meaning) for label, meaning in keys)
        self._text = stack([line(getdoc(view) or ""), GAP, *rows])

    def compose(self) -> ComposeResult:
        with self.box:
            yield VerticalScroll(Static(self._text))
