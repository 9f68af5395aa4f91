"""Connections to the encrypted database, its transactions and its migrations."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import sqlcipher3

from habitus.errors import HabitusError
from habitus.store.db.errors import DamagedStoreError
from habitus.system.files import private_folder

T = TypeVar("T")

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*.sql"))
EACH = "(SELECT value FROM json_each(?))"
"""`IN {EACH}`, given `each(values)`, has no limit on the number of values."""

_BUSY_SECONDS = 60
_DAMAGE = ("malformed", "not a database", "corrupt")


def each(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Database:
    """The encrypted database. Safe to share between threads: each gets a connection of its own."""

    def __init__(self, path: Path, key: str) -> None:
        self.path = path
        self._key = key
        self._local = threading.local()
        self._connections: dict[threading.Thread, Any] = {}
        self._guard = threading.Lock()
        self._inode: int | None = None

    def rows(self, sql: str, *values: object) -> Iterator[Any]:
        try:
            # Not `yield from`, which would close an abandoned cursor after its connection.
            for row in self._connection().execute(sql, values):  # noqa: UP028
                yield row
        except (sqlcipher3.Error, MemoryError) as error:
            raise self._explained(error) from error

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def run(self, sql: str, *values: object) -> int:
        """The number of rows that it changed."""
        return self.run_many(sql, [values])

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        try:
            return int(self._connection().executemany(sql, rows).rowcount)
        except (sqlcipher3.Error, MemoryError) as error:
            raise self._explained(error) from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, which an inner `writing` joins. It takes the write lock first, so it never deadlocks."""
        connection = self._connection()
        if connection.in_transaction:
            yield
            return
        if self.is_replaced():
            raise HabitusError(f"{self.path} was restored or removed since this program opened it. Start it again.")
        self.value("BEGIN IMMEDIATE")
        try:
            yield
            self.value("COMMIT")
        finally:
            if connection.in_transaction:
                connection.rollback()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Every query inside sees the same state."""
        self.value("BEGIN")
        try:
            yield
        finally:
            self._connection().rollback()

    def is_replaced(self) -> bool:
        try:
            return self._inode not in (None, self.path.stat().st_ino)
        except FileNotFoundError:
            return True

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def set_meta(self, key: str, value: str | int) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def drop_meta(self, prefix: str) -> None:
        self.run("DELETE FROM meta WHERE key GLOB ?", f"{prefix}*")

    def count_change(self, what: str) -> None:
        self.run("INSERT INTO meta VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1", f"changes to {what}")

    def changes(self, what: str) -> int:
        """Rises whenever `what` changes, in any process."""
        return int(self.meta(f"changes to {what}") or 0)

    def kept_until(self, what: str, make: Callable[[], T]) -> Callable[[], T]:
        """`make`, with its result kept until `what` changes."""
        made = lru_cache(maxsize=1)(lambda changes: make())
        return lambda: made(self.changes(what))

    def version(self) -> int:
        """The number of the last migration. A store from a later release is refused before anything is written."""
        version = int(self.value("PRAGMA user_version"))
        if version > len(MIGRATIONS):
            raise HabitusError(
                f"{self.path} has format {version}, from a newer habitus; this one reads up to {len(MIGRATIONS)}. "
                "Upgrade habitus."
            )
        return version

    def migrate(self) -> None:
        self.value("PRAGMA journal_mode = WAL")
        for number, script in list(enumerate(MIGRATIONS, 1))[self.version() :]:
            try:
                self._connection().executescript(
                    f"BEGIN IMMEDIATE;\n{script.read_text(encoding='utf-8')}\nPRAGMA user_version = {number}; COMMIT;"
                )
            except sqlcipher3.Error as error:
                self._connection().rollback()
                raise self._explained(error) from error

    def check(self) -> None:
        """Read every page."""
        if self.column("PRAGMA quick_check") != ["ok"]:
            raise self.damaged()

    def copy_to(self, other: Database) -> None:
        try:
            self._connection().backup(other._connection())
        except sqlcipher3.Error as error:
            raise other._explained(error) from error

    def make_one_file(self) -> None:
        """Do without a write-ahead log, as a backup must."""
        self.value("PRAGMA journal_mode = DELETE")

    def wipe_log(self) -> None:
        """Empty the write-ahead log, where old versions of pages linger. A long reader is not waited for."""
        self.value("PRAGMA busy_timeout = 2000")
        self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        self.value(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    def release_memory(self) -> None:
        self.value("PRAGMA shrink_memory")

    def close(self) -> None:
        with self._guard:
            for connection in self._connections.values():
                connection.close()
            self._connections.clear()
            self._local = threading.local()

    def _connection(self) -> Any:
        try:
            return self._local.connection
        except AttributeError:
            pass
        # Made here to be private. Opening and closing an existing one would drop this process's locks on it.
        with suppress(FileExistsError):
            os.close(os.open(private_folder(self.path.parent) / self.path.name, os.O_CREAT | os.O_EXCL, 0o600))
        try:
            connection = sqlcipher3.connect(self.path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            connection.executescript(
                f"""PRAGMA cipher_log_level = NONE; PRAGMA key = "x'{self._key}'"; PRAGMA foreign_keys = ON;
                PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA synchronous = NORMAL;
                PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 4000000;"""
            )
        except (sqlcipher3.Error, MemoryError) as error:
            raise self._explained(error) from error
        with self._guard:
            self._inode = self._inode or self.path.stat().st_ino
            for ended in [thread for thread in self._connections if not thread.is_alive()]:
                self._connections.pop(ended).close()
            self._connections[threading.current_thread()] = self._local.connection = connection
        return connection

    def _explained(self, error: Exception) -> Exception:
        text = str(error)
        # SQLCipher reports a page that fails its authentication as a lack of memory, or as a bare logic error.
        if isinstance(error, MemoryError) or text == "SQL logic error" or any(sign in text for sign in _DAMAGE):
            return self.damaged()
        if "full" in text or "I/O" in text:
            return HabitusError(f"{self.path} cannot be written ({text}). Free some disk space; nothing was lost.")
        if "locked" in text:
            return HabitusError(f"{self.path} stayed busy for {_BUSY_SECONDS} seconds. Try again.")
        if "readonly" in text or "unable to open" in text:
            return HabitusError(f"{self.path} cannot be opened ({text}). Check its permissions and the free space.")
        return type(error)(*error.args)

    def damaged(self) -> DamagedStoreError:
        return DamagedStoreError(
            f"{self.path} is damaged. `habitus restore` sets it aside and brings back the latest backup; "
            "`habitus restore --empty` starts again from the logs."
        )
