"""`pack`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

import typer

from habitus.core.facade import Habitus
from habitus.memory import Kind
from habitus.ui.cli.output import complete_tool, current_folder, existing_folder, safe_json, say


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
    kinds: Annotated[
        list[str] | None,
        typer.Option("--kind", metavar="KIND", help="Only identity, preference or decision. May be given twice."),
    ] = None,
) -> None:
    """Print the context pack: who you are, how you work, and what was decided here."""
    if unknown := set(kinds or ()) - set(get_args(Kind)):
        raise typer.BadParameter(f"{min(unknown)!r} is not one of {', '.join(get_args(Kind))}.", param_hint="--kind")
    with Habitus() as habitus:
        folder = existing_folder(project) if project else current_folder()
        chosen = habitus.pack(folder, budget, tool, cast("list[Kind]", kinds or []))
    sys.stdout.write(safe_json(chosen.json()) if form == "json" else chosen.markdown())
    if not chosen.chosen:
        cure = "Give a larger --budget." if chosen.left_out else "Run `habitus sync`, or `habitus remember TEXT`."
        say(f"The pack is empty. {cure}")
