"""Locks between the processes that share a store. The system frees one when its holder dies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from habitus.system.files import private_folder
from habitus.system.paths import Paths

if TYPE_CHECKING:
    from filelock import BaseFileLock


def locked(paths: Paths, name: str) -> BaseFileLock:
    from filelock import FileLock

    return FileLock(private_folder(paths.state) / f"{name}.lock", mode=0o600, thread_local=False)


def try_lock(paths: Paths, name: str, wait: float = 0) -> BaseFileLock | None:
    """The lock, acquired, or None if another process holds it."""
    lock = locked(paths, name)
    try:
        lock.acquire(timeout=wait)
    except TimeoutError:
        return None
    return lock


def is_held(paths: Paths, name: str) -> bool:
    lock = try_lock(paths, name)
    if lock:
        lock.release()
    return lock is None
