"""Other programs' files, changed in memory first and written only when every change has worked."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from habitus.errors import HabitusError
from habitus.system.files import write_atomic
from habitus.text.strings import visible

_CODECS = {
    codecs.BOM_UTF16_LE: ("utf-16-le", "surrogatepass"),
    codecs.BOM_UTF16_BE: ("utf-16-be", "surrogatepass"),
    codecs.BOM_UTF8: ("utf-8", "surrogateescape"),
    b"": ("utf-8", "surrogateescape"),
}
"""By byte-order mark. Each writes back whatever it could not decode."""


@contextmanager
def changing(path: Path) -> Iterator[None]:
    """Turns a failure into a line for the person."""
    try:
        yield
    except ValueError as error:
        raise HabitusError(f"{path} was left as it is: {error}. Correct it and try again.") from None
    except OSError as error:
        raise HabitusError(f"{path} was left as it is: {error.strerror or error}. Check it and try again.") from None


class PendingFile:
    """One file's text. Its encoding, byte-order mark, permissions and any link to it survive a `save`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.real = Path(os.path.realpath(path))
        self.existed = self.real.exists()
        if self.real.is_symlink():
            raise ValueError("it is a link that leads back to itself")
        if self.existed and not self.real.is_file():
            raise ValueError("it is not a file")
        self._data = self.real.read_bytes() if self.existed else b""
        self.mode = stat.S_IMODE(self.real.stat().st_mode) if self.existed else 0o600
        self._mark = next(filter(self._data.startswith, _CODECS))
        try:
            self.original = self._data[len(self._mark) :].decode(*_CODECS[self._mark])
        except UnicodeDecodeError:
            raise ValueError("it is UTF-16 that was cut short") from None
        if "\0" in self.original:
            raise ValueError("it holds NUL bytes, so it is not UTF-8 text")
        self.text = self.original
        self.delete = False

    @property
    def changed(self) -> bool:
        return self.text != self.original or (self.delete and self.existed)

    def missing_folders(self) -> list[Path]:
        return [folder for folder in self.real.parents if not folder.exists()]

    def check_writable(self) -> None:
        # Replacing a file needs no permission on the file itself, so its owner's wish is checked here.
        if self.changed and self.existed and not (self.mode & stat.S_IWUSR and os.access(self.real, os.W_OK)):
            raise ValueError("it is read-only")

    def save(self) -> None:
        self.check_writable()
        if self.delete:
            self.real.unlink(missing_ok=True)
        elif self.changed:
            self._write(self._mark + self.text.encode(*_CODECS[self._mark]))

    def restore(self) -> None:
        with suppress(OSError):
            if self.existed:
                self._write(self._data)
            else:
                self.real.unlink(missing_ok=True)

    def diff(self) -> str:
        """Only the changed lines, and redacted, since the lines around them may hold keys."""
        from difflib import unified_diff

        from habitus.text.redact import redact

        before, after = self.original.splitlines(), self.text.splitlines()
        names = str(self.path) if self.existed else "(new file)", "(deleted)" if self.delete else str(self.path)
        lines = list(unified_diff(before, after, *names, n=0, lineterm=""))
        shown = [*lines[:2], *(redact(line)[0] for line in _only_differences(lines[2:]))]
        return visible("".join(f"{line}\n" for line in shown)).encode(errors="replace").decode()

    def _write(self, data: bytes) -> None:
        if self.real.exists() and self.real.stat().st_nlink > 1:
            # Replacing it would part it from its other names.
            with self.real.open("r+b") as file:
                file.write(data)
                file.truncate()
        else:
            write_atomic(self.real, data, self.mode)


def _only_differences(lines: list[str]) -> Iterator[str]:
    """A line that only gains or loses a comma is dropped, and of a one-line file only the changed part is kept."""
    removed = {line[1:].rstrip(",") for line in lines if line.startswith("-")}
    added = {line[1:].rstrip(",") for line in lines if line.startswith("+")}
    if len(lines) == 3 and len(removed) == len(added) == 1:
        old, new = lines[1][1:], lines[2][1:]
        start = len(os.path.commonprefix([old, new]))  # noqa: RUF071
        end = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
        parts = {"-": old[start : len(old) - end], "+": new[start : len(new) - end]}
        yield from (lines[0], *(f"{sign}…{part}…" for sign, part in parts.items() if part))
        return
    theirs = {line for line in removed & added if line.strip(" \t{}[]")}
    yield from (line for line in lines if line[1:].rstrip(",") not in theirs)
