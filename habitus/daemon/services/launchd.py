"""A launchd agent."""

from __future__ import annotations

import os
import plistlib
from pathlib import Path

from habitus.daemon.services.base import LoginService, daemon_command, run_manager

_LABEL = "dev.habitus.daemon"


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

    def start(self) -> None:
        # Loading an agent that is already loaded fails, harmlessly.
        run_manager("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.file), check=False)
        run_manager("launchctl", "kickstart", f"gui/{os.getuid()}/{_LABEL}")

    def stop(self) -> None:
        run_manager("launchctl", "bootout", f"gui/{os.getuid()}/{_LABEL}", check=False)
