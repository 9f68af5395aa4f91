"""Trae, in both editions: a rule file of our own, the start hook, a hook that captures prompts, and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonDefault, PackBlock
from habitus.targets.wiring import Wiring

EDITIONS = {"Trae": ".trae", "Trae CN": ".trae-cn"}


class Trae(Target):
    name = "trae"
    title = "Trae"
    variables = ("XDG_CONFIG_HOME", "APPDATA")
    has_start_hook = True
    hook_needs = "Enable hooks in Trae's settings, and let its sandbox read and write the habitus folder."
    shell_variables = ("TRAE_AI_SHELL_ID",)
    project_rules = (".trae/rules/*.md",)

    def folders(self, places: Places) -> list[Path]:
        return [folder for app, name in EDITIONS.items() for folder in (places.home / name, places.app(app))]

    def edits(self, wiring: Wiring) -> list[Edit]:
        edits: list[Edit] = []
        installed = set(self.installed(wiring.places))
        for app, name in EDITIONS.items():
            folder, application = wiring.places.home / name, wiring.places.app(app)
            if installed & {folder, application}:
                edits += [
                    PackBlock(folder / "user_rules/habitus.md", header="---\nalwaysApply: true\n---\n"),
                    JsonDefault(folder / "hooks.json", ("version",), 1),
                    wiring.hook(folder / "hooks.json", "SessionStart", "start"),
                    wiring.hook(folder / "hooks.json", "UserPromptSubmit", "prompt"),
                    wiring.mcp(application / "User/mcp.json"),
                ]
        return edits

    def notes(self, wiring: Wiring) -> list[str]:
        notes = [
            "Trae encrypts its history, so a hook hands each prompt that you type to habitus, with secrets removed."
        ]
        if " " in (command := wiring.server()["command"]):
            notes.append(f"Trae cannot start an MCP server from {command}. Install habitus in a path with no space.")
        return notes

    def rule_files(self, places: Places) -> list[Path]:
        folders = [places.home / name for name in EDITIONS.values()]
        return [
            path for folder in folders for path in (folder / "user_rules.md", *sorted(folder.glob("user_rules/*.md")))
        ]
