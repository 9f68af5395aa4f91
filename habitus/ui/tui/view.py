"""What every screen has: the tabs, the status line, the key hints, and loading that leaves the keys free."""

from __future__ import annotations

from asyncio import Future, wait
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.memory import Status
from habitus.ui.tui.changes import Change
from habitus.ui.tui.content import MUTED
from habitus.ui.tui.tasks import TaskQueue

if TYPE_CHECKING:
    from habitus.conversation.forking import Fork

T = TypeVar("T")

TABS = ("inbox", "memories", "conflicts", "pack", "journal", "overview", "report")
"""Each is a module of `screens`, with a class of the same name."""


def key(keys: str, action: str, hint: str, meaning: str, *, show: bool = True, label: str | None = None) -> Binding:
    """`hint` is for the footer, and `meaning` for the help and the palette.

    Priority keys are handled strictly in turn, so a burst such as `/pin` is a search, not a search and a pin.
    """
    return Binding(keys, action, hint, show=show, key_display=label, tooltip=meaning, priority=True)


class Reviewing(Protocol):
    """What a screen needs of the application."""

    habitus: Habitus
    folder: Path
    tasks: TaskQueue
    status: Content
    confirming: bool
    counts: dict[Status, int]
    fork: Callable[[], Fork] | None

    @property
    def is_running(self) -> bool: ...
    def start(self, job: Callable[[], Coroutine[None, None, None]]) -> object: ...
    def apply(self, change: Change) -> Future[Change]: ...
    def tell(self, message: Content) -> None: ...
    def complain(self, problem: str) -> None: ...


class Loader(Generic[T]):
    """Fetches on another thread. However often it is asked meanwhile, it fetches once more, not once for each."""

    def __init__(self, app: Reviewing, fetch: Callable[[], T], show: Callable[[T], None]) -> None:
        self._app, self._fetch, self._show = app, fetch, show
        self._wanted = self._running = self._outdated = False
        self._change: Future[Any] | None = None

    def request(self) -> None:
        self._wanted = True
        if not self._running:
            self._running = True
            self._app.start(self._run)

    def discard(self) -> None:
        """What is being fetched now is not shown, but fetched again."""
        self._outdated = True
        self.request()

    def hold_until(self, change: Future[Any]) -> None:
        """Show nothing that was read before `change` is made, so that a row which has gone does not flash back."""
        self._change = change
        self.discard()

    async def _run(self) -> None:
        while self._wanted:
            while self._change and not self._change.done():
                await wait([self._change])
            self._wanted = self._outdated = False
            try:
                result = await self._app.tasks.read(self._fetch)
                if self._app.is_running and not self._outdated:
                    self._show(result)
            except (HabitusError, OSError) as error:
                self._app.complain(str(error))
        self._running = False


class Tab(Static):
    ALLOW_SELECT = False

    async def on_click(self) -> None:
        await self.run_action(f"app.go('{self.name}')")


class View(Screen[None], Generic[T]):
    """A screen shows what `fetch` returns, and does so again whenever the store changes."""

    TAB: ClassVar[str]
    FOLLOWS_JOURNAL: ClassVar[bool] = False
    BINDINGS: ClassVar[list[BindingType]] = [
        key("u", "app.undo", "undo", "Undo the last change"),
        key("question_mark", "app.help", "help", "Show the keys", label="?"),
        key("q", "app.quit", "quit", "Quit"),
        key("ctrl+t", "app.switch_theme", "theme", "Switch between light and dark", show=False),
        *(key(str(n), f"app.go('{tab}')", tab, f"Go to {tab.title()}", show=False) for n, tab in enumerate(TABS, 1)),
        key("tab", "app.step(1)", "next", "Go to the next screen", show=False),
        key("shift+tab", "app.step(-1)", "previous", "Go to the previous screen", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.review = cast(Reviewing, self.app)
        self.habitus: Habitus = self.review.habitus
        self.loader = Loader(self.review, self.fetch, self.show)
        self._tabs = [Tab(name=tab, classes="-current" if tab == self.TAB else "") for tab in TABS]
        self._status = Static(id="status")
        # The footer lists keys in this order, and a screen's own matter most.
        for name in ("u", "question_mark", "q"):
            self._bindings.key_to_bindings[name] = self._bindings.key_to_bindings.pop(name)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def fetch(self) -> T:
        """Runs on another thread."""
        raise NotImplementedError

    def show(self, fetched: T) -> None:
        raise NotImplementedError

    def follow(self, memory_id: str) -> None:
        """Put the cursor on this memory when it is next seen, if this screen lists memories."""

    def own_keys(self) -> list[tuple[Binding, str]]:
        """What can be done here now, each with the keys that do it."""
        actions: dict[str, list[Binding]] = {}
        for node, binding, _, _ in self.active_bindings.values():
            if node is self and binding.priority:
                actions.setdefault(binding.action, []).append(binding)
        listed = [(same[0], " ".join(map(self.app.get_key_display, same))) for same in actions.values()]
        return sorted(listed, key=lambda entry: not entry[0].show)

    def compose(self) -> ComposeResult:
        with Horizontal(id="tabs"):
            yield from self._tabs
            yield Static("habitus", id="brand")
        yield from self.body()
        yield self._status
        yield Footer(compact=True, show_command_palette=False)

    def on_screen_resume(self) -> None:
        self.draw_frame()
        self.loader.request()

    def draw_frame(self) -> None:
        counts = {"inbox": self.review.counts.get("candidate"), "memories": self.review.counts.get("active")}
        for number, tab in enumerate(self._tabs, 1):
            name = str(tab.name)
            count = f" ({counts[name]:,})" if counts.get(name) else ""
            label = Content.assemble((f"{number} ", MUTED), name.title(), count)
            if label != tab.content:
                tab.update(label)
        self._status.update(self.review.status, layout=False)
