"""Codex CLI: a block in its one global rule file, two hooks and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock, TomlTable
from habitus.targets.wiring import Wiring


class Codex(Target):
    name = "codex"
    title = "Codex"
    variables = ("CODEX_HOME",)
    has_start_hook = True
    hook_needs = "Trust the hook when Codex next asks, or with /hooks; until then it gets no project's memories."
    project_rules = ("AGENTS.md", "AGENTS.override.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.folder("CODEX_HOME", ".codex")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        [folder] = self.folders(wiring.places)
        # Codex clears a server's environment, and the keyring is reached over the session bus.
        server = wiring.server() | {
            "env_vars": ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"],
            "startup_timeout_sec": 20,
        }
        return [
            PackBlock(self.rule_files(wiring.places)[0]),
            wiring.hook(folder / "hooks.json", "SessionStart", "start", on_windows="cmd"),
            wiring.hook(folder / "hooks.json", "PreCompact", "compact", on_windows="cmd"),
            TomlTable(folder / "config.toml", ("mcp_servers", "habitus"), server),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        [folder] = self.folders(places)
        override = folder / "AGENTS.override.md"
        return [override if override.is_file() and override.stat().st_size else folder / "AGENTS.md"]

    def memory_files(self, places: Places) -> list[tuple[Path, Path | None]]:
        return [(self.folders(places)[0] / "memories/MEMORY.md", None)]
