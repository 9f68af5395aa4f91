"""A copy of the verdicts, purges, pauses and spaces, so that a restore undoes none. It holds none of their text."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from habitus.model import Exclusion, Record, Verdict
from habitus.store.tables.spaces import SpaceFolder
from habitus.system.files import open_private

Entry = Verdict | Exclusion | SpaceFolder


class _Line(Record):
    verdict: Verdict | None = None
    bar: Exclusion | None = None
    space: SpaceFolder | None = None


_MEMBERS = {Verdict: "verdict", Exclusion: "bar", SpaceFolder: "space"}


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path = path

    def append(self, entries: Sequence[Entry]) -> None:
        lines = [_Line.model_validate({_MEMBERS[type(entry)]: entry}) for entry in entries]
        data = "".join(line.model_dump_json(exclude_defaults=True) + "\n" for line in lines).encode()
        with open(self._path, "a+b", opener=open_private) as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            # A crash may have left half a line, which must not swallow the next.
            separator = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(separator + data)
            file.flush()
            os.fsync(file.fileno())

    def read(self, offset: int) -> list[Entry]:
        entries: list[Entry] = []
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(offset)
            for data in file:
                with suppress(ValueError):
                    line = _Line.model_validate_json(data)
                    entries += [entry for entry in (line.verdict, line.bar, line.space) if entry]
        return entries
