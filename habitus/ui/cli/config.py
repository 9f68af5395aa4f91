"""`config`."""

from __future__ import annotations

from dataclasses import asdict, fields
from typing import Annotated, Any

import typer

from habitus.config import default_config, load_settings
from habitus.system.paths import Paths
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
        show_json({name: _typed(section) for name, section in vars(settings).items()})
    else:
        import tomlkit

        show(tomlkit.dumps(asdict(settings)).rstrip())


def _typed(section: Any) -> dict[str, object]:
    """A float that was written as a whole number is a float in JSON all the same."""
    values: dict[str, Any] = vars(section)
    return values | {each.name: float(values[each.name]) for each in fields(section) if each.type == "float"}
