"""Leaving the machine as habitus found it."""

from __future__ import annotations

import shutil
from contextlib import suppress

from habitus.config import Settings
from habitus.daemon.control import Control
from habitus.errors import HabitusError
from habitus.places import Places
from habitus.store.backups import backups
from habitus.store.keys.key import delete_key, load_key
from habitus.store.keys.pairing import drop_pairing
from habitus.system.paths import Paths
from habitus.targets.connect.connections import Connections
from habitus.worker.client import Worker


def remove(paths: Paths, *, data: bool) -> None:
    """It needs neither the store nor a valid config, since a person may be leaving because of either."""
    Control(paths).uninstall()
    if problems := Connections(paths, Settings(), Places.current()).disconnect_all():
        raise HabitusError(f"{' '.join(problems)} Then run `habitus uninstall` again.")
    if not data:
        return
    if paths.store.exists():
        with suppress(HabitusError):
            Worker(paths, Settings(), load_key(paths)).stop()
    delete_key(paths)
    drop_pairing(paths)
    # HABITUS_HOME may name a folder that holds other things, so only what is ours goes.
    shared = (paths.backups, paths.logs, paths.config.parent, paths.home)
    ours = [path for path in vars(paths).values() if path not in shared]
    ours += [*backups(paths), *paths.logs.glob("daemon.log*"), *paths.logs.glob("worker.log*")]
    for path in [*ours, *paths.home.glob("store.db-*"), *paths.home.glob("set-aside-*")]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for folder in shared:
        with suppress(OSError):
            folder.rmdir()
