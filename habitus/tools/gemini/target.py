"""Gemini CLI: an extension of our own, three hooks and the MCP server."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, OwnFile, PackBlock
from habitus.targets.one_prompt import OnePrompt
from habitus.targets.wiring import HOOK_TIMEOUT_SECONDS, Wiring


class Gemini(Target):
    name = "gemini"
    title = "Gemini CLI"
    vendor = "Google"
    variables = ("GEMINI_CLI_HOME",)
    has_start_hook = True
    lends_rule_files = True
    program = ("gemini", "--prompt-interactive")
    shell_variables = ("GEMINI_CLI",)
    project_rules = ("GEMINI.md",)

    def folders(self, places: Places) -> list[Path]:
        return [places.folder("GEMINI_CLI_HOME", "") / ".gemini"]

    def one_prompt(self, places: Places) -> OnePrompt | None:
        return OnePrompt(
            ("-e", "none", "--allowed-mcp-server-names", "none", "--output-format", "json"),
            answer=lambda output: json.loads(output[output.index("{") :])["response"],
            env={"GEMINI_CLI_TRUST_WORKSPACE": "true"},
            files={".gemini/settings.json": '{"hooksConfig": {"enabled": false}, "tools": {"core": []}}'},
        )

    def edits(self, wiring: Wiring) -> list[Edit]:
        [folder] = self.folders(wiring.places)
        settings, extension, milliseconds = (
            folder / "settings.json",
            folder / "extensions/habitus",
            HOOK_TIMEOUT_SECONDS * 1000,
        )
        return [
            OwnFile(extension / "gemini-extension.json", '{"name": "habitus", "version": "1.0.0"}\n'),
            PackBlock(extension / "GEMINI.md"),
            wiring.hook(settings, "SessionStart", "start", timeout=milliseconds),
            wiring.hook(settings, "BeforeAgent", "prompt", timeout=milliseconds),
            # With `auto` it fires before every request, compressing or not.
            wiring.hook(settings, "PreCompress", "compact", timeout=milliseconds, matcher="manual"),
            wiring.mcp(settings),
        ]

    def guard_edits(self, wiring: Wiring) -> list[Edit]:
        settings, tools = (
            self.folders(wiring.places)[0] / "settings.json",
            "run_shell_command|replace|write_file|read_file",
        )
        return [wiring.guard(settings, "BeforeTool", tools, timeout=HOOK_TIMEOUT_SECONDS * 1000)]

    def rule_files(self, places: Places) -> list[Path]:
        return [self.folders(places)[0] / "GEMINI.md"]

    def memory_files(self, places: Places) -> Iterator[tuple[Path, Path | None]]:
        for pointer in sorted(self.folders(places)[0].glob("tmp/*/.project_root")):
            project = Path(pointer.read_text(encoding="utf-8", errors="replace").strip())
            if project in places.projects:
                yield from ((path, project) for path in sorted(pointer.parent.glob("memory/*.md")))
