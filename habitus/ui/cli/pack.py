"""`pack`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from habitus.core.facade import Habitus
from habitus.ui.cli.output import complete_tool, existing_folder, say


def pack(
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, the current folder.")] = None,
    budget: Annotated[
        int | None, typer.Option(metavar="TOKENS", min=1, help="By default, the setting pack.budget.")
    ] = None,
    form: Annotated[Literal["md", "json"], typer.Option("--format", help="Markdown, or JSON.")] = "md",
    tool: Annotated[
        str | None,
        typer.Option("--for", metavar="TOOL", help="Exactly as this tool gets it.", autocompletion=complete_tool),
    ] = None,
) -> None:
    """Print the context pack: who you are, how you work, and what was decided here."""
    with Habitus() as habitus:
        chosen = habitus.pack(existing_folder(project), budget, tool)
    sys.stdout.write(chosen.json() if form == "json" else chosen.markdown())
    if not chosen.chosen:
        cure = "Give a larger --budget." if chosen.left_out else "Run `habitus sync`, or `habitus remember TEXT`."
        say(f"The pack is empty. {cure}")
