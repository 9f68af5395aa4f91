"""What the login services have in common."""

from __future__ import annotations

import os
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from habitus.errors import HabitusError
from habitus.places import Places
from habitus.system.files import write_atomic
from habitus.system.paths import Paths
from habitus.system.processes import download_variables

_CARRIED = (
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "PYTHON_KEYRING_BACKEND"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
)


def daemon_command(python: str = sys.executable) -> list[str]:
    """The command that runs the daemon. The interpreter's link is not resolved, so an upgrade keeps its path."""
    return [os.path.abspath(python), "-P", "-m", "habitus", "daemon", "run"]


class LoginService(ABC):
    title: ClassVar[str]
    supervises: ClassVar[bool] = True
    """It can start and stop the daemon itself."""

    def __init__(self, paths: Paths, places: Places, python: str = sys.executable) -> None:
        self.paths = paths
        self.places = places
        self.python = python

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def render(self) -> bytes: ...

    def environment(self) -> dict[str, str]:
        """The variables to write into the service, which sees no shell profile."""
        from habitus.sources.base import Source
        from habitus.sources.registry import all_sources
        from habitus.targets.base import Target
        from habitus.targets.registry import targets

        tools: list[Source | Target] = [*all_sources().values(), *targets().values()]
        wanted = {*_CARRIED, *download_variables(self.places.env), *(name for tool in tools for name in tool.variables)}
        env = {
            name: str(self.paths.home) if name == "HABITUS_HOME" else value
            for name, value in sorted(self.places.env.items())
            if value and (name in wanted or name.startswith("HABITUS_"))
        }
        if name := next((name for name, value in env.items() if not value.isprintable()), None):
            raise HabitusError(f"{name} holds a line break or control character, which a service cannot be given.")
        return env

    def notes(self) -> list[str]:
        """What the person should know when it is installed."""
        return []

    def is_installed(self) -> bool:
        return self.file.exists()

    def install(self) -> None:
        write_atomic(self.file, self.render())

    def uninstall(self) -> None:
        self.file.unlink(missing_ok=True)

    def start(self) -> None:  # noqa: B027 - only a service that supervises has anything to do
        pass

    def stop(self) -> None:  # noqa: B027
        pass


def run_manager(*command: str, check: bool = True) -> bool:
    """Run the system's service manager."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        failure = done.stderr.decode(errors="replace").strip() or f"status {done.returncode}" if done.returncode else ""
    except (OSError, subprocess.TimeoutExpired) as error:
        failure = str(error)
    if failure and check:
        raise HabitusError(f"`{' '.join(command)}` failed: {failure}. `habitus daemon run` works without a service.")
    return not failure
