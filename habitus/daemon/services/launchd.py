"""A launchd agent."""

from __future__ import annotations

import os
import plistlib
import time
from collections.abc import Callable
from pathlib import Path

from habitus.daemon.services.base import LoginService, daemon_command, run_manager

_LABEL = "dev.habitus.daemon"
_GUARDED = ("Documents", "Desktop", "Downloads")
_WAIT_SECONDS, _PAUSE_SECONDS = 20, 0.25


class Launchd(LoginService):
    title = "launchd agent"

    @property
    def file(self) -> Path:
        return self.places.home / "Library/LaunchAgents" / f"{_LABEL}.plist"

    def render(self) -> bytes:
        return plistlib.dumps(
            {
                "Label": _LABEL,
                "ProgramArguments": daemon_command(self.python),
                "EnvironmentVariables": self.environment(),
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": 30,
                "Nice": 5,
            }
        )

    def notes(self) -> list[str]:
        guarded = [self.places.home / name for name in _GUARDED]
        cure = "Give its Python access under System Settings, Privacy & Security"
        if any(Path(path).is_relative_to(folder) for path in (self.python, self.paths.home) for folder in guarded):
            return [f"habitus lies in a folder that macOS keeps from login agents. {cure}, or install it elsewhere."]
        return [f"macOS keeps login agents out of {', '.join(_GUARDED)}. If you keep projects there: {cure}."]

    def start(self) -> None:
        # For some seconds after `bootout`, `bootstrap` fails.
        _wait_until(
            lambda: self._is_loaded() or run_manager("launchctl", "bootstrap", _domain(), str(self.file), check=False)
        )
        run_manager("launchctl", "kickstart", f"{_domain()}/{_LABEL}")

    def stop(self) -> None:
        run_manager("launchctl", "bootout", f"{_domain()}/{_LABEL}", check=False)
        _wait_until(lambda: not self._is_loaded())

    def _is_loaded(self) -> bool:
        return run_manager("launchctl", "print", f"{_domain()}/{_LABEL}", check=False)


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not condition() and time.monotonic() < deadline:
        time.sleep(_PAUSE_SECONDS)
