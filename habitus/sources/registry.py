"""Every installed source, and which of them a file belongs to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from habitus.errors import HabitusError
from habitus.sources.base import Source, UnreadableLogError
from habitus.sources.parsing.streams import read_head

_NEVER_LOGS = {".git", "node_modules", "__pycache__", ".venv", "tool-results"}


@cache
def _load() -> tuple[dict[str, Source], dict[str, str]]:
    sources: dict[str, Source] = {}
    broken: dict[str, str] = {}
    # Ours go first, so that a plug-in cannot take the name of a built-in source.
    points = entry_points(group="habitus.sources")
    for point in sorted(points, key=lambda point: (not point.module.startswith("habitus."), point.name)):
        try:
            source = point.load()()
            if not isinstance(source, Source) or not source.title:
                raise TypeError(f"{point.value} is not a habitus.sources.base.Source")
            if source.name in sources:
                raise ValueError(f"another source is already named {source.name}")
            sources[source.name] = source
        except Exception as error:  # A plug-in can fail in any way, and must not stop the others.
            broken[point.name] = f"{type(error).__name__}: {error}"
    return sources, broken


def all_sources() -> dict[str, Source]:
    return dict(_load()[0])


def broken_plugins() -> dict[str, str]:
    """Why each source that could not be loaded was left out."""
    return dict(_load()[1])


def recognise(path: Path) -> list[Source]:
    """The sources that know this file by its content, the likeliest first."""
    head = read_head(path)
    found = [source for source in all_sources().values() if _recognises(source, path, head)]
    return sorted(found, key=lambda source: not source.is_usual_place(path))


def _recognises(source: Source, path: Path, head: bytes) -> bool:
    try:
        return source.recognises(path, head)
    except Exception:  # A source that trips over another tool's file does not know it.
        return False


def logs_under(path: Path) -> Iterator[tuple[Source, Path]]:
    """The logs in a file, an export's zip or a folder, each with its source."""
    if not path.exists():
        raise HabitusError(f"{path} does not exist. Give a log file, an export's zip or a folder.")
    found = False
    for file in _files(path):
        try:
            sources = recognise(file)
        except (OSError, UnreadableLogError) as error:
            if file == path:
                raise HabitusError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
            continue
        if sources:
            found = True
            yield sources[0], file
    if not found:
        raise HabitusError(_unrecognised(path))


def _files(path: Path) -> Iterator[Path]:
    """The regular files at or under `path`, behind links too. Opening a pipe or a device could wait for ever."""
    if path.is_file():
        yield path
    entered = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        if (real := os.path.realpath(folder)) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(set(folders) - _NEVER_LOGS)
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))


def _unrecognised(path: Path) -> str:
    from zipfile import is_zipfile

    if path.is_file() and not path.stat().st_size:
        return f"{path} is empty. Give a log that holds a conversation."
    cure = "Another program's conversations can be given as a JSON Lines feed"
    opening = read_head(path, 200).lstrip() if path.is_file() else b""
    if opening.startswith((b"```", b"//", b"/*")):
        cure = "It opens with a code fence or a comment; take that out"
    elif re.match(rb"\[\s*\{", opening):
        cure = "It is a JSON list; most logs, and a feed, have one object on each line"
    elif path.is_file() and path.suffix == ".zip" and not is_zipfile(path):
        cure = "The zip is damaged or cut short; download it again"
    elif known := next(filter(None, (source.why_unreadable(path) for source in all_sources().values())), None):
        cure = known
    elif path.suffix in (".zip", ".gz", ".tgz", ".tar"):
        cure = "Unpack an archive first, unless it is a web chat's data export"
    return f"Found no conversation log in {path}. {cure}."
