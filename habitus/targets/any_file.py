"""A marked block in any file, for a tool that habitus does not know."""

from __future__ import annotations

import os
from pathlib import Path

from habitus.places import Places
from habitus.system.projects import workspace_root
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.wiring import Wiring

PREFIX = "file:"


class AnyFile(Target):
    def __init__(self, path: str | Path) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(path)))
        self.name, self.title = f"{PREFIX}{self.path}", str(self.path)

    def folders(self, places: Places) -> list[Path]:
        return [self.path]

    def edits(self, wiring: Wiring) -> list[Edit]:
        return [PackBlock(self.path)]

    def notes(self, wiring: Wiring) -> list[str]:
        if (workspace_root(self.path.parent) / ".git").exists():
            return ["This file is in a git repository. If you commit it, others can read your pack."]
        return []

    def rule_files(self, places: Places) -> list[Path]:
        return [self.path]
