"""Goose: a block in its global hints, and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock, YamlEntry
from habitus.targets.wiring import Wiring
from habitus.tools.goose.places import VARIABLES, goose_folder


class Goose(Target):
    name = "goose"
    title = "Goose"
    variables = VARIABLES
    shell_variables = ("GOOSE_TERMINAL",)
    project_rules = (".goosehints", "AGENTS.md")

    def folders(self, places: Places) -> list[Path]:
        return [goose_folder(places, "config"), goose_folder(places, "data")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder, server = goose_folder(wiring.places, "config"), wiring.server()
        about = {"enabled": True, "type": "stdio", "name": "habitus", "description": "Your memories", "timeout": 300}
        command = {"cmd": server["command"], "args": server["args"], "envs": server["env"]}
        return [
            PackBlock(folder / ".goosehints"),
            YamlEntry(folder / "config.yaml", ("extensions", "habitus"), about | command),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        return [goose_folder(places, "config") / name for name in (".goosehints", "AGENTS.md")]
