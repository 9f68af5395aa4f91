"""Kiro, both the editor and the CLI: a steering file of our own, and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.wiring import Wiring


class Kiro(Target):
    name = "kiro"
    title = "Kiro"
    variables = ("XDG_CONFIG_HOME", "APPDATA")
    program = ("kiro-cli", "chat")
    project_rules = (".kiro/steering/*.md", "AGENTS.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.home / ".kiro", places.app("Kiro")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder = self.folders(wiring.places)[0]
        return [
            PackBlock(folder / "steering/habitus.md", header="---\ninclusion: always\n---\n"),
            wiring.mcp(folder / "settings/mcp.json"),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        return sorted(places.home.glob(".kiro/steering/*.md"))
