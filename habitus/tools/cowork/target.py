"""Claude Cowork: it loads Claude Code's rule file and Claude Desktop's MCP servers, so it shares our edits to those."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.wiring import Wiring
from habitus.tools.claude_ai.desktop import DESKTOP_VARIABLES, desktop_folders
from habitus.tools.claude_ai.target import ClaudeAi


class Cowork(Target):
    name = "cowork"
    title = "Claude Cowork"
    vendor = "Anthropic"
    variables = DESKTOP_VARIABLES

    def folders(self, places: Places) -> list[Path]:
        return [folder / "local-agent-mode-sessions" for folder in desktop_folders(places)]

    def edits(self, wiring: Wiring) -> list[Edit]:
        server = ClaudeAi().edits(replace(wiring, tool=ClaudeAi.name))
        return [PackBlock(wiring.places.home / ".claude/rules/habitus.md"), *server]

    def notes(self, wiring: Wiring) -> list[str]:
        return ["Claude Code loads the same rule file."]

    def rule_files(self, places: Places) -> list[Path]:
        return [places.home / ".claude/CLAUDE.md", *sorted(places.home.glob(".claude/rules/**/*.md"))]
