"""After a change that is meant, look at snapshot_report.html and run pytest with --snapshot-update."""

import pytest

from habitus.ui.tui.app import ReviewApp
from scripts.screenshot import portable
from tests.support.reviewing import SHOP, press

pytestmark = pytest.mark.slow

SMALL, LARGE = (80, 24), (130, 30)
SCREENS = {
    "inbox": (SMALL, ["down", "space", "home"]),
    "inbox-light": (LARGE, ["ctrl+t"]),
    "inbox-no-color": (SMALL, []),
    "forget": (SMALL, ["x"]),
    "help": (SMALL, ["?"]),
    "memories": (LARGE, ["2", "end", "up"]),
    "conflicts": (SMALL, ["3"]),
    "pack": (SMALL, ["4"]),
    "journal": (SMALL, ["5"]),
    "conversation": (SMALL, ["5", "down", "down", "enter", "down", "down"]),
    "overview": (LARGE, ["6"]),
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen(snap_compare, filled, monkeypatch, name):
    if name.endswith("no-color"):
        monkeypatch.setenv("NO_COLOR", "1")
    size, keys = SCREENS[name]
    app = ReviewApp(filled, SHOP)
    export = app.export_screenshot
    monkeypatch.setattr(app, "export_screenshot", lambda **options: portable(export(**options)))
    try:
        assert snap_compare(app, terminal_size=size, run_before=lambda pilot: press(pilot, *keys))
    finally:
        app.tasks.close()
