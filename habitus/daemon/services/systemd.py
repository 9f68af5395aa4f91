"""A systemd user unit."""

from __future__ import annotations

from pathlib import Path

from habitus.daemon.services.base import LoginService, daemon_command, run_manager

_UNIT = "habitus.service"


class Systemd(LoginService):
    title = "systemd user unit"

    @staticmethod
    def is_available() -> bool:
        return run_manager("systemctl", "--user", "show-environment", check=False)

    @property
    def file(self) -> Path:
        return self.places.folder("XDG_CONFIG_HOME", ".config") / "systemd/user" / _UNIT

    def render(self) -> bytes:
        python, *arguments = daemon_command(self.python)
        # systemd takes no quote or backslash in the program's own path, but does in an argument.
        program = [python] if not set(python) & set("\"'\\$") else ["/usr/bin/env", python.replace("$", "$$")]
        lines = [
            "[Unit]",
            "Description=habitus: one memory for your AI tools",
            "",
            "[Service]",
            "ExecStart=" + " ".join([*map(_quoted, program), *arguments]),
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in self.environment().items()),
            "Restart=on-failure",
            "RestartSec=30",
            "Nice=5",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return "".join(f"{line}\n" for line in lines).encode()

    def install(self) -> None:
        super().install()
        run_manager("systemctl", "--user", "daemon-reload")
        run_manager("systemctl", "--user", "enable", _UNIT)

    def uninstall(self) -> None:
        run_manager("systemctl", "--user", "disable", _UNIT, check=False)
        super().uninstall()
        run_manager("systemctl", "--user", "daemon-reload", check=False)

    def start(self) -> None:
        run_manager("systemctl", "--user", "start", _UNIT)

    def stop(self) -> None:
        run_manager("systemctl", "--user", "stop", _UNIT, check=False)


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
