"""Antigravity: a block in its global rule file, one hook and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonItem, PackBlock
from habitus.targets.wiring import HOOK_TIMEOUT_SECONDS, Wiring


class Antigravity(Target):
    name = "antigravity"
    title = "Antigravity"
    vendor = "Google"
    has_start_hook = True
    program = ("agy", "-i")
    shell_variables = ("ANTIGRAVITY_AGENT",)
    project_rules = ("GEMINI.md", "AGENTS.md", ".agents/rules/*.md", ".agent/rules/*.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.home / ".gemini" / name for name in ("antigravity", "antigravity-ide", "antigravity-cli")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder = wiring.places.home / ".gemini"
        hook = {"type": "command", "command": wiring.hook_command("prompt", "either"), "timeout": HOOK_TIMEOUT_SECONDS}
        return [
            PackBlock(folder / "GEMINI.md", file_chars=12_000),
            JsonItem(folder / "config/hooks.json", ("habitus", "PreInvocation"), hook),
            wiring.mcp(folder / "config/mcp_config.json"),
        ]

    def notes(self, wiring: Wiring) -> list[str]:
        return ["Gemini CLI loads the same rule file."]

    def rule_files(self, places: Places) -> list[Path]:
        return [places.home / ".gemini/GEMINI.md"]
