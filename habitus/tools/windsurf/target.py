"""Windsurf, now called Devin Desktop: a block in its global rules, and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonItem, PackBlock
from habitus.targets.wiring import Wiring


class Windsurf(Target):
    name = "windsurf"
    title = "Windsurf"
    variables = ("XDG_CONFIG_HOME", "APPDATA")
    shell_variables = ("WINDSURF_CASCADE_TERMINAL",)
    project_rules = (".windsurf/rules/*.md", ".devin/rules/*.md", ".windsurfrules", "AGENTS.md")

    def folders(self, places: Places) -> list[Path]:
        return [_devin(places), _cascade(places), places.app("Windsurf")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        devin, cascade = _devin(wiring.places), _cascade(wiring.places)
        edits: list[Edit] = [PackBlock(devin / "AGENTS.md"), wiring.mcp(devin / "mcp_config.json")]
        if not cascade.is_dir():
            return edits
        hook = {"command": wiring.hook_command("reply"), "show_output": False}
        return [
            *edits,
            PackBlock(cascade / "memories/global_rules.md", file_chars=6000),
            JsonItem(cascade / "hooks.json", ("hooks", "post_cascade_response_with_transcript"), hook),
            wiring.mcp(cascade / "mcp_config.json"),
        ]

    def notes(self, wiring: Wiring) -> list[str]:
        note = "Versions that still have Cascade will write new conversations, unencrypted, to ~/.windsurf/transcripts."
        return [note] if _cascade(wiring.places).is_dir() else []

    def rule_files(self, places: Places) -> list[Path]:
        own = [_devin(places) / "AGENTS.md", _cascade(places) / "memories/global_rules.md"]
        return [*own, *sorted(places.home.glob(".devin/rules/*.md"))]


def _devin(places: Places) -> Path:
    return places.app("devin") if places.platform == "win32" else places.config / "devin"


def _cascade(places: Places) -> Path:
    """The folder of the agent that Windsurf had before version 3.9.19."""
    return places.home / ".codeium/windsurf"
