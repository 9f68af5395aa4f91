"""Asking git about a repository. Without git, or in a broken repository, the answer is simply unknown."""

from __future__ import annotations

import os
import re
from pathlib import Path

from habitus.system.files import decode

_REMOTE = re.compile(r"(?:[a-z][a-z0-9+.-]*://)?(?:[^/]*@)?([^/:@]+)(?::\d+(?=/))?[:/]+(.+)", re.IGNORECASE)
_REMOTE_URL = re.compile(r'^\s*\[remote "([^"\n]+)"\][^\[]*?^\s*url\s*=\s*"?([^"\s]+)', re.MULTILINE)


def ask_git(folder: str | Path, *arguments: str) -> str | None:
    """Run git and return its output, or None if it failed. `folder` must be the top of a checkout."""
    if not os.path.exists(os.path.join(folder, ".git")):
        return None
    import subprocess

    from habitus.system.processes import NO_WINDOW

    # fsmonitor would let a repository's own config run a program.
    command = ["git", "-C", str(folder), "--git-dir=.git", "--work-tree=.", "-c", "core.fsmonitor=false", *arguments]
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            env=env | {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"},
            creationflags=NO_WINDOW,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace").rstrip() if done.returncode == 0 else None


def remote_of(root: str) -> str | None:
    """The checkout's `origin`, else its first remote. Hooks ask too, so the config is read without running git."""
    folder = Path(root, ".git")
    try:
        if folder.is_file():
            folder = Path(root, folder.read_text(encoding="utf-8").removeprefix("gitdir:").strip())
        config = decode((folder / "config").read_bytes(), "replace") if (folder / "config").is_file() else ""
    except (OSError, ValueError):
        return None
    urls = dict(_REMOTE_URL.findall(config))
    return plain_remote(urls.get("origin") or urls[min(urls)]) if urls else None


def plain_remote(url: str) -> str | None:
    """`host/owner/name`, whether reached by SSH or HTTPS, without credentials. A local path names no remote."""
    found = _REMOTE.fullmatch(url.strip()[:1000])
    if not found or url.startswith(("file:", ".", "~")) or len(found[1]) == 1 or ":" not in url:
        return None
    return f"{found[1].lower().removeprefix('ssh.')}/{found[2].rstrip('/').removesuffix('.git').lower()}"


def root_commit_of(root: str) -> str | None:
    """The repository's first commit. None for a shallow clone, which lacks it."""
    if os.path.exists(os.path.join(root, ".git", "shallow")):
        return None
    commits = (ask_git(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD") or "").split()
    return commits[0] if commits else None


def is_tracked(file: Path, workspace: Path) -> bool:
    return bool(ask_git(workspace, "ls-files", "--", os.path.relpath(file, workspace)))
