"""The worker process. Its parent writes the store's folder, key and settings to its stdin."""

from __future__ import annotations

import gc
import json
import logging
import os
import sys
from contextlib import suppress
from pathlib import Path

from habitus.config import settings_of
from habitus.store.db.locks import try_lock
from habitus.store.store import Store
from habitus.system.logfile import log_to
from habitus.system.paths import Paths
from habitus.worker.protocol import LOCK
from habitus.worker.server import Server


def main() -> None:
    start = json.load(sys.stdin.buffer)
    paths = Paths(Path(start["home"]))
    os.umask(0o077)
    # Starting makes many objects and little garbage.
    gc.set_threshold(50_000)
    # The model's threads need the interpreter between two runs, and would wait 5 ms for it each time.
    sys.setswitchinterval(0.0005)
    _lower_priority()
    lock = try_lock(paths, LOCK, wait=0.3)
    if lock is None:
        return
    log_to(paths.logs / "worker.log")
    try:
        Server(Store(paths, start["key"]), settings_of(start["settings"])).run()
    except Exception:
        logging.getLogger("habitus.worker").exception("the worker could not run")
        raise
    # Tearing the libraries down takes a while, during which the next worker would wait for the lock.
    os._exit(0)


def _lower_priority() -> None:
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, 0, 10)


if __name__ == "__main__":
    main()
