"""Decodes files, and writes them so that nobody sees half of one. Hooks import this: standard library only."""

from __future__ import annotations

import codecs
import os
import time
from collections.abc import Iterable
from pathlib import Path

_BUSY_SECONDS = 1.0


def encoding_of(start: bytes) -> str:
    """The codec of a text that starts so: UTF-16 if it has that byte-order mark, else UTF-8. Nothing is guessed."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def decode(data: bytes, errors: str = "strict") -> str:
    """The text in `data`, without its byte-order mark. Raises UnicodeDecodeError, a ValueError, for other encodings."""
    return data.decode(encoding_of(data), errors)


def private_folder(folder: Path) -> Path:
    """Create `folder`, and each missing parent, for its owner alone."""
    if not folder.is_dir():
        private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def open_private(name: str, flags: int) -> int:
    """An `opener` for files that only their owner may read."""
    return os.open(name, flags, 0o600)


def write_atomic(path: Path, content: bytes | str, mode: int = 0o600) -> bool:
    """Replace the file, or what it links to, in one step. False if it already held `content`."""
    data = content.encode() if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return False
    write_chunks(path, [data], mode)
    return True


def write_chunks(path: Path, chunks: Iterable[bytes], mode: int = 0o600) -> None:
    target = Path(os.path.realpath(path))
    private_folder(target.parent)
    temporary = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=open_private) as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        temporary.chmod(mode)
        replace_file(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def replace_file(new: Path, target: Path) -> None:
    """Move `new` over `target`. Windows refuses while any process reads the target, so there it waits a little."""
    deadline = time.monotonic() + (_BUSY_SECONDS if os.name == "nt" else 0)
    while True:
        try:
            new.replace(target)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)
        else:
            return
