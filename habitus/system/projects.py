"""Which project a folder belongs to. Hooks import this, so it needs only the standard library and never runs git."""

from __future__ import annotations

import os
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path


def project_root(folder: str | os.PathLike[str]) -> str:
    """The git repository that holds `folder` (for a worktree, the main one), else the folder itself."""
    if not os.path.isabs(folder):
        # A log from another system can name `C:\\code\\shop`, which must not be resolved against our own folder.
        return os.fspath(folder)
    workspace = workspace_root(folder)
    return str(_main_repository(workspace) or workspace)


def workspace_root(folder: str | os.PathLike[str]) -> Path:
    """The checkout or worktree that holds `folder`, else the folder itself."""
    start = Path(os.path.realpath(folder))
    home = Path(os.path.realpath(os.path.expanduser("~")))
    for candidate in (start, *start.parents):
        # Dotfiles kept in git do not make everything under the home folder one project.
        if candidate == home:
            break
        if os.path.exists(candidate / ".git"):
            return candidate
    return start


def _main_repository(workspace: Path) -> Path | None:
    try:
        private = workspace / (workspace / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        common = Path(os.path.realpath(private / (private / "commondir").read_text(encoding="utf-8").strip()))
    except (OSError, ValueError):
        return None
    return common.parent if common.name == ".git" else common


def matches_any(path: str, patterns: Iterable[str]) -> bool:
    """Whether `path`, or a folder above it, fits a pattern: a path, a glob or a bare name."""
    places = [Path(path), *Path(path).parents]
    for pattern in patterns:
        wanted = os.path.expanduser(pattern).rstrip("/\\")
        forms = {wanted, os.path.realpath(wanted)} if os.path.isabs(wanted) else {wanted}
        for form in forms:
            if any(str(place) == form or fnmatch(str(place), form) or fnmatch(place.name, form) for place in places):
                return True
    return False
