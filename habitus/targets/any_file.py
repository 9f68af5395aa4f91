"""Targets for tools that habitus does not know."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path

from habitus.places import Places
from habitus.system.projects import project_root, workspace_root
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock
from habitus.targets.wiring import Wiring

PREFIX = "file:"


class AnyFile(Target):
    """A marked block in any file. Inside a project it holds that project's pack."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(path)))
        self.name, self.title = f"{PREFIX}{self.path}", str(self.path)

    def project(self, roots: Mapping[str, str]) -> str | None:
        """The project that the file lies in, if any. `roots` maps each known checkout to its project."""
        root = project_root(self.path.parent)
        if root in roots or os.path.exists(os.path.join(root, ".git")):
            return None if Path(root) == Path.home().resolve() else roots.get(root, root)
        below_home = takewhile(Path.home().resolve().__ne__, Path(root).parents)
        return next((roots[str(folder)] for folder in below_home if str(folder) in roots), None)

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


class UnknownTool(Target):
    """A program that only runs our hook, or asks for `pack --for` its name. It gets the whole pack."""

    has_rule_file = False

    def __init__(self, name: str) -> None:
        self.name = self.title = name

    def folders(self, places: Places) -> list[Path]:
        return []

    def edits(self, wiring: Wiring) -> list[Edit]:
        return []
