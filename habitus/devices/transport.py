"""Where the files lie: a folder that something else keeps in step, or a git remote."""

from __future__ import annotations

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path

from habitus.devices.wire import HEAD, MEMBER_NAME, MOST_BYTES
from habitus.errors import HabitusError
from habitus.system.files import write_atomic

SUBFOLDER = "habitus-devices"


class Transport(ABC):
    @abstractmethod
    def listing(self) -> dict[str, set[str]]:
        """The file names of each member, as they are now. Anything else that lies there is listed under ''."""

    @abstractmethod
    def read(self, member: str, name: str) -> bytes:
        """Empty if it cannot be read."""

    @abstractmethod
    def write(self, member: str, files: Mapping[str, bytes], delete: Collection[str], *, erases: bool) -> None:
        """`erases` says that what is deleted must not stay in any history."""

    @abstractmethod
    def delete(self, member: str) -> None: ...


class Folder(Transport):
    def __init__(self, place: Path) -> None:
        self._place = place
        self._root = place / SUBFOLDER

    def listing(self) -> dict[str, set[str]]:
        if not self._place.is_dir():
            raise HabitusError(f"The folder {self._place} is missing. Mount it or bring it back; nothing was lost.")
        listing: dict[str, set[str]] = {"": set()}
        for name in _names(self._root):
            folder = self._root / name
            if MEMBER_NAME.fullmatch(name) and folder.is_dir() and not folder.is_symlink():
                listing[name] = _names(folder)
            else:
                listing[""].add(name)
        return listing

    def read(self, member: str, name: str) -> bytes:
        file = self._root / member / name
        try:
            return file.read_bytes() if file.is_file() and file.stat().st_size <= MOST_BYTES else b""
        except OSError:
            return b""

    def write(self, member: str, files: Mapping[str, bytes], delete: Collection[str], *, erases: bool) -> None:
        folder = self._root / member
        # Whoever controls the transport must not be able to aim a write at another file.
        for link in filter(Path.is_symlink, [folder, *(folder / name for name in files)]):
            link.unlink()
        for name in sorted(files, key=lambda name: name == HEAD):
            write_atomic(folder / name, files[name])
        for name in delete:
            (folder / name).unlink(missing_ok=True)

    def delete(self, member: str) -> None:
        shutil.rmtree(self._root / member, ignore_errors=True)


def _names(folder: Path) -> set[str]:
    """Without the transport's own hidden and temporary files."""
    names = os.listdir(folder) if folder.is_dir() else []
    return {name for name in names if not name.startswith((".", "~")) and name.lower() != "desktop.ini"}
