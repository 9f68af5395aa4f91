"""Continue: a rule file and an MCP file of our own."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.wiring import Wiring


class Continue(Target):
    name = "continue"
    title = "Continue"
    variables = ("CONTINUE_GLOBAL_DIR",)
    project_rules = (".continue/rules/*.md", "AGENTS.md", "AGENT.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.folder("CONTINUE_GLOBAL_DIR", ".continue")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        [folder] = self.folders(wiring.places)
        return [
            PackBlock(folder / "rules/habitus.md", header="---\nalwaysApply: true\n---\n"),
            wiring.mcp(folder / "mcpServers/habitus.json"),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        return sorted(self.folders(places)[0].glob("rules/*.md"))
