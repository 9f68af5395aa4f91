"""Finds logs by pattern. Unlike `Path.glob` it follows links to folders, and hides no folder that it cannot read."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path


def files_under(root: Path, *patterns: str) -> list[Path]:
    """What fits each pattern under `root`, in order of name. A root that is a file is its own log.

    A folder that cannot be listed is given too, so that the log importer can name it.
    """
    if root.is_file():
        return [root]
    found = (sorted(_fitting(root, each.split("/"), set()), key=lambda path: path.parts) for each in patterns)
    return list(dict.fromkeys(path for paths in found for path in paths))


def _fitting(folder: Path, parts: Sequence[str], entered: set[str]) -> Iterator[Path]:
    """`entered` holds the real paths of the folders that `**` has walked, so that a loop of links ends."""
    part, rest = parts[0], parts[1:]
    try:
        if "*" not in part:
            (folder / part).stat()
            yield from _fitting(folder / part, rest, entered) if rest else [folder / part]
            return
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
    except PermissionError:
        yield folder
        return
    except OSError:
        return
    if part == "**":
        if (real := os.path.realpath(folder)) in entered:
            return
        entered.add(real)
        yield from _fitting(folder, rest, entered)
    for entry in entries:
        is_folder = _is_folder(entry)
        if part == "**":
            yield from _fitting(folder / entry.name, parts, entered) if is_folder else ()
        elif fnmatch(entry.name, part) and is_folder == bool(rest):
            yield from _fitting(folder / entry.name, rest, entered) if rest else [folder / entry.name]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False
