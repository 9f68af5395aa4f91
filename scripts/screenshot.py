"""Rewrite docs/screenshot.svg from the demo history, in a throw-away store: `python scripts/screenshot.py`."""

import asyncio
import html
import re
import tempfile
from pathlib import Path

from rich.cells import cell_len

from habitus.config import Settings
from habitus.core.facade import Habitus
from habitus.demo import PROJECT, load_demo
from habitus.store.keys.key import keep_key_in_file, new_key
from habitus.system.paths import Paths
from habitus.ui.tui import themes
from habitus.ui.tui.app import ReviewApp

PICTURE = Path(__file__).parent.parent / "docs" / "screenshot.svg"


def portable(svg: str) -> str:
    """It fetches no font, keeps its spaces in every viewer, and gives a Chinese character its two cells."""

    def widened(found: re.Match[str]) -> str:
        text = html.unescape(found[3])
        return f'textLength="{float(found[1]) * cell_len(text) / len(text):g}"{found[2]}{found[3]}'

    svg = re.sub(r"@font-face \{[^}]*\}\s*", "", svg).replace("<text ", '<text xml:space="preserve" ')
    return re.sub(r'textLength="([\d.]+)"([^>]*>)([^<]+)', widened, svg)


async def photograph(app: ReviewApp) -> str:
    """The memories, with the cursor on the one that was said most often."""
    app.theme = themes.DARK.name
    async with app.run_test(size=(132, 19)) as pilot:
        await pilot.press("2")
        await pilot.pause(1)
        rows = app.screen.rows
        rows.move_to(max(range(len(rows.items)), key=lambda place: len(rows.items[place].memory.evidence)))
        await pilot.pause(1)
        return app.export_screenshot(simplify=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = Paths(Path(folder, "store"))
        keep_key_in_file(paths, new_key())
        with Habitus(paths, Settings()) as habitus:
            if failure := load_demo(habitus, Path(folder)).failure:
                raise SystemExit(failure)
            app = ReviewApp(habitus, Path(folder, PROJECT))
            picture = asyncio.run(photograph(app))
            app.tasks.close()
    PICTURE.write_text(portable(picture), encoding="utf-8")


if __name__ == "__main__":
    main()
