"""Encrypted copies of the store, and putting one back. Nothing here overwrites a damaged store."""

from __future__ import annotations

import os
import shutil
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from habitus.errors import HabitusError
from habitus.store.db.database import Database
from habitus.store.db.errors import DamagedStoreError, KeyLostError
from habitus.store.index import discard
from habitus.store.keys.key import keep_key, key_files, load_key
from habitus.store.store import Store
from habitus.system.clock import now
from habitus.system.files import private_folder, replace_file
from habitus.system.paths import Paths

_AUTOMATIC, _BEFORE_RESTORE = "auto", "before-restore"


def backups(paths: Paths, label: str = "*") -> list[Path]:
    """Oldest first."""
    return sorted(paths.backups.glob(f"[0-9]*-{label}.db"))


def latest(paths: Paths) -> Path | None:
    """Not the copy that a restore made, or a second restore would undo the first."""
    return max({*backups(paths)} - {*backups(paths, _BEFORE_RESTORE)}, key=made_at, default=None)


def made_at(backup: Path) -> datetime:
    return datetime.fromtimestamp(backup.stat().st_mtime, UTC)


def back_up(store: Store, target: Path | None = None, label: str = "manual") -> Path:
    target = target or store.paths.backups / f"{_stamp()}-{label}.db"
    if target.is_dir():
        target /= f"habitus-{_stamp()}.db"
    if target.exists():
        raise HabitusError(f"{target} exists already. Give another name.")
    with tempfile.TemporaryDirectory(dir=private_folder(target.parent), prefix=".draft-") as folder:
        with closing(Database(Path(folder, "copy.db"), store.key)) as copy:
            store.db.copy_to(copy)
            copy.value("PRAGMA journal_mode = DELETE")
        replace_file(copy.path, target)
    return target


def back_up_if_due(store: Store, every_hours: float, keep: int) -> Path | None:
    earlier = sorted(backups(store.paths, _AUTOMATIC), key=made_at)
    # Measured both ways, so that a clock that once ran ahead does not stop backups for good.
    if not keep or any(abs((now() - made_at(old)).total_seconds()) < every_hours * 3600 for old in earlier):
        return None
    if store.journal.newest() is None and not store.memories.counts():
        return None
    # A damaged store must not push the good copies out.
    store.db.check()
    for draft in store.paths.backups.glob(".draft-*"):
        shutil.rmtree(draft, ignore_errors=True)
    made = back_up(store, label=_AUTOMATIC)
    for old in earlier[: max(len(earlier) + 1 - keep, 0)]:
        old.unlink()
    return made


def restore(paths: Paths, backup: Path | None, key: str | None = None) -> Path | None:
    """Put `backup`, or an empty store, in place. `key` is the backup's. Returns where the old store was kept."""
    own_key = _key_if_any(paths)
    if backup and not (key := key or own_key):
        raise KeyLostError(f"{backup} cannot be opened without its key. Give it with --key FILE.")
    with tempfile.TemporaryDirectory(dir=private_folder(paths.home), prefix=".restore-") as folder:
        draft = _checked_copy(backup, Path(folder, "store.db"), key) if backup and key else None
        kept = _make_way(paths, own_key, in_place=draft is not None)
        if draft and key:
            with closing(draft), closing(Database(paths.store, own_key or keep_key(paths, key))) as target:
                draft.copy_to(target)
                target.migrate()
    discard(paths.index)
    return kept


def _key_if_any(paths: Paths) -> str | None:
    try:
        return load_key(paths)
    except KeyLostError:
        return None


def _checked_copy(backup: Path, path: Path, key: str) -> Database:
    shutil.copyfile(backup, path)
    draft = Database(path, key)
    try:
        if not draft.version():
            raise HabitusError(f"{backup} is empty. Choose another backup.")
        draft.check()
        draft.migrate()
        # Its place in the ledger may be that of another machine's, so all of ours is replayed.
        draft.set_meta("ledger bytes", 0)
        draft.drop_meta("indexed")
    except HabitusError as error:
        draft.close()
        if isinstance(error, DamagedStoreError):
            raise HabitusError(f"{backup} is damaged, or has another key. Give that with --key FILE.") from None
        raise
    return draft


def _make_way(paths: Paths, key: str | None, *, in_place: bool) -> Path | None:
    if not paths.store.exists():
        return None
    if key and in_place:
        # A sound store is copied and then replaced through SQLite, which is safe while others have it open.
        try:
            with closing(Store(paths, key)) as store:
                store.db.check()
                return back_up(store, label=_BEFORE_RESTORE)
        except DamagedStoreError:
            pass
    aside = private_folder(paths.home / f"set-aside-{_stamp()}")
    files = [Path(f"{paths.store}{suffix}") for suffix in ("-wal", "-shm", "")]
    for file in files + ([] if key else [*key_files(paths), paths.backups]):
        if file.exists():
            os.replace(file, aside / file.name)
    return aside


def _stamp() -> str:
    return now().strftime("%Y%m%dT%H%M%S%fZ")
