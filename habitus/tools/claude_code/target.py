"""Claude Code: a rule file of our own, hooks and the MCP server."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.one_prompt import OnePrompt
from habitus.targets.wiring import HookEvent, Wiring
from habitus.tools.claude_code.folders import folder_name

_EVENTS: dict[str, HookEvent] = {"SessionStart": "start", "SubagentStart": "subagent", "PreCompact": "compact"}


def project_notes(folder: Path, places: Places) -> Iterator[tuple[Path, Path | None]]:
    """The model's notes under `folder/projects`, whose names cannot be turned back into paths."""
    for project in places.projects:
        notes = folder / "projects" / folder_name(str(project)) / "memory"
        yield from ((path, project) for path in sorted(notes.glob("*.md")))


class ClaudeCode(Target):
    name = "claude-code"
    title = "Claude Code"
    vendor = "Anthropic"
    variables = ("CLAUDE_CONFIG_DIR",)
    has_start_hook = True
    lends_rule_files = True
    program = ("claude",)
    fork_options = ("--fork-session", "--resume")
    shell_variables = ("CLAUDECODE",)
    project_variable = "CLAUDE_PROJECT_DIR"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    project_rules = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.folder("CLAUDE_CONFIG_DIR", ".claude")]

    def one_prompt(self, places: Places) -> OnePrompt | None:
        # Not --bare, which ignores a subscription's sign-in.
        return OnePrompt(("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"))

    def edits(self, wiring: Wiring) -> list[Edit]:
        [folder] = self.folders(wiring.places)
        return [
            PackBlock(folder / "rules/habitus.md"),
            *(wiring.hook(folder / "settings.json", name, event, names_shell=True) for name, event in _EVENTS.items()),
            wiring.mcp(wiring.places.folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"),
        ]

    def guard_edits(self, wiring: Wiring) -> list[Edit]:
        settings = self.folders(wiring.places)[0] / "settings.json"
        tools = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|Read|Grep"
        return [
            wiring.guard(settings, "PreToolUse", tools, names_shell=True),
            wiring.guard_prompt(settings, "UserPromptSubmit", names_shell=True),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        [folder] = self.folders(places)
        return [folder / "CLAUDE.md", *sorted(folder.glob("rules/**/*.md"))]

    def memory_files(self, places: Places) -> Iterator[tuple[Path, Path | None]]:
        return project_notes(self.folders(places)[0], places)
