"""File events for every source's roots, those that do not exist yet too."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

import watchfiles

from habitus.system.wsl import is_on_windows_drive, is_wsl

log = logging.getLogger(__name__)

_QUIET_MILLISECONDS = 100
_LONGEST_WAIT_MILLISECONDS = 800
_UNDECODABLE = "Unable to decode path"
"""How watchfiles gives up at a file name that is not UTF-8."""


class Watcher:
    """Reports changes under roots. A folder is watched in depth; for any other root, the nearest folder above it."""

    def __init__(self, on_change: Callable[[str, Path], None]) -> None:
        self.problem: str | None = None
        self._on_change = on_change
        self._roots: dict[str, list[tuple[str, Path]]] = {}
        self._watched: tuple[set[tuple[str, int]], ...] = ()
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def watch(self, roots: Mapping[str, list[Path]]) -> bool:
        """Follow `roots`, given by owner. True if the watches changed, in which case an event may have been missed."""
        real: dict[str, list[tuple[str, Path]]] = {}
        for owner, paths in roots.items():
            for root in paths:
                real.setdefault(os.path.realpath(root), []).append((owner, root))
        self._roots = real
        # WSL gives no events for a Windows drive, so those roots are left to the daemon's poll.
        real = {root: owners for root, owners in real.items() if not (is_wsl() and is_on_windows_drive(root))}
        deep = {root for root in real if os.path.isdir(root)}
        shallow = {_nearest_folder(root) for root in real.keys() - deep}
        # A folder that was deleted and made again needs a new watch, which its inode shows.
        wanted = tuple({(folder, _inode(folder)) for folder in group} for group in (deep, shallow))
        if wanted == self._watched:
            return False
        self.stop()
        self._watched, self._stop, self.problem = wanted, threading.Event(), None
        for folders, recursive in ((deep, True), (shallow, False)):
            if folders:
                arguments = (sorted(folders), recursive, self._stop)
                self._threads.append(threading.Thread(target=self._run, args=arguments, daemon=True))
                self._threads[-1].start()
        return True

    def stop(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(2)
        self._threads, self._watched = [], ()

    def _run(self, folders: list[str], recursive: bool, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._follow(folders, recursive, stop)
            except Exception as error:  # The inotify limit, mostly; its type varies with the platform.
                if _UNDECODABLE in str(error):
                    # The events that came with it are left to the next poll.
                    continue
                log.exception("file events are not available")
                self.problem = (
                    f"File events are not available ({type(error).__name__}), so logs are only polled. "
                    "On Linux, raise fs.inotify.max_user_watches."
                )
            return

    def _follow(self, folders: list[str], recursive: bool, stop: threading.Event) -> None:
        for changes in watchfiles.watch(
            *folders,
            watch_filter=None,
            recursive=recursive,
            stop_event=stop,
            step=_QUIET_MILLISECONDS,
            debounce=_LONGEST_WAIT_MILLISECONDS,
            ignore_permission_denied=True,
            raise_interrupt=False,
            force_polling=False,
        ):
            for path in {path for _, path in changes}:
                self._report(path)

    def _report(self, changed: str) -> None:
        for real, owners in self._roots.items():
            # A database's writes go to `name-wal`.
            inside = changed == real or changed.startswith((real + os.sep, real + "-wal"))
            if inside or (real.startswith(changed + os.sep)):
                for owner, root in owners:
                    self._on_change(owner, Path(f"{root}{changed[len(real) :]}") if inside else root)


def _nearest_folder(path: str) -> str:
    return next((str(parent) for parent in Path(path).parents if os.path.isdir(parent)), os.path.abspath(os.sep))


def _inode(folder: str) -> int:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return 0
