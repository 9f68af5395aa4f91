"""Leaving the machine as habitus found it. It needs neither the store nor a valid config, since either may be why."""

from __future__ import annotations

import shutil
from contextlib import suppress
from pathlib import Path

from habitus.config import Settings
from habitus.context import Context
from habitus.core.pack_folder import pack_folder
from habitus.daemon.control import Control
from habitus.errors import HabitusError
from habitus.handoff.service.placed import remove_files, written_files
from habitus.places import Places
from habitus.store.backups import backups
from habitus.store.keys.key import delete_key, load_key
from habitus.store.keys.pairing import drop_pairing
from habitus.system.paths import Paths
from habitus.targets.connect.connections import Connections
from habitus.worker.client import Worker


def describe_removal(paths: Paths, *, data: bool) -> list[str]:
    """What `remove` would do, a line or a diff for each thing."""
    projects = _known_projects(paths)
    service = Control(paths).installed()
    lines = [f"Take out the {service.title} {service.file}"] if service else []
    lines += [
        f"Disconnect {plan.title}\n{plan.diff}".rstrip() for plan in _connections(paths, projects).plan_disconnect_all()
    ]
    if data:
        lines += [f"Delete {path}" for path in (*written_files(paths, projects), *_own_files(paths))]
    return lines


def remove(paths: Paths, *, data: bool) -> list[str]:
    """Returns a line for each file that could not be deleted. Raises if a tool could not be disconnected."""
    Control(paths).uninstall()
    projects = _known_projects(paths)
    if problems := _connections(paths, projects).disconnect_all():
        raise HabitusError(f"{' '.join(problems)} Then run `habitus uninstall` again.")
    if not data:
        return []
    if paths.store.exists():
        with suppress(HabitusError):
            Worker(paths, Settings(), load_key(paths)).stop()
    problems = remove_files(written_files(paths, projects))
    # Each user of an application has a store, and so a key, of their own.
    for home in (paths.home, *_user_homes(paths)):
        delete_key(Paths(home))
    drop_pairing(paths)
    for path in _own_files(paths):
        try:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
        except OSError as error:
            problems.append(f"{path} could not be deleted: {error.strerror}.")
    for folder in _shared_folders(paths):
        with suppress(OSError):
            folder.rmdir()
    return problems


def _connections(paths: Paths, projects: tuple[Path, ...]) -> Connections:
    return Connections(paths, Settings(), Places.current(projects))


def _known_projects(paths: Paths) -> tuple[Path, ...]:
    if paths.store.exists():
        with suppress(HabitusError, OSError), Context(paths, Settings()) as context:
            return context.places().projects
    return ()


def _shared_folders(paths: Paths) -> tuple[Path, ...]:
    """HABITUS_HOME may name a folder that holds other things, so these go only once they are empty."""
    return paths.backups, paths.logs, paths.home / "users", paths.config.parent, paths.home


def _user_homes(paths: Paths) -> list[Path]:
    return [store.parent for store in paths.home.glob("users/*/store.db")]


def _own_files(paths: Paths) -> list[Path]:
    ours = [path for path in vars(paths).values() if path not in _shared_folders(paths)]
    ours += [pack_folder(paths), *backups(paths), *paths.logs.glob("daemon.log*"), *paths.logs.glob("worker.log*")]
    ours += [*paths.home.glob("store.db-*"), *paths.home.glob("set-aside-*"), *_user_homes(paths)]
    return [path for path in ours if path.exists() and path.parent not in ours]
