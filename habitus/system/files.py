"""Writing files so that nobody sees half of one. Hooks import this, so it needs only the standard library."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path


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
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=open_private) as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
