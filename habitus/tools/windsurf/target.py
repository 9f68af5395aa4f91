"""Windsurf: a block in its global rules, the hook that makes it write transcripts, and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonItem, PackBlock
from habitus.targets.wiring import Wiring


class Windsurf(Target):
    name = "windsurf"
    title = "Windsurf"
    variables = ("XDG_CONFIG_HOME",)
    project_rules = (".windsurf/rules/*.md", ".devin/rules/*.md", ".windsurfrules", "AGENTS.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.home / ".codeium/windsurf", places.app("Windsurf")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder = self.folders(wiring.places)[0]
        hook = {"command": wiring.hook_command("reply"), "show_output": False}
        devin = wiring.places.folder("XDG_CONFIG_HOME", ".config") / "devin"
        return [
            PackBlock(folder / "memories/global_rules.md", file_chars=6000),
            JsonItem(folder / "hooks.json", ("hooks", "post_cascade_response_with_transcript"), hook),
            wiring.mcp(folder / "mcp_config.json"),
            *([wiring.mcp(devin / "mcp_config.json")] if devin.is_dir() else []),
        ]

    def notes(self, wiring: Wiring) -> list[str]:
        return [
            "With this hook Windsurf writes new conversations, unencrypted, to ~/.windsurf/transcripts for habitus."
        ]

    def rule_files(self, places: Places) -> list[Path]:
        return [self.folders(places)[0] / "memories/global_rules.md", *sorted(places.home.glob(".devin/rules/*.md"))]
