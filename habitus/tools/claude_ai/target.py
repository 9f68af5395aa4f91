"""Claude.ai: the person pastes the pack into a settings box. Claude Desktop also gets the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit
from habitus.targets.wiring import Wiring
from habitus.tools.claude_ai.desktop import DESKTOP_VARIABLES, desktop_folders


class ClaudeAi(Target):
    name = "claude-ai"
    title = "Claude.ai"
    vendor = "Anthropic"
    variables = DESKTOP_VARIABLES
    has_rule_file = False
    max_chars = 1500  # No limit is published, so it gets the smallest that is known.

    def folders(self, places: Places) -> list[Path]:
        return desktop_folders(places)

    def edits(self, wiring: Wiring) -> list[Edit]:
        desktop = self.folders(wiring.places)[0]
        return [wiring.mcp(desktop / "claude_desktop_config.json")] if desktop.is_dir() else []

    def notes(self, wiring: Wiring) -> list[str]:
        return ["Claude Desktop gets the MCP server. Paste `habitus pack --for claude-ai` into its settings."]
