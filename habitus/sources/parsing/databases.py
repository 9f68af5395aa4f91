"""Reading another program's live SQLite database without getting in its way."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from habitus.sources.base import Source, UnreadableLogError
from habitus.sources.parsing.limits import MAX_DOCUMENT_BYTES
from habitus.sources.parsing.values import Json, embedded

Query = Callable[..., list[Any]]
"""Runs one statement to its end, so that no lock outlives the call."""

_BUSY_SECONDS = 2


def is_database(head: bytes) -> bool:
    return head.startswith(b"SQLite format 3\0")


@contextmanager
def open_database(path: Path) -> Iterator[Query]:
    import sqlite3

    # A read-only folder has no writer, and no room for the files that WAL mode would make.
    frozen = not os.access(path.parent, os.W_OK) and not _wal(path).exists()
    address = f"{path.resolve().as_uri()}?mode=ro{'&immutable=1' if frozen else ''}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_DOCUMENT_BYTES)
            yield lambda statement, *values: connection.execute(statement, values).fetchall()
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise UnreadableLogError(f"the database cannot be read ({error})") from error


def tables(query: Query) -> set[str]:
    return {name for (name,) in query("SELECT name FROM sqlite_master WHERE type = 'table'")}


def columns(query: Query, table: str) -> set[str]:
    """Empty if there is no such table."""
    return {name for (name,) in query("SELECT name FROM pragma_table_info(?)", table)}


def records(query: Query, table: str, wanted: str, condition: str = "1", *values: object) -> list[Json]:
    """The rows that fit `condition`, with those of the `wanted` columns that this version of the table has."""
    present = columns(query, table)
    names = [name for name in wanted.split() if name in present]
    rows = query(f"SELECT {', '.join(names)} FROM {table} WHERE {condition}", *values) if names else []
    return [dict(zip(names, row, strict=True)) for row in rows]


def stored(query: Query, key: str, table: str = "ItemTable") -> Any:
    """The JSON under one key of an editor's state. Only named keys are read: the table also holds sign-in secrets."""
    rows = query(f"SELECT value FROM {table} WHERE key = ?", key)
    return embedded(rows[0][0]) if rows else None


def has_key(path: Path, *keys: str) -> bool:
    with open_database(path) as query:
        return "ItemTable" in tables(query) and any(query("SELECT 1 FROM ItemTable WHERE key = ?", key) for key in keys)


def _wal(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


class DatabaseSource(Source):
    """Some of its logs are databases, which can change in their write-ahead log alone."""

    def stamp(self, path: Path) -> str:
        stamp = super().stamp(path)
        with suppress(OSError):
            if _wal(path).stat().st_size:
                return f"{stamp}+{super().stamp(_wal(path))}"
        return stamp
