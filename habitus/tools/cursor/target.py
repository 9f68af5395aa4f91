"""Cursor: it has no global rule file, so the hook brings all of the pack."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonDefault, JsonItem
from habitus.targets.wiring import HookEvent, Wiring

_EVENTS: dict[str, HookEvent] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "postToolUse": "after-tool",
    "preCompact": "compact",
}


class Cursor(Target):
    name = "cursor"
    title = "Cursor"
    has_rule_file = False
    has_start_hook = True
    program = ("cursor-agent",)
    shell_variables = ("CURSOR_AGENT",)
    project_variable = "WORKSPACE_FOLDER_PATHS"
    project_rules = (".cursor/rules/**/*.mdc", ".cursorrules", "AGENTS.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.home / ".cursor", places.app("Cursor")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder = self.folders(wiring.places)[0]
        hooks = folder / "hooks.json"
        return [
            JsonDefault(hooks, ("version",), 1),
            *(
                JsonItem(hooks, ("hooks", name), {"command": wiring.hook_command(event)})
                for name, event in _EVENTS.items()
            ),
            wiring.mcp(folder / "mcp.json"),
        ]

    def guard_edits(self, wiring: Wiring) -> list[Edit]:
        hooks, hook = self.folders(wiring.places)[0] / "hooks.json", {"command": wiring.guard_command()}
        return [
            # Only this one can ask.
            JsonItem(hooks, ("hooks", "beforeShellExecution"), hook),
            JsonItem(hooks, ("hooks", "preToolUse"), hook | {"matcher": "Write|Read|Delete"}),
        ]
