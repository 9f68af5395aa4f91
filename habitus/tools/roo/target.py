"""Roo Code: a rule file of our own and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.sources.parsing.editors import extension_folders
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.wiring import Wiring


class Roo(Target):
    name = "roo"
    title = "Roo Code"
    variables = ("XDG_CONFIG_HOME", "APPDATA")
    shell_variables = ("ROO_ACTIVE",)
    project_rules = (".roo/rules/*", ".roorules", "AGENTS.md")

    def folders(self, places: Places) -> list[Path]:
        return [*extension_folders(places, "rooveterinaryinc.roo-cline"), places.home / ".roo"]

    def edits(self, wiring: Wiring) -> list[Edit]:
        *storage, own = self.folders(wiring.places)
        present = [folder for folder in storage if folder.is_dir()] or storage[:1]
        return [
            PackBlock(own / "rules/habitus.md"),
            *(wiring.mcp(folder / "settings/mcp_settings.json") for folder in present),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        return sorted(places.home.glob(".roo/rules/*"))
