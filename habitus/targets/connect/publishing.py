"""Writing the packs out: the files that hooks read, and the block in each connected tool's rule file."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from habitus.errors import HabitusError
from habitus.pack.build import Pack
from habitus.system.files import write_atomic
from habitus.system.paths import Paths
from habitus.targets.connect.pending import PendingFile, changing
from habitus.targets.edits import PackBlock

SESSION_DAYS = 30


def hook_packs(
    paths: Paths,
    tool: str | None,
    pack: Callable[[str | None, str | None], Pack],
    roots: Mapping[str, str],
    remotes: Mapping[str, str],
) -> dict[Path, str]:
    """The files that a tool's hook reads. `pack` is given a project and its checkout."""
    elsewhere = pack(None, None).markdown()
    files = {paths.hook_pack(tool, None): elsewhere}
    for root, project in roots.items():
        if (text := pack(project, root).markdown()) != elsewhere:
            files[paths.hook_pack(tool, root)] = text
            if remote := remotes.get(root):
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
