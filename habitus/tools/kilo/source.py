"""Kilo Code: OpenCode's database, on which it is built; until spring 2026, task folders as in Roo Code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor
from habitus.sources.parsing.databases import (
    is_database,
    open_database,
    tables,
)
from habitus.sources.parsing.editors import EDITOR_VARIABLES
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.streams import (
    read_head,
)
from habitus.tools.cline.source import TaskFolders
from habitus.tools.opencode.source import OpenCode


class _Tasks(TaskFolders):
    name = "kilo"
    title = "Kilo Code"
    extension = "kilocode.kilo-code"
    asks_only_the_person = False


class Kilo(OpenCode):
    name = "kilo"
    title = "Kilo Code"
    variables = (*EDITOR_VARIABLES, "KILO_DB", "XDG_DATA_HOME", "XDG_STATE_HOME")

    def roots(self, places: Places) -> list[Path]:
        folder, named = places.data / "kilo", places.env.get("KILO_DB")
        return [folder, *([folder / named] if named else []), *_Tasks().roots(places)]

    def find(self, root: Path) -> Iterable[Path]:
        return dict.fromkeys([*files_under(root, "kilo*.db"), *_Tasks().find(root)])

    def recognises(self, path: Path, head: bytes) -> bool:
        if not is_database(head):
            return _Tasks().is_usual_place(path) and _Tasks().recognises(path, head)
        return super().recognises(path, head) and self.is_usual_place(path)

    def is_usual_place(self, path: Path) -> bool:
        if not is_database(read_head(path, 16)):
            return _Tasks().is_usual_place(path)
        with open_database(path) as query:
            return path.name.startswith("kilo") or any(name.startswith("kilo_") for name in tables(query))

    def is_prompt_list(self, path: Path) -> bool:
        return _Tasks().is_prompt_list(path)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        return (super().read if is_database(read_head(path, 16)) else _Tasks().read)(path, cursor, places)
