"""Encrypted copies of the store, and putting one back. A damaged store is set aside, never overwritten."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Collection
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from habitus.errors import HabitusError
from habitus.model import Statement
from habitus.store.db.database import Database
from habitus.store.db.errors import DamagedStoreError, KeyLostError
from habitus.store.index import discard
from habitus.store.keys.key import keep_key, key_files, load_key, new_key
from habitus.store.store import Store
from habitus.store.tables.projects import Checkout
from habitus.system.clock import now
from habitus.system.files import private_folder, replace_file
from habitus.system.paths import Paths

_AUTOMATIC, _BEFORE_RESTORE = "auto", "before-restore"


def backups(paths: Paths, label: str = "*") -> list[Path]:
    """Oldest first."""
    return sorted(paths.backups.glob(f"[0-9]*-{label}.db"))


def latest(paths: Paths) -> Path | None:
    """The newest backup, apart from those that a restore made: a second restore would undo the first."""
    return max({*backups(paths)} - {*backups(paths, _BEFORE_RESTORE)}, key=made_at, default=None)


def made_at(backup: Path) -> datetime:
    return datetime.fromtimestamp(backup.stat().st_mtime, UTC)


def back_up(store: Store, target: Path | None = None, label: str = "manual") -> Path:
    target = target or store.paths.backups / f"{_timestamp()}-{label}.db"
    if target.is_dir():
        target /= f"habitus-{_timestamp()}.db"
    if target.exists():
        raise HabitusError(f"{target} exists already. Give another name.")
    with tempfile.TemporaryDirectory(dir=private_folder(target.parent), prefix=".draft-") as folder:
        with closing(Database(Path(folder, "copy.db"), store.key)) as copy:
            store.db.copy_to(copy)
            copy.make_one_file()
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
    for unfinished in store.paths.backups.glob(".draft-*"):
        shutil.rmtree(unfinished, ignore_errors=True)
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
        checked = _checked_copy(backup, Path(folder, "store.db"), key) if backup and key else None
        checkouts, written = _salvage(paths, own_key)
        kept = _make_way(paths, own_key, in_place=checked is not None)
        own_key = own_key or keep_key(paths, key or new_key())
        with closing(Database(paths.store, own_key)) as target:
            if checked:
                with closing(checked):
                    checked.copy_to(target)
            target.migrate()
    if not backup:
        # The backups of a store that starts from nothing must not rotate these away.
        for old in backups(paths, _AUTOMATIC):
            old.rename(old.with_name(old.name.replace(_AUTOMATIC, "kept")))
    discard(paths.index)
    with closing(Store(paths, own_key)) as store:
        store.projects.put(checkouts)
        store.admit(written)
        store.update_memories()
    return kept


def erase_from_copies(store: Store, phrases: Collection[str]) -> list[str]:
    """Carry out the forgets and purges in the backups and set-aside stores too. Returns a line for each that failed."""
    problems = []
    # One that was set aside with its key is beyond this store's key, and so beyond anyone who has only that.
    aside = [
        file for file in store.paths.home.glob("set-aside-*/store.db") if not (file.parent / "store.json").exists()
    ]
    for file in [*backups(store.paths), *aside]:
        status = file.stat()
        try:
            if status.st_size:
                _erase_from_copy(store, file, phrases)
                os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        except (HabitusError, OSError):
            problems.append(f"{file} cannot be changed, and may still hold what was removed. Delete it if you can.")
    return problems


def _erase_from_copy(store: Store, file: Path, phrases: Collection[str]) -> None:
    from habitus.store.forgetting import blank, blank_everywhere

    with closing(Store(store.paths, store.key, copy=file)) as copy:
        with copy.db.writing():
            if copy.replay(0) and phrases:
                blank_everywhere(copy, phrases, now())
            copy.update_memories()
            # A handoff is written again from the journal, so one that may quote what left is simply dropped.
            if unfinished := copy.erasures.unfinished():
                gone = {*phrases, *(phrase for noted in unfinished.values() for phrase in noted)}
                for handoff in copy.handoffs.newest():
                    name = handoff.tool, handoff.session
                    if blank(handoff.body, gone) != handoff.body or store.handoffs.get(*name) != handoff:
                        copy.handoffs.remove(*name)
                for held in set(copy.handoffs.held()) - set(store.handoffs.held()):
                    copy.handoffs.release(*held)
                copy.erasures.finish(unfinished)
        copy.db.make_one_file()


def _salvage(paths: Paths, key: str | None) -> tuple[list[Checkout], list[Statement]]:
    """What the person wrote into the present store, which no log holds. Opening it also refills a lost ledger."""
    checkouts, written = [], []
    if key and paths.store.exists():
        with suppress(DamagedStoreError), closing(Store(paths, key)) as store:
            checkouts = store.projects.all()
            # One at a time, so that what comes before a damaged page is kept.
            for statement in store.statements.all():
                if statement.origin in ("remembered", "edited"):
                    written.append(statement)
    return checkouts, written


def _key_if_any(paths: Paths) -> str | None:
    try:
        return load_key(paths)
    except KeyLostError:
        return None


def _checked_copy(backup: Path, path: Path, key: str) -> Database:
    shutil.copyfile(backup, path)
    copy = Database(path, key)
    try:
        if not copy.version():
            raise HabitusError(f"{backup} is empty. Choose another backup.")
        copy.check()
        copy.migrate()
        # Its place in the ledger may be that of another machine's, so all of ours is replayed.
        copy.set_meta("ledger bytes", 0)
        copy.drop_meta("indexed")
    except HabitusError as error:
        copy.close()
        if isinstance(error, DamagedStoreError):
            raise HabitusError(f"{backup} is damaged, or has another key. Give that with --key FILE.") from None
        raise
    return copy


def _make_way(paths: Paths, key: str | None, *, in_place: bool) -> Path | None:
    if not paths.store.exists():
        # Its log would be taken for the new store's.
        for suffix in ("-wal", "-shm"):
            Path(f"{paths.store}{suffix}").unlink(missing_ok=True)
        return None
    if key and in_place:
        # A sound store is copied and then replaced through SQLite, which is safe while others have it open.
        try:
            with closing(Store(paths, key)) as store:
                store.db.check()
                return back_up(store, label=_BEFORE_RESTORE)
        except DamagedStoreError:
            pass
    aside = private_folder(paths.home / f"set-aside-{_timestamp()}")
    files = [Path(f"{paths.store}{suffix}") for suffix in ("-wal", "-shm", "")]
    for file in files + ([] if key else [*key_files(paths), paths.backups]):
        if file.exists():
            os.replace(file, aside / file.name)
    return aside


def _timestamp() -> str:
    return now().strftime("%Y%m%dT%H%M%S%fZ")
