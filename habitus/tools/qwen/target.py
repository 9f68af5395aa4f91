"""Qwen Code: a rule file of our own, hooks and the MCP server."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.one_prompt import OnePrompt
from habitus.targets.wiring import HOOK_TIMEOUT_SECONDS, HookEvent, Wiring
from habitus.tools.claude_code.target import project_notes

_EVENTS: dict[str, HookEvent] = {"SessionStart": "start", "SubagentStart": "subagent", "PreCompact": "compact"}


class Qwen(Target):
    name = "qwen"
    title = "Qwen Code"
    vendor = "Alibaba"
    variables = ("QWEN_HOME",)
    has_start_hook = True
    program = ("qwen", "--prompt-interactive")
    fork_options = ("--fork-session", "--resume")
    shell_variables = ("QWEN_CODE",)
    project_variable = "QWEN_CODE_PROJECT_DIR"
    session_variable = "QWEN_CODE_SESSION_ID"
    project_rules = ("QWEN.md", "AGENTS.md", ".qwen/QWEN.local.md", ".qwen/rules/*.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.folder("QWEN_HOME", ".qwen")]

    def one_prompt(self, places: Places) -> OnePrompt | None:
        # Some tools are offered all the same, but a call ends the run.
        return OnePrompt(("--safe-mode", "--chat-recording=false", "--max-tool-calls", "0"))

    def edits(self, wiring: Wiring) -> list[Edit]:
        [folder] = self.folders(wiring.places)
        settings, milliseconds = folder / "settings.json", HOOK_TIMEOUT_SECONDS * 1000
        return [
            PackBlock(folder / "rules/habitus.md"),
            *(
                wiring.hook(settings, name, event, timeout=milliseconds, names_shell=True)
                for name, event in _EVENTS.items()
            ),
            wiring.mcp(settings),
        ]

    def guard_edits(self, wiring: Wiring) -> list[Edit]:
        settings, milliseconds = self.folders(wiring.places)[0] / "settings.json", HOOK_TIMEOUT_SECONDS * 1000
        tools = "run_shell_command|edit|write_file|read_file"
        return [
            wiring.guard(settings, "PreToolUse", tools, timeout=milliseconds, names_shell=True),
            wiring.guard_prompt(settings, "UserPromptSubmit", timeout=milliseconds, names_shell=True),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        [folder] = self.folders(places)
        return [folder / "QWEN.md", folder / "AGENTS.md", *sorted(folder.glob("rules/*.md"))]

    def memory_files(self, places: Places) -> Iterator[tuple[Path, Path | None]]:
        [folder] = self.folders(places)
        yield from ((path, None) for path in sorted(folder.glob("memories/**/*.md")))
        yield from project_notes(folder, places)
