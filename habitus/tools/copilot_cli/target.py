"""Copilot CLI: the files that it shares with VS Code, and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.edits import Edit
from habitus.targets.one_prompt import OnePrompt
from habitus.targets.wiring import Wiring
from habitus.tools.copilot.target import SharedCopilot, copilot_home


class CopilotCli(SharedCopilot):
    name = "copilot-cli"
    title = "Copilot CLI"
    vendor = "GitHub"
    variables = ("COPILOT_HOME",)
    program = ("copilot", "--interactive")
    shell_variables = ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID")
    session_variable = "COPILOT_AGENT_SESSION_ID"

    def folders(self, places: Places) -> list[Path]:
        return [copilot_home(places) / "session-state", copilot_home(places) / "config.json"]

    def one_prompt(self, places: Places) -> OnePrompt | None:
        # "none" just matches no tool; an empty list would be ignored.
        return OnePrompt(("--silent", "--available-tools=none", "--disable-builtin-mcps", "--no-custom-instructions"))

    def edits(self, wiring: Wiring) -> list[Edit]:
        server = wiring.mcp(copilot_home(wiring.places) / "mcp-config.json", type="local", tools=["*"])
        return [*super().edits(wiring), server]
