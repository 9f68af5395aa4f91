"""`export`, `backup`, `restore` and `key`."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from habitus.config import load_settings
from habitus.core.export import export_chunks, is_export
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.store import backups
from habitus.store.db.errors import KeyLostError
from habitus.store.keys.key import load_key, put_key_back, read_key_file
from habitus.system.files import write_atomic, write_chunks
from habitus.system.paths import Paths
from habitus.ui.cli.output import YesFlag, confirm, local_time, say, show
from habitus.worker.client import Worker

key = typer.Typer(
    help="Save the store's key, without which a backup is worthless, or put it back.", no_args_is_help=True
)


def export(file: Annotated[Path | None, typer.Argument(help="By default, stdout.")] = None) -> None:
    """Write everything as JSON, not encrypted. `habitus import` reads it back."""
    with Habitus() as habitus:
        if file is None:
            sys.stdout.buffer.writelines(export_chunks(habitus))
        elif file.exists() and not (file.is_file() and (is_export(file) or not file.stat().st_size)):
            raise HabitusError(f"{file} exists already, and is not an export. Give another name.")
        else:
            write_chunks(file, export_chunks(habitus))
            say(f"Exported to {file}, which is not encrypted.")


def backup(
    file: Annotated[Path | None, typer.Argument(help="By default, in the store's backups folder.")] = None,
) -> None:
    """Make an encrypted copy of the store, and print its path."""
    with Habitus() as habitus:
        show(str(backups.back_up(habitus.store, file)))
    say("It opens only with the store's key. Keep that apart from it: `habitus key save FILE`.")


def restore(
    file: Annotated[Path | None, typer.Argument(help="By default, the latest backup.")] = None,
    key_file: Annotated[Path | None, typer.Option("--key", metavar="FILE", help="The backup's saved key.")] = None,
    empty: Annotated[bool, typer.Option("--empty", help="Start again from the logs instead.")] = False,
    yes: YesFlag = False,
) -> None:
    """Bring back a backup. The present store is kept, and what you forgot or purged since stays gone."""
    paths = Paths.locate()
    if file and empty:
        raise HabitusError("Give a backup or --empty, not both.")
    if not empty and not (file := file or backups.latest(paths)):
        raise HabitusError(f"There is no backup in {paths.backups}. Give one, or use --empty to start from the logs.")
    what = f"the backup of {local_time(backups.made_at(file))}" if file else "an empty store"
    if sys.stdin.isatty():
        confirm(f"Replace the store by {what}?", yes)
    with suppress(KeyLostError):
        Worker(paths, load_settings(paths.config), load_key(paths)).stop()
    if kept := backups.restore(paths, file, read_key_file(key_file) if key_file else None):
        say(f"The store as it was is kept in {kept}.")
    with Habitus(paths) as habitus:
        habitus.propagate_deletion()
    say(f"Restored {what}. `habitus sync` reads what the logs hold beyond it.")


@key.command("save")
def save_key(file: Annotated[Path, typer.Argument(help="A new file, or - for stdout.")]) -> None:
    """Write the key to a private file. Keep it apart from the backups."""
    saved = load_key(Paths.locate())
    if str(file) == "-":
        show(saved)
    elif file.exists():
        raise HabitusError(f"{file} exists already, and may hold another key. Give a new name.")
    else:
        write_atomic(file, saved + "\n")
        say(f"Saved the key to {file}. Whoever has it and a backup can read that backup.")


@key.command("restore")
def restore_key(file: Annotated[Path, typer.Argument(help="What `habitus key save` wrote.")]) -> None:
    """Put a saved key back, after the keyring has lost it."""
    put_key_back(Paths.locate(), read_key_file(file))
    say("The key is back.")
