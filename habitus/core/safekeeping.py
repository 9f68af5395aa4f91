"""Backing the store up, restoring it, and saving its key. Most of it must work when the store does not open."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from habitus.config import load_settings
from habitus.context import Context
from habitus.core.publish import propagate_deletion
from habitus.errors import HabitusError
from habitus.store import backups
from habitus.store.db.errors import KeyLostError
from habitus.store.keys.key import keep_key_in_file, load_key, new_key, put_key_back, read_key_file
from habitus.system.files import write_atomic
from habitus.system.paths import Paths
from habitus.worker.client import Worker

_KEY_SAVED = "key-saved"


def back_up(context: Context, file: Path | None) -> Path:
    return backups.back_up(context.store, file)


def choose_backup(paths: Paths, file: Path | None) -> tuple[Path, datetime]:
    """`file`, or else the latest backup, and when it was made."""
    if not (file := file or backups.latest(paths)):
        raise HabitusError(f"There is no backup in {paths.backups}. Give one, or use --empty to start from the logs.")
    return file, backups.made_at(file)


def restore(paths: Paths, backup: Path | None, key_file: Path | None = None) -> Path | None:
    """Replace the store by `backup`, or by an empty one, and rewrite the packs. Returns where the old one is kept."""
    with suppress(KeyLostError):
        Worker(paths, load_settings(paths.config), load_key(paths)).stop()
    kept = backups.restore(paths, backup, read_key_file(key_file) if key_file else None)
    with Context(paths) as context:
        propagate_deletion(context)
    return kept


def key_of(paths: Paths) -> str:
    return load_key(paths)


def save_key(paths: Paths, file: Path) -> None:
    if file.exists():
        raise HabitusError(f"{file} exists already, and may hold another key. Give a new name.")
    write_atomic(file, load_key(paths) + "\n")
    write_atomic(paths.state / _KEY_SAVED, "")


def is_key_saved(paths: Paths) -> bool:
    return (paths.state / _KEY_SAVED).exists()


def restore_key(paths: Paths, file: Path) -> None:
    put_key_back(paths, read_key_file(file))


def throwaway_store(folder: Path) -> Paths:
    """A place for a store whose key is a file beside it, so that it leaves nothing in the keyring."""
    paths = Paths(folder)
    keep_key_in_file(paths, new_key())
    return paths
