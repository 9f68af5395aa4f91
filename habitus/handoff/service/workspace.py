"""The state of a workspace, and how it has moved on since a handoff."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from habitus.handoff.contract import Snapshot
from habitus.system.git import ask_git
from habitus.system.projects import project_root, workspace_root

_LARGEST_HASHED = 8 << 20


def snapshot(workspace: Path, edited: Iterable[str]) -> Snapshot:
    top = os.path.realpath(workspace)
    inside = [name for name in edited if Path(os.path.realpath(workspace / name)).is_relative_to(top)]
    return Snapshot(
        branch=ask_git(workspace, "symbolic-ref", "--short", "-q", "HEAD"),
        commit=ask_git(workspace, "rev-parse", "--verify", "-q", "HEAD"),
        files={name: _fingerprint(workspace / name) for name in inside},
    )


def moved_on(then: Snapshot, workspace: Path) -> list[str]:
    present = snapshot(workspace, then.files)
    changes = []
    if present.branch != then.branch:
        changes.append(f"The branch was {then.branch or 'none'} and is now {present.branch or 'none'}.")
    if present.commit != then.commit:
        changes.append(f"The commit was {(then.commit or 'none')[:10]} and is now {(present.commit or 'none')[:10]}.")
    for name, content in present.files.items():
        if content != then.files[name]:
            changes.append(f"{name} has changed." if content else f"{name} is gone.")
    return changes


def worktree_of(project: str, edited: Iterable[str]) -> Path:
    """The journal names only the project, but its latest edit shows which of its worktrees was in use."""
    for name in reversed(list(edited)):
        if project_root(folder := os.path.dirname(os.path.join(project, name))) == project:
            return workspace_root(folder) if os.path.exists(os.path.join(project, ".git")) else Path(project)
    return Path(project)


def _fingerprint(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        size = path.stat().st_size
        return hashlib.sha256(path.read_bytes()).hexdigest()[:16] if size <= _LARGEST_HASHED else f"{size} bytes"
    except OSError:
        return ""
