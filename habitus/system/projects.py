"""Which project a folder belongs to. Hooks import this, so it needs only the standard library and never runs git."""

from __future__ import annotations

import os
import re
import sys
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path

from habitus.system.wsl import is_on_windows_drive, is_wsl, linux_path

_WORKTREES = re.compile(r"\.?(.+?)[._-](?:worktrees?|wt)")


def project_root(folder: str | os.PathLike[str]) -> str:
    """The git repository that holds `folder` (for a worktree, the main one), else the folder itself."""
    if is_wsl():
        folder = linux_path(os.fspath(folder))
    if not os.path.isabs(folder):
        # A log from another system can name `C:\\code\\shop`, which must not be resolved against our own folder.
        return os.fspath(folder)
    workspace = workspace_root(folder)
    if not os.path.lexists(workspace):
        return str(_beside_its_worktrees(workspace) or workspace)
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


def _beside_its_worktrees(folder: Path) -> Path | None:
    """For a removed worktree such as `shop.worktrees/search`, the repository `shop` beside that folder."""
    for parent in folder.parents:
        if (named := _WORKTREES.fullmatch(parent.name)) and os.path.exists(parent.parent / named[1] / ".git"):
            return parent.parent / named[1]
    return None


def matches_any(path: str, patterns: Iterable[str]) -> bool:
    """Whether `path`, or a folder above it, fits a pattern: a path, a glob, a name, or the last names of a path.

    The form of accents and the kind of slash never matter, and case does not where the disk ignores it.
    """
    if not (patterns := list(patterns)):
        return False
    path = _comparable(path)
    fold = str.casefold if sys.platform in ("darwin", "win32") or is_on_windows_drive(path) else str
    names = fold(path).strip("/").split("/")
    places = ["/" + "/".join(names[:count]) for count in range(1, len(names) + 1)]
    for pattern in patterns:
        wanted = expanded(pattern)
        for form in {wanted, os.path.realpath(wanted)} if os.path.isabs(wanted) else {wanted}:
            form = fold(_comparable(form)) or ("*" if form else "")
            # A folder's own name may hold brackets, so a pattern is also tried as plain text.
            globs = [each if form.startswith(("/", "*")) else f"*/{each}" for each in {form, escape(form)}]
            if any(fnmatchcase(place, glob) for glob in globs for place in places):
                return True
    return False


def expanded(pattern: str) -> str:
    """A setting's path with `~` and variables filled in."""
    return os.path.expanduser(os.path.expandvars(pattern))


def _comparable(path: str) -> str:
    return unicodedata.normalize("NFC", linux_path(path)).replace("\\", "/").replace("//", "/").rstrip("/")
