"""Cline and its fork Roo Code: a rule file of our own and the MCP server, and for Cline hook scripts."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, OwnFile, PackBlock
from habitus.targets.wiring import HookEvent, Wiring
from habitus.tools.copilot.target import EDITORS

_EVENTS: dict[str, HookEvent] = {"TaskStart": "start", "UserPromptSubmit": "prompt", "PreCompact": "compact"}


def _storage(places: Places, extension: str) -> list[Path]:
    return [places.app(editor) / "User/globalStorage" / extension for editor in (*EDITORS, "Cursor", "Windsurf")]


class Cline(Target):
    name = "cline"
    title = "Cline"
    variables = ("CLINE_DIR", "CLINE_DATA_DIR", "XDG_CONFIG_HOME", "APPDATA")
    has_start_hook = True
    project_rules = (".clinerules", ".clinerules/*.md", ".cursorrules", ".windsurfrules", "AGENTS.md")

    def folders(self, places: Places) -> list[Path]:
        data = places.folder("CLINE_DATA_DIR", places.folder("CLINE_DIR", ".cline") / "data")
        return [data, *_storage(places, "saoudrizwan.claude-dev")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        documents = wiring.places.home / "Documents/Cline"
        suffix, first_line = (".ps1", "") if wiring.places.platform == "win32" else ("", "#!/bin/sh\n")
        scripts = [
            OwnFile(
                documents / "Hooks" / f"{name}{suffix}", f"{first_line}{wiring.hook_command(event)}\n", executable=True
            )
            for name, event in _EVENTS.items()
        ]
        servers = [wiring.mcp(folder / "settings/cline_mcp_settings.json") for folder in self.installed(wiring.places)]
        return [PackBlock(documents / "Rules/habitus.md"), *scripts, *servers]

    def rule_files(self, places: Places) -> list[Path]:
        return [places.home / ".agents/AGENTS.md", *sorted(places.home.glob("Documents/Cline/Rules/*.md"))]


class Roo(Target):
    name = "roo"
    title = "Roo Code"
    variables = ("XDG_CONFIG_HOME", "APPDATA")
    project_rules = (".roo/rules/*", ".roorules", "AGENTS.md")

    def folders(self, places: Places) -> list[Path]:
        return [*_storage(places, "rooveterinaryinc.roo-cline"), places.home / ".roo"]

    def edits(self, wiring: Wiring) -> list[Edit]:
        *storage, own = self.folders(wiring.places)
        present = [folder for folder in storage if folder.is_dir()] or storage[:1]
        return [
            PackBlock(own / "rules/habitus.md"),
            *(wiring.mcp(folder / "settings/mcp_settings.json") for folder in present),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        return sorted(places.home.glob(".roo/rules/*"))
