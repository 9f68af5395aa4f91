"""Cline: a rule file of our own, hook scripts and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.sources.parsing.editors import extension_folders
from habitus.targets.base import Target
from habitus.targets.edits import Edit, OwnFile, PackBlock
from habitus.targets.wiring import HookEvent, Wiring

_EVENTS: dict[str, HookEvent] = {"PostToolUse": "after-tool"}


class Cline(Target):
    name = "cline"
    title = "Cline"
    variables = ("CLINE_DIR", "CLINE_DATA_DIR", "XDG_CONFIG_HOME", "APPDATA")
    has_start_hook = True
    shell_variables = ("CLINE_ACTIVE",)
    project_rules = (
        ".clinerules",
        ".clinerules/*.md",
        ".cline/rules/*.md",
        ".cursorrules",
        ".windsurfrules",
        "AGENTS.md",
    )

    def folders(self, places: Places) -> list[Path]:
        data = places.folder("CLINE_DATA_DIR", places.folder("CLINE_DIR", ".cline") / "data")
        return [data, *extension_folders(places, "saoudrizwan.claude-dev")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        places = wiring.places
        installed, hooks = self.installed(places), places.documents / "Cline/Hooks"
        suffix, first_line = (".ps1", "") if places.platform == "win32" else ("", "#!/bin/sh\n")
        scripts = [
            OwnFile(hooks / f"{name}{suffix}", f"{first_line}{wiring.hook_command(event)}\n", executable=True)
            for name, event in _EVENTS.items()
        ]
        servers = [wiring.mcp(folder / "settings/cline_mcp_settings.json") for folder in installed]
        # Only the versions that have a data folder of their own load the rules beside it.
        current, older = _rule_folders(places)
        rules = current if self.folders(places)[0] in installed else older
        return [PackBlock(rules / "habitus.md"), *scripts, *servers]

    def notes(self, wiring: Wiring) -> list[str]:
        return ["Cline takes a hook's text only with a tool call, so a project's memories arrive after the first one."]

    def rule_files(self, places: Places) -> list[Path]:
        own = [path for folder in _rule_folders(places) for path in sorted(folder.glob("*.md"))]
        return [places.home / ".agents/AGENTS.md", *own]


def _rule_folders(places: Places) -> tuple[Path, Path]:
    return places.folder("CLINE_DIR", ".cline") / "rules", places.documents / "Cline/Rules"
