"""Aider: our file in the `read` list of its global settings. It has no hooks and no MCP."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, YamlItem
from habitus.targets.wiring import Wiring


class Aider(Target):
    name = "aider"
    title = "Aider"
    project_rules = ("CONVENTIONS.md",)

    def folders(self, places: Places) -> list[Path]:
        return [places.home / ".aider", places.home / ".aider.conf.yml"]

    def edits(self, wiring: Wiring) -> list[Edit]:
        return [YamlItem(wiring.places.home / ".aider.conf.yml", "read", str(wiring.pack_file))]

    def notes(self, wiring: Wiring) -> list[str]:
        return [f"A project's own `read:` replaces this list. In such a project, add {wiring.pack_file} to it."]
