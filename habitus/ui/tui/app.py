"""The application: its screens, its status line, and keeping up with the store."""

from __future__ import annotations

import os
from asyncio import Future
from collections.abc import Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.timer import Timer
from textual.worker import Worker

from habitus.core.facade import Habitus
from habitus.core.spaces import Suggestion, suggest_spaces
from habitus.errors import HabitusError
from habitus.model import Status
from habitus.system.files import write_atomic
from habitus.ui.tui import themes
from habitus.ui.tui.changes import Change
from habitus.ui.tui.content import GOOD, MUTED, line
from habitus.ui.tui.tasks import TaskQueue
from habitus.ui.tui.view import TABS, Loader, View

if TYPE_CHECKING:
    from habitus.conversation.forking import Fork
    from habitus.polish.proposals import Part

_POLL_SECONDS = 1
_PUBLISH_SECONDS = 3
"""The packs are rewritten once the keys have rested this long."""

Pulse = tuple[int, int, dict[Status, int]]


def _screen(tab: str) -> Screen[None]:
    screen: Screen[None] = getattr(import_module(f"habitus.ui.tui.screens.{tab}"), tab.title())()
    return screen


class ReviewApp(App[None]):
    """The review. `folder` is where the person is. Close `tasks` afterwards."""

    TITLE = "habitus review"
    CSS_PATH = "review.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False)]

    def __init__(self, habitus: Habitus, folder: Path, greeting: str = "", *, confirming: bool = False) -> None:
        # Otherwise Textual turns the terminal's own colours into black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.habitus, self.folder, self.tasks = habitus, folder, TaskQueue(habitus)
        self.status = line(greeting, MUTED)
        self.confirming = confirming
        """The inbox opens on the unconfirmed active lines."""
        self.fork: Callable[[], Fork] | None = None
        """Set when the person leaves in order to continue a conversation."""
        self._memories_seen, self._events_seen, self.counts = self._take_pulse()
        self._pulse = Loader(self, self._take_pulse, self._follow_pulse)
        self._packs = Loader(self, self.tasks.publish, lambda problems: self.complain(" ".join(problems)))
        self._publishing: Timer | None = None
        self._theme_file = habitus.paths.state / "theme"
        for theme in (themes.DARK, themes.LIGHT):
            self.register_theme(theme)
        chosen = themes.NO_COLOR if self.no_color else themes.preferred(self._theme_file)
        self.theme = self._first_theme = chosen if chosen in self.available_themes else themes.DARK.name
        for tab in TABS:
            self.add_mode(tab, partial(_screen, tab))

    @property
    def view(self) -> View[Any] | None:
        """The screen in sight, under any dialog."""
        return next((screen for screen in reversed(self.screen_stack) if isinstance(screen, View)), None)

    def on_mount(self) -> None:
        self.switch_mode("inbox" if self.counts.get("candidate") or self.confirming else "memories")
        if self.habitus.queries.polish_waits():
            self.call_after_refresh(self.action_polished)
        if not self.status:
            Loader(self, lambda: suggest_spaces(self.habitus), self._offer_space).request()
        self.set_interval(_POLL_SECONDS, self._pulse.request)

    def on_unmount(self) -> None:
        if self.theme != self._first_theme and not self.no_color:
            with suppress(OSError):
                write_atomic(self._theme_file, self.theme)

    def start(self, job: Callable[[], Coroutine[None, None, None]]) -> Worker[None]:
        return self.run_worker(job)

    def apply(self, change: Change) -> Future[Change]:
        made = self.tasks.apply(change)
        self.start(partial(self._report, made, undone=False))
        return made

    def tell(self, message: Content) -> None:
        self.status = message
        if self.view:
            self.view.draw_frame()

    def complain(self, problem: str) -> None:
        if problem:
            self.tell(line(f"✗ {problem}", "bold $text-error"))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, View):
            for binding, label in screen.own_keys():
                yield SystemCommand(binding.tooltip, f"Key: {label}", partial(self.run_action, binding.action, screen))
        yield SystemCommand("Choose a theme", "From all that are installed", self.action_change_theme)

    def action_undo(self) -> None:
        self.start(partial(self._report, self.tasks.undo(), undone=True))

    async def action_go(self, tab: str) -> None:
        await self.switch_mode(tab)

    async def action_step(self, step: int) -> None:
        await self.switch_mode(TABS[(TABS.index(self.current_mode) + step) % len(TABS)])

    async def action_help(self) -> None:
        from habitus.ui.tui.dialogs import Help

        if self.view:
            await self.push_screen(Help(self.view))

    async def action_polished(self) -> None:
        """Show each result of `polish` that waits, one after the other."""
        from habitus.polish.waiting import waiting
        from habitus.ui.tui.proposed import Proposed, decision

        def show_next(chosen: Sequence[Part] | None = (), name: str = "") -> None:
            if name and chosen is not None:
                self.apply(decision(name, chosen))
            if left and chosen is not None:
                name, proposal = left.pop(0)
                self.push_screen(Proposed(proposal), partial(show_next, name=name))

        if not (left := [*(await self.tasks.read(lambda: waiting(self.habitus))).items()]):
            self.complain("No result of `habitus polish` is waiting.")
        show_next()

    def action_switch_theme(self) -> None:
        if not self.no_color:
            self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    async def _report(self, made: Future[Change], *, undone: bool) -> None:
        try:
            change = await made
        except (HabitusError, OSError) as error:
            self.complain(str(error))
            return
        self.tell(
            Content.assemble(("↶ Undone. " if undone else "✓ ", GOOD), line(change.done, MUTED if undone else ""))
        )
        if self.view and change.ids and (undone or change.adds):
            self.view.follow(change.ids[0])
        self._pulse.request()
        if self._publishing:
            self._publishing.stop()
        self._publishing = self.set_timer(_PUBLISH_SECONDS, self._packs.request)

    def _offer_space(self, suggested: list[Suggestion]) -> None:
        if suggested and not self.status:
            self.tell(line(f"Press g to keep what is learned in {suggested[0].reason} inside them.", MUTED))

    def _take_pulse(self) -> Pulse:
        return *self.habitus.queries.versions(), self.habitus.counts()

    def _follow_pulse(self, pulse: Pulse) -> None:
        memories, events, self.counts = pulse
        if (view := self.view) and (
            memories != self._memories_seen or (view.FOLLOWS_JOURNAL and events != self._events_seen)
        ):
            view.draw_frame()
            view.loader.request()
        self._memories_seen, self._events_seen = memories, events


def run_review(
    habitus: Habitus, folder: Path, greeting: str = "", *, confirming: bool = False
) -> tuple[list[str], Fork | None]:
    """Returns what went wrong in writing the packs, and the conversation to continue, if one was chosen."""
    app = ReviewApp(habitus, folder, greeting, confirming=confirming)
    try:
        app.run()
    finally:
        problems = app.tasks.close()
    if app.return_code:
        raise HabitusError("The review stopped on the error above. Your changes until then are kept.")
    return problems, app.fork() if app.fork else None
