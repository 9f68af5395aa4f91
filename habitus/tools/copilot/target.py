"""Copilot CLI and VS Code Copilot Chat. Both load one instructions file and one hooks file, so they share ours."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonDefault, JsonItem, PackBlock
from habitus.targets.wiring import HOOK_TIMEOUT_SECONDS, HookEvent, Wiring

EDITORS = ("Code", "Code - Insiders", "VSCodium")
_EVENTS: dict[str, HookEvent] = {"sessionStart": "start", "userPromptSubmitted": "prompt", "preCompact": "compact"}


def _folder(places: Places) -> Path:
    return places.folder("COPILOT_HOME", ".copilot")


class _Copilot(Target):
    has_start_hook = True
    project_rules = (".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md", "AGENTS.md")

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder, shared = _folder(wiring.places), replace(wiring, tool="copilot")
        hooks = folder / "hooks/habitus.json"
        edits: list[Edit] = [
            PackBlock(folder / "instructions/habitus.instructions.md", header='---\napplyTo: "**"\n---\n'),
            JsonDefault(hooks, ("version",), 1),
        ]
        shell = "powershell" if wiring.places.platform == "win32" else "bash"
        for name, event in _EVENTS.items():
            hook = {"type": "command", shell: shared.hook_command(event), "timeoutSec": HOOK_TIMEOUT_SECONDS}
            edits.append(JsonItem(hooks, ("hooks", name), hook))
        return edits

    def rule_files(self, places: Places) -> list[Path]:
        folder = _folder(places)
        return [folder / "copilot-instructions.md", *sorted(folder.glob("instructions/**/*.instructions.md"))]


class CopilotCli(_Copilot):
    name = "copilot-cli"
    title = "Copilot CLI"
    variables = ("COPILOT_HOME",)

    def folders(self, places: Places) -> list[Path]:
        return [_folder(places) / "session-state", _folder(places) / "config.json"]

    def edits(self, wiring: Wiring) -> list[Edit]:
        server = wiring.mcp(_folder(wiring.places) / "mcp-config.json", type="local", tools=["*"])
        return [*super().edits(wiring), server]


class CopilotChat(_Copilot):
    name = "copilot"
    title = "VS Code Copilot Chat"
    variables = ("COPILOT_HOME", "XDG_CONFIG_HOME", "APPDATA")

    def folders(self, places: Places) -> list[Path]:
        return [places.app(editor) / "User" for editor in EDITORS]

    def edits(self, wiring: Wiring) -> list[Edit]:
        servers = [wiring.mcp(user / "mcp.json", "servers", type="stdio") for user in self.installed(wiring.places)]
        return [*super().edits(wiring), *servers]
