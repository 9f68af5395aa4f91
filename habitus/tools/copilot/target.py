"""Copilot Chat in VS Code: an instructions file, a hooks file and the MCP server."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from habitus.places import Places
from habitus.sources.parsing.editors import VS_CODE
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonDefault, JsonItem, PackBlock
from habitus.targets.wiring import HOOK_TIMEOUT_SECONDS, HookEvent, Wiring

_EVENTS: dict[str, HookEvent] = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "subagentStart": "subagent",
    "preCompact": "compact",
}


def copilot_home(places: Places) -> Path:
    return places.folder("COPILOT_HOME", ".copilot")


class SharedCopilot(Target):
    """What VS Code and Copilot CLI have in common: both load one instructions file and one hooks file."""

    has_start_hook = True
    project_rules = (".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md", "AGENTS.md")

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder, shared = copilot_home(wiring.places), replace(wiring, tool="copilot")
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

    def guard_edits(self, wiring: Wiring) -> list[Edit]:
        shell = "powershell" if wiring.places.platform == "win32" else "bash"
        command = replace(wiring, tool="copilot").guard_command()
        hook = {"type": "command", shell: command, "timeoutSec": HOOK_TIMEOUT_SECONDS}
        return [JsonItem(copilot_home(wiring.places) / "hooks/habitus.json", ("hooks", "preToolUse"), hook)]

    def rule_files(self, places: Places) -> list[Path]:
        folder = copilot_home(places)
        return [folder / "copilot-instructions.md", *sorted(folder.glob("instructions/**/*.instructions.md"))]


class CopilotChat(SharedCopilot):
    name = "copilot"
    title = "VS Code Copilot Chat"
    vendor = "GitHub"
    variables = ("COPILOT_HOME", "XDG_CONFIG_HOME", "APPDATA")
    shell_variables = ("COPILOT_AGENT",)

    def folders(self, places: Places) -> list[Path]:
        return [places.app(editor) / "User" for editor in VS_CODE]

    def edits(self, wiring: Wiring) -> list[Edit]:
        servers = [wiring.mcp(user / "mcp.json", "servers", type="stdio") for user in self.installed(wiring.places)]
        return [*super().edits(wiring), *servers]
