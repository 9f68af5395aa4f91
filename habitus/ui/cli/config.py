"""`config`."""

from __future__ import annotations

from typing import Annotated

import typer

from habitus.config import default_config, load_settings
from habitus.paths import Paths
from habitus.ui.cli.output import JsonFlag, say, show, show_json


def config(
    default: Annotated[bool, typer.Option("--default", help="Print the annotated default config instead.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print the settings in force, and where their file is."""
    if default:
        print(default_config(), end="")
        return
    path = Paths.locate().config
    settings = load_settings(path)
    say(
        f"# {path}" + ("" if path.exists() else " does not exist; `habitus config --default` prints one to start from.")
    )
    if as_json:
        show_json(settings)
    else:
        import tomlkit

        show(tomlkit.dumps(settings.model_dump()).rstrip())
