"""A git remote as the transport. Each member has a branch of its own, so there is never a merge."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

from habitus.devices.transport import Transport
from habitus.devices.wire import MEMBER_NAME
from habitus.errors import HabitusError
from habitus.system.files import private_folder
from habitus.system.processes import NO_WINDOW
from habitus.text.redact import redact

_BRANCHES = "refs/heads/habitus"
_SECONDS = 120
_ANONYMOUS = {f"GIT_{who}_{what}": "habitus" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def is_url(place: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]*://|[^/\\:]{2,}:[^:]", place, re.IGNORECASE))


def is_git_remote(place: str) -> bool:
    bare = os.path.isfile(os.path.join(place, "HEAD")) and os.path.isdir(os.path.join(place, "objects"))
    return is_url(place) or bare or place.endswith(".git")


class GitRemote(Transport):
    def __init__(self, url: str, cache: Path) -> None:
        self._url = url
        self._cache = cache
        self._blobs: dict[str, dict[str, str]] = {}

    def listing(self) -> dict[str, set[str]]:
        if not (self._cache / "HEAD").exists():
            private_folder(self._cache)
            self._git("init", "--quiet", "--bare", "--template=")
        self._git("fetch", "--quiet", "--prune", "--no-tags", "--", self._url, f"+{_BRANCHES}/*:{_BRANCHES}/*")
        members = self._text("for-each-ref", "--format=%(refname:lstrip=3)", _BRANCHES).split()
        self._blobs = {member: self._tree(member) for member in members if MEMBER_NAME.fullmatch(member)}
        return {member: set(blobs) for member, blobs in self._blobs.items()}

    def read(self, member: str, name: str) -> bytes:
        blob = self._blobs.get(member, {}).get(name)
        return self._git("cat-file", "blob", blob) if blob else b""

    def write(self, member: str, files: Mapping[str, bytes], delete: Collection[str], *, erases: bool) -> None:
        blobs = {name: blob for name, blob in self._blobs.get(member, {}).items() if name not in delete}
        blobs |= {name: self._text("hash-object", "-w", "--stdin", given=data) for name, data in files.items()}
        entries = "".join(f"100644 blob {blob}\t{name}\0" for name, blob in blobs.items())
        tree, branch = self._text("mktree", "-z", given=entries.encode()), f"{_BRANCHES}/{member}"
        # With a parent, a push sends only what is new. Without, the branch's history goes.
        parent = ["-p", branch] if member in self._blobs and not erases else []
        commit = self._text("commit-tree", "--no-gpg-sign", "-m", "Sync", *parent, tree)
        self._git("push", "--quiet", "--no-verify", "--", self._url, f"+{commit}:{branch}")
        self._git("update-ref", branch, commit)
        self._blobs[member] = blobs
        if erases:
            self._git("gc", "--quiet", "--prune=now")

    def delete(self, member: str) -> None:
        if member in self._blobs:
            self._git("push", "--quiet", "--no-verify", "--", self._url, f":{_BRANCHES}/{member}")

    def _tree(self, member: str) -> dict[str, str]:
        entries = (entry.partition("\t") for entry in self._text("ls-tree", "-z", f"{_BRANCHES}/{member}").split("\0"))
        return {name: facts.split()[2] for facts, _, name in entries if " blob " in facts}

    def _text(self, *arguments: str, given: bytes = b"") -> str:
        return self._git(*arguments, given=given).decode("utf-8", "replace").strip()

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE")
        env = {name: value for name, value in os.environ.items() if name not in local}
        try:
            # With no terminal, neither git nor ssh can stop to ask for a password.
            done = subprocess.run(
                ["git", f"--git-dir={self._cache}", "-c", "gc.autoDetach=false", *arguments],
                input=given,
                capture_output=True,
                timeout=_SECONDS,
                env=env | _ANONYMOUS | {"GIT_TERMINAL_PROMPT": "0"},
                start_new_session=True,
                creationflags=NO_WINDOW,
            )
        except FileNotFoundError:
            raise HabitusError("Syncing through a git remote needs git. Install it.") from None
        except subprocess.TimeoutExpired:
            cause = f"no answer in {_SECONDS} seconds"
        else:
            if done.returncode == 0:
                return done.stdout
            cause = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
        problem = f"The git remote {self._url} cannot be reached or written ({cause})."
        raise HabitusError(f"{redact(problem)[0]} Nothing was lost; sync again once `git` can push to it.")
