"""Installing, starting and stopping the daemon, through the login service where there is one."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from habitus.context import Context
from habitus.core.health import daemon_state
from habitus.daemon.services.autostart import Autostart
from habitus.daemon.services.base import LoginService, daemon_command
from habitus.daemon.services.launchd import Launchd
from habitus.daemon.services.systemd import Systemd
from habitus.daemon.services.windows import LogonTask
from habitus.errors import HabitusError
from habitus.places import Places
from habitus.system.paths import Paths
from habitus.system.processes import NO_WINDOW, needs_password_to_download

_WAIT_SECONDS = 20


class Control:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        kinds: dict[str, list[type[LoginService]]] = {"darwin": [Launchd], "win32": [LogonTask]}
        self._services = [kind(paths, Places.current()) for kind in kinds.get(sys.platform, [Systemd, Autostart])]

    def installed(self) -> LoginService | None:
        return next((service for service in self._services if service.is_installed()), None)

    def install(self) -> LoginService:
        """Install the login service and start the daemon."""
        if needs_password_to_download(os.environ):
            # The service is not told that password, so the model is fetched now.
            with Context(self._paths) as context:
                context.worker.call("load")
        service = next(s for s in self._services if not isinstance(s, Systemd) or s.is_available())
        self.uninstall()
        try:
            service.install()
        except HabitusError:
            service.uninstall()
            raise
        self.start()
        return service

    def uninstall(self) -> bool:
        """Stop the daemon and remove the service. False if it was not installed."""
        self.stop()
        installed = [service for service in self._services if service.is_installed()]
        for service in installed:
            service.uninstall()
        return bool(installed)

    def start(self) -> bool:
        """Start the daemon. False if it was running already."""
        if daemon_state(self._paths).running:
            return False
        if (service := self.installed()) and service.supervises:
            service.start()
        else:
            subprocess.Popen(
                daemon_command(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=NO_WINDOW,
            )
        if not _comes_true(lambda: daemon_state(self._paths).pid is not None):
            raise HabitusError("The daemon did not start. `habitus daemon run` shows why.")
        return True

    def stop(self) -> bool:
        """Stop the daemon. False if it was not running."""
        was_running = daemon_state(self._paths).running
        if service := self.installed():
            service.stop()
        for end in (psutil.Process.terminate, psutil.Process.kill):
            # The id counts only while its process holds the lock, so a reused one is never signalled.
            if pid := daemon_state(self._paths).pid:
                with suppress(psutil.NoSuchProcess):
                    end(psutil.Process(pid))
            if _comes_true(lambda: not daemon_state(self._paths).running):
                return was_running
        raise HabitusError(f"The daemon does not stop. End process {daemon_state(self._paths).pid} yourself.")


def _comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True
