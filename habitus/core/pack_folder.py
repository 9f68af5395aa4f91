"""The folder from which any program can load the current pack. docs/loading.md specifies it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from habitus.context import Context
from habitus.memory import Memory
from habitus.pack.build import Packer
from habitus.system.clock import now
from habitus.system.files import write_atomic
from habitus.system.paths import Paths
from habitus.system.projects import matches_any

GENERAL = "general"


def pack_folder(paths: Paths) -> Path:
    return paths.home / "current"


def write_pack_folder(context: Context, memories: Sequence[Memory]) -> list[str]:
    """Bring the folder up to date. Returns the problems."""
    packer, spaces, settings = Packer(memories), context.spaces, context.settings
    with_own = {memory.project for memory in memories if memory.scope == "project"}
    files: dict[str, str] = {}

    def add(name: str, project: str | None, realms: frozenset[str]) -> str:
        if f"{name}.md" not in files:
            pack = packer.pack(project, settings.pack.budget, realms=realms)
            files[f"{name}.md"], files[f"{name}.json"] = pack.markdown(), pack.json()
        return name

    def add_space(place: str) -> str:
        realm = spaces.realm(place)
        return add(_name("space", realm) if realm else GENERAL, None, spaces.realms(place))

    add(GENERAL, None, frozenset())
    index = {folder: add_space(folder) for folder in spaces.folders if os.path.isdir(folder)}
    roots = context.store.projects.roots()
    # A folder covers all below it, so one such as the home folder, which only has projects in it, is left out.
    above = {str(parent) for root in [*roots, str(Path.home() / "any")] for parent in Path(root).parents}
    for root, project in roots.items():
        if os.path.isabs(root) and (root not in above or os.path.exists(os.path.join(root, ".git"))):
            if matches_any(root, settings.sources.excluded_folders):
                continue
            own = project in with_own
            name = add(_name("project", project), project, spaces.realms(project)) if own else add_space(project)
            index |= dict.fromkeys([root, *_worktrees(Path(root))], name)
    try:
        _replace(pack_folder(context.paths), files, dict(sorted(index.items())))
    except OSError as error:
        return [f"{pack_folder(context.paths)} cannot be written: {error.strerror}. Check it, then run `habitus sync`."]
    return []


def _name(kind: str, label: str) -> str:
    return f"{kind}-{sha256(label.encode(errors='replace')).hexdigest()[:16]}"


def _worktrees(root: Path) -> Iterator[str]:
    for link in root.glob(".git/worktrees/*/gitdir"):
        with suppress(OSError, ValueError):
            worktree = (link.parent / link.read_text(encoding="utf-8").strip()).resolve()
            if worktree.is_file():
                yield str(worktree.parent)


def _replace(folder: Path, files: dict[str, str], index: dict[str, str]) -> None:
    """Packs first, then the index, then the deletions, so that an index never names a file that is not there."""
    # Not `any`, which would stop at the first file that changed.
    changed = sum(write_atomic(folder / name, text) for name, text in files.items())
    lines = (f"{name}\t{root}\n" for root, name in index.items() if root.isprintable())
    changed += write_atomic(folder / "index.tsv", "".join(lines))
    if changed or not (folder / "index.json").exists():
        changed_at = now().isoformat().replace("+00:00", "Z")
        document = {"version": 1, "changed_at": changed_at, "general": GENERAL, "projects": index}
        write_atomic(folder / "index.json", json.dumps(document, indent=2) + "\n")
    for file in folder.iterdir():
        if file.name.startswith(("project-", "space-")) and file.name not in files:
            file.unlink()
