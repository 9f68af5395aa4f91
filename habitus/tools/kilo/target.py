"""Kilo Code: connected as OpenCode is, on which it is built."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.tools.opencode.target import OpenCode


class Kilo(OpenCode):
    name = "kilo"
    title = "Kilo Code"
    variables = ("KILO_CONFIG_DIR", *OpenCode.variables)
    program = ("kilo", "--prompt")
    shell_variables = ("KILO", "KILO_PID")
    project_rules = ("AGENTS.md", ".kilocode/rules/*.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.folder("KILO_CONFIG_DIR", places.config / "kilo"), places.data / "kilo"]
