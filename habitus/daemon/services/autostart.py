"""An XDG autostart entry, for a desktop without systemd."""

from __future__ import annotations

import re
from pathlib import Path

from habitus.daemon.services.base import LoginService, daemon_command


class Autostart(LoginService):
    title = "XDG autostart entry"
    supervises = False

    @property
    def file(self) -> Path:
        return self.places.folder("XDG_CONFIG_HOME", ".config") / "autostart/habitus.desktop"

    def render(self) -> bytes:
        variables = [f"{name}={value}" for name, value in self.environment().items()]
        command = " ".join(map(_quoted, ["/usr/bin/env", *variables, *daemon_command(self.python)]))
        return (
            "[Desktop Entry]\nType=Application\nName=habitus\nComment=One memory for your AI tools\n"
            f"Exec={command}\nTerminal=false\nNoDisplay=true\n"
        ).encode()


def _quoted(word: str) -> str:
    """An argument is escaped once for the command line, and its backslashes again for the file."""
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("\\", "\\\\").replace("%", "%%") + '"'
