"""The commands by which a tool starts our hook and our MCP server."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from habitus.places import Places
from habitus.system.paths import Paths
from habitus.system.processes import download_variables
from habitus.targets.before_tool import protocol_of
from habitus.targets.edits import JsonEntry, JsonItem
from habitus.targets.edits.base import HOOK_MODULE
from habitus.targets.hook import HookEvent as HookEvent

Shell = Literal["sh", "cmd", "powershell", "either"]
"""`either` is for a tool that uses cmd.exe or PowerShell, whichever the person has open."""

HOOK_TIMEOUT_SECONDS = 10
SERVER_VARIABLES = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "HF_HOME", "PYTHON_KEYRING_BACKEND")
"""Some tools start a server with a bare environment, and these decide where it finds the store and the model."""


def interpreter() -> str:
    """Our Python, under one name however habitus was started, since a changed command loses a tool's trust."""
    python = Path(sys.executable)
    plain = python.with_name("python" + (".exe" if python.suffix == ".exe" else ""))
    return str(plain if plain.exists() and (os.name == "nt" or plain.samefile(python)) else python)


@dataclass(frozen=True)
class Wiring:
    """What a target needs to describe its edits."""

    tool: str
    paths: Paths
    places: Places

    @property
    def pack_file(self) -> Path:
        """The person's part of the pack, kept fresh, for a tool that can be pointed at a file."""
        return self.paths.tool_packs(self.tool) / "user.md"

    def hook_arguments(self, event: HookEvent) -> list[str]:
        return [*self._python(), HOOK_MODULE, self.tool, event, str(self.paths.home)]

    def hook_command(self, event: HookEvent, on_windows: Shell = "powershell") -> str:
        return command_line(self.hook_arguments(event), on_windows if self.places.platform == "win32" else "sh")

    def hook(
        self,
        settings: Path,
        name: str,
        event: HookEvent,
        *,
        timeout: int = HOOK_TIMEOUT_SECONDS,
        on_windows: Shell = "powershell",
        names_shell: bool = False,
        **group: str,
    ) -> JsonItem:
        """A hook in the shape that Claude Code began and others copied. `timeout` is in the tool's own unit.

        With `names_shell`, the hook tells the tool on Windows which shell its command is quoted for.
        """
        command = {"type": "command", "command": self.hook_command(event, on_windows), "timeout": timeout}
        if names_shell and self.places.platform == "win32":
            command["shell"] = on_windows
        return JsonItem(settings, ("hooks", name), {**group, "hooks": [command]})

    def guard_arguments(self) -> list[str]:
        return [*self._python(), f"{HOOK_MODULE}.guard", self.tool, str(self.paths.home)]

    def guard_command(self, on_windows: Shell = "powershell", arguments: list[str] | None = None) -> str:
        """It succeeds in silence even when habitus is gone: some tools deny a call whose hook fails."""
        shell = on_windows if self.places.platform == "win32" else "sh"
        line, silence = command_line(arguments or self.guard_arguments(), shell), protocol_of(self.tool).silence
        if shell == "sh":
            return f"{line} 2>/dev/null || {f'echo {shlex.quote(silence)}' if silence else 'true'}"
        if shell == "powershell":
            instead = f"'{silence}'" if silence else ""
            return f"try {{ {line} 2>$null; if ($LASTEXITCODE) {{ {instead} }} }} catch {{ {instead} }}; exit 0"
        return line

    def guard(self, settings: Path, name: str, matcher: str, **options: Any) -> JsonItem:
        """The guard's hook for the calls that fit `matcher`. The options are those of `hook`."""
        return self._silent(settings, name, self.guard_arguments(), matcher=matcher, **options)

    def guard_prompt(self, settings: Path, name: str, **options: Any) -> JsonItem:
        """The hook by which the guard learns what the person has just asked for."""
        return self._silent(settings, name, self.hook_arguments("prompt"), **options)

    def _silent(self, settings: Path, name: str, arguments: list[str], **options: Any) -> JsonItem:
        item = self.hook(settings, name, "prompt", **options)
        item.value["hooks"][0]["command"] = self.guard_command(options.get("on_windows", "powershell"), arguments)
        return item

    def server(self) -> dict[str, Any]:
        """`command`, `args` and `env` of our MCP server."""
        command, *options = self._python()
        env = {name: self.places.env[name] for name in SERVER_VARIABLES if self.places.env.get(name)}
        env |= download_variables(self.places.env) | {"HABITUS_TOOL": self.tool}
        if self.paths.config.parent == self.paths.home:
            env["HABITUS_HOME"] = str(self.paths.home)
        return {"command": command, "args": [*options, "habitus", "mcp"], "env": env}

    def mcp(self, settings: Path, key: str = "mcpServers", **extra: object) -> JsonEntry:
        return JsonEntry(settings, (key, "habitus"), {**extra, **self.server()})

    @staticmethod
    def _python() -> list[str]:
        # -E and -P keep out a project's PYTHONPATH and its modules. Without habitus, -m exits 1; a script's path
        # would exit 2, which blocks the prompt.
        return [interpreter(), "-E", "-P", "-m"]


def command_line(arguments: list[str], shell: Shell) -> str:
    """`arguments` quoted for that shell."""
    if shell == "either":
        # The two agree on a bare program and on double quotes, until a path holds one of their special characters.
        plain = " " not in arguments[0] and not re.search(r"[^\w .:\\/~-]", "".join(arguments))
        shell = "cmd" if plain else "powershell"
    if shell == "cmd":
        return subprocess.list2cmdline(arguments)
    if shell == "powershell":
        return "& " + " ".join("'" + argument.replace("'", "''") + "'" for argument in arguments)
    return shlex.join(arguments)
