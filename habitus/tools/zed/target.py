"""Zed: a block in its global rule file, and the MCP server. It has no hooks."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.wiring import Wiring


class Zed(Target):
    name = "zed"
    title = "Zed"
    variables = ("XDG_CONFIG_HOME", "APPDATA")
    project_rules = (".rules",)

    def folders(self, places: Places) -> list[Path]:
        if places.platform == "darwin":
            return [places.home / ".config/zed"]
        return [places.app("Zed" if places.platform == "win32" else "zed")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        [folder] = self.folders(wiring.places)
        return [PackBlock(folder / "AGENTS.md"), wiring.mcp(folder / "settings.json", "context_servers")]

    def rule_files(self, places: Places) -> list[Path]:
        return [self.folders(places)[0] / "AGENTS.md"]
