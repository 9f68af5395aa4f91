"""`config` and its commands."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from dataclasses import asdict, fields
from typing import Annotated, Any

import typer

from habitus.config import default_config, load_settings
from habitus.errors import HabitusError
from habitus.system.files import write_atomic
from habitus.system.paths import Paths
from habitus.ui.cli.output import JsonFlag, at_terminal, fail_on, say, show, show_json

config = typer.Typer(invoke_without_command=True)


@config.callback()
def show_config(
    context: typer.Context,
    default: Annotated[bool, typer.Option("--default", help="Print the annotated default config instead.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print the settings in force, and where their file is; or change them."""
    if context.invoked_subcommand:
        return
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


@config.command("set")
def set_(
    key: Annotated[str, typer.Argument(help="Such as pack.budget.")],
    value: Annotated[str, typer.Argument(help='A list is written a,b or ["a", "b"].')],
) -> None:
    """Change one setting. The value is checked, and the file keeps its comments."""
    from habitus.core.configuring import set_setting

    path = Paths.locate().config
    say(f"{key} = {json.dumps(set_setting(path, key, value), ensure_ascii=False)}, in {path}")
    if (variable := f"HABITUS_{key.replace('.', '__')}".upper()) in os.environ:
        say(f"{variable} is set here, and comes first.")
    _apply()


@config.command()
def edit() -> None:
    """Open the config in $VISUAL or $EDITOR, and check it afterwards."""
    path = Paths.locate().config
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not (editor or at_terminal()):
        raise HabitusError(f"There is no terminal for an editor. Use `habitus config set`, or change {path}.")
    if not path.exists():
        write_atomic(path, default_config())
    if sys.platform == "win32":
        command: str | list[str] = f'{editor or "notepad"} "{path}"'
    else:
        command = ["sh", "-c", f'{editor or "vi"} "$1"', "sh", str(path)]
    if status := subprocess.call(command, shell=isinstance(command, str)):
        raise HabitusError(f"The editor ended with status {status}. Set EDITOR to one that works.")
    _apply()


def _apply() -> None:
    """Check the whole file, and rewrite the packs, which a budget or an exclusion changes."""
    from habitus.core.facade import Habitus
    from habitus.ingest.settings_check import check_sources

    paths = Paths.locate()
    settings = load_settings(paths.config)
    if paths.store.exists():
        with Habitus(paths, settings) as habitus:
            faults, warnings = check_sources(habitus)
            for warning in warnings:
                say(warning)
            fail_on(faults + habitus.publish())


def _typed(section: Any) -> dict[str, object]:
    """A float that was written as a whole number is a float in JSON all the same."""
    values: dict[str, Any] = vars(section)
    return values | {each.name: float(values[each.name]) for each in fields(section) if each.type == "float"}
