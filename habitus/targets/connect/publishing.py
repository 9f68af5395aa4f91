"""Writing the packs out: the files that hooks read, and the block in each connected tool's rule file."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from habitus.errors import HabitusError
from habitus.pack.build import Pack
from habitus.system.files import write_atomic
from habitus.system.paths import Paths
from habitus.system.spaces import Spaces
from habitus.targets.connect.pending import PendingFile, changing
from habitus.targets.edits import PackBlock

SESSION_DAYS = 30


class Checkouts(NamedTuple):
    """The places that may have a pack of their own."""

    roots: Mapping[str, str]
    """The project of each checkout."""
    remotes: Mapping[str, str]
    """The git remote of each checkout that has one."""
    spaces: Spaces


def hook_packs(
    paths: Paths, tool: str | None, pack: Callable[[str | None, str | None], Pack], checkouts: Checkouts
) -> dict[Path, str]:
    """The files that a tool's hook reads. `pack` is given a project and its checkout."""
    spaces, elsewhere = checkouts.spaces, pack(None, None).markdown()
    files = {paths.hook_pack(tool, None): elsewhere}
    for folder in spaces.folders:
        # A project that is new in a space gets what holds throughout it. No project lies at this path.
        files[paths.hook_pack(tool, spaces.realm(folder))] = pack(os.path.join(folder, "\0"), None).markdown()
    for root, project in checkouts.roots.items():
        if (text := pack(project, root).markdown()) != files.get(paths.hook_pack(tool, spaces.realm(root))):
            files[paths.hook_pack(tool, root)] = text
            if remote := checkouts.remotes.get(root):
                files.setdefault(paths.hook_pack(tool, remote), text)
    return files


def refresh_block(block: PackBlock, pack: str, made: list[str], cure: str) -> None:
    """Put `pack` in its block. A block that the person took out is not put back; a lost file of ours is."""
    with changing(block.path):
        file = PendingFile(block.path)
        lost = not file.existed and str(file.real) in made and file.real.parent.is_dir()
        if not (lost or block.is_in(file.text)):
            raise HabitusError(f"The pack is no longer in {block.path}. {cure}")
        file.text, _ = block.apply(file.text, pack)
        file.save()


def replace_packs(paths: Paths, files: Mapping[Path, str]) -> Iterator[str]:
    """Leave exactly `files` in the packs folder. Yields a line for each that could not be written."""
    for path in sorted(paths.packs.rglob("*"), reverse=True):
        if path not in files:
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
    for path, text in files.items():
        try:
            write_atomic(path, text)
        except OSError as error:
            # No pack is better than one that still holds a forgotten sentence.
            with suppress(OSError):
                path.unlink()
            yield f"{path} cannot be written: {error.strerror}. Check the disk, then run `habitus sync`."


def prune_sessions(paths: Paths) -> None:
    """Delete the old marks of the conversations that hooks served. Hooks have no time to."""
    for mark in paths.hook_sessions.glob("*"):
        with suppress(OSError):
            if mark.stat().st_mtime < time.time() - SESSION_DAYS * 86_400:
                mark.unlink()
