"""`export`, `backup`, `restore` and `key`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from habitus.core import safekeeping
from habitus.core.export import export_chunks, is_export
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.system.files import write_chunks
from habitus.system.paths import Paths
from habitus.ui.cli.output import YesFlag, confirm, local_time, safe_json, say, show

key = typer.Typer(
    help="Save the store's key, without which a backup is worthless, or put it back.", no_args_is_help=True
)


def export(file: Annotated[Path | None, typer.Argument(help="By default, stdout.")] = None) -> None:
    """Write everything as JSON, not encrypted. `habitus import` reads it back."""
    with Habitus() as habitus:
        if file is None:
            sys.stdout.writelines(safe_json(chunk.decode()) for chunk in export_chunks(habitus))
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
        show(str(safekeeping.back_up(habitus, file)))
    say("It opens only with the store's key. Keep that apart from it: `habitus key save FILE`.")


def restore(
    file: Annotated[Path | None, typer.Argument(help="By default, the latest backup.")] = None,
    key_file: Annotated[Path | None, typer.Option("--key", metavar="FILE", help="The backup's saved key.")] = None,
    empty: Annotated[bool, typer.Option("--empty", help="Start again from the logs instead.")] = False,
    yes: YesFlag = False,
) -> None:
    """Bring back a backup. What you wrote since is kept, and what you forgot or purged since stays gone."""
    paths = Paths.locate()
    if file and empty:
        raise HabitusError("Give a backup or --empty, not both.")
    what = "an empty store"
    if not empty:
        file, made = safekeeping.choose_backup(paths, file)
        what = f"the backup of {local_time(made)}"
    if sys.stdin.isatty():
        confirm(f"Replace the store by {what}?", yes)
    if kept := safekeeping.restore(paths, file, key_file):
        say(f"The store as it was is kept in {kept}.")
    say(f"Restored {what}. `habitus sync` reads what the logs hold beyond it.")


@key.command("save")
def save_key(file: Annotated[Path, typer.Argument(help="A new file, or - for stdout.")]) -> None:
    """Write the key to a private file. Keep it apart from the backups."""
    if str(file) == "-":
        show(safekeeping.key_of(Paths.locate()))
    else:
        safekeeping.save_key(Paths.locate(), file)
        say(f"Saved the key to {file}. Whoever has it and a backup can read that backup.")


@key.command("restore")
def restore_key(file: Annotated[Path, typer.Argument(help="What `habitus key save` wrote.")]) -> None:
    """Put a saved key back, after the keyring has lost it."""
    safekeeping.restore_key(Paths.locate(), file)
    say("The key is back.")
