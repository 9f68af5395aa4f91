"""The trace that a failed hook leaves for `doctor` and `status`. Hooks import this: standard library only.

It holds the error's type and place, never its message, which may quote a prompt.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from habitus.system.files import write_atomic
from habitus.system.paths import Paths


def record_failure(paths: Paths, tool: str, event: str, error: BaseException) -> None:
    """Save the error, unless the habitus folder is gone or cannot be written."""
    from traceback import walk_tb

    package = str(Path(__file__).parents[1]) + os.sep
    frames = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    file, line = ([frame for frame in frames if frame[0].startswith(package)] or [("?", 0)])[-1]
    place = Path(file.removeprefix(package)).as_posix()
    with suppress(OSError, ValueError):
        if paths.home.is_dir():
            write_atomic(_file(paths, tool, event), f"{type(error).__name__} at {place}:{line}")


def clear_failure(paths: Paths, tool: str, event: str) -> None:
    with suppress(OSError, ValueError):
        _file(paths, tool, event).unlink()


def failures(paths: Paths, tool: str) -> dict[str, str]:
    """The error of each event whose latest run failed."""
    found = {}
    for path in sorted(paths.hook_runs.glob("*.failed")):
        name, _, event = path.stem.rpartition(".")
        if name == tool:
            with suppress(OSError, ValueError):
                found[event] = path.read_text(encoding="utf-8")
    return found


def _file(paths: Paths, tool: str, event: str) -> Path:
    return paths.hook_runs / Path(f"{tool}.{event}.failed").name
