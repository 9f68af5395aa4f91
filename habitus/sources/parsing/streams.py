"""Opening logs, whatever their encoding or compression, within limits on what is held in memory."""

from __future__ import annotations

import codecs
import io
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from habitus.sources.base import UnreadableLogError
from habitus.sources.parsing.limits import MEGABYTE, check_document, check_expansion
from habitus.sources.parsing.values import Json, embedded, objects, parse_json, string, text_in
from habitus.system.files import encoding_of

HEAD_BYTES = MEGABYTE // 4
NOT_A_FILE = "it is a pipe, a device or a folder, not a file"

_ZSTANDARD = b"\x28\xb5\x2f\xfd"


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _stream_of(chunks: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Chunks(chunks))


@contextmanager
def open_log(path: Path) -> Iterator[IO[bytes]]:
    """Open the file as UTF-8. The stream can seek only if that is how it is stored."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableLogError(NOT_A_FILE)  # Opening a pipe or a device could wait for ever.
    check_expansion(getattr(status, "st_blocks", status.st_size) * 512, status.st_size)
    with path.open("rb", buffering=1 << 16) as file:
        start = file.read(1 << 16)
        file.seek(0)
        chunks = iter(lambda: file.read(1 << 16), b"")
        if start.startswith(_ZSTANDARD):
            yield _stream_of(_decompressed(file, status.st_size))
        elif encoding_of(start) == "utf-16":
            yield _stream_of(piece.encode() for piece in codecs.iterdecode(chunks, "utf-16", "replace"))
        elif b"\n" not in start and b"\r" in start[:-1] and b"\0" not in start:
            yield _stream_of(chunk.replace(b"\r", b"\n") for chunk in chunks)
        else:
            yield file


def _decompressed(file: IO[bytes], packed: int) -> Iterator[bytes]:
    import zstandard

    reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)
    try:
        while chunk := reader.read(1 << 16):
            check_expansion(packed, reader.tell())
            yield chunk
    except zstandard.ZstdError as error:
        raise UnreadableLogError(f"its compression is damaged ({error})") from error


def decompressed_value(data: bytes) -> bytes:
    """A database value that is compressed with Zstandard. Raises ValueError if it is damaged or too large."""
    whole = bytearray()
    try:
        for chunk in _decompressed(io.BytesIO(data), len(data)):
            whole += chunk
            check_document(len(whole))
    except UnreadableLogError as error:
        raise ValueError(str(error)) from None
    return bytes(whole)


def read_head(path: Path, size: int = HEAD_BYTES) -> bytes:
    """The start of the file, as UTF-8 with no byte-order mark."""
    with open_log(path) as stream:
        return stream.read(size).removeprefix(codecs.BOM_UTF8)


def head_records(head: bytes) -> Iterator[Json]:
    """The whole JSON Lines records among a file's first lines."""
    for line in head.split(b"\n", 200)[:200]:
        try:
            record = parse_json(line) if line.lstrip().startswith(b"{") else None
        except ValueError:
            continue
        if isinstance(record, dict):
            yield record


def has_fields(head: bytes, opening: bytes, *names: str) -> bool:
    """Whether a JSON document opens so and has these fields. One quoted inside a string is escaped, so never fits."""
    return head.lstrip().startswith(opening) and all(re.search(rf'"{name}"\s*:'.encode(), head) for name in names)


def document_has_fields(head: bytes, opening: bytes, *names: str) -> bool:
    """Like `has_fields`, but never true of JSON Lines, whose many records can hold almost any field."""
    first, _, rest = head.lstrip().partition(b"\n")
    return has_fields(head, opening, *names) and not (rest.strip() and any(head_records(first)))


def read_text(path: Path) -> str:
    """The whole file."""
    with open_log(path) as stream:
        chunks = []
        while chunk := stream.read(MEGABYTE):
            chunks.append(chunk)
            check_document(len(chunks) * MEGABYTE)
    return text_in(b"".join(chunks))


def read_document(path: Path) -> Any:
    try:
        return parse_json(read_text(path))
    except ValueError as error:
        raise UnreadableLogError(f"it is not complete JSON ({error}); it is read again when it changes") from error


def neighbour_text(path: Path) -> str:
    """A file beside a log that says more about it. The log is read without it if it is absent."""
    try:
        return read_text(path) if path.is_file() else ""
    except (OSError, UnreadableLogError):
        return ""


def neighbour_json(path: Path) -> Any:
    return embedded(neighbour_text(path))


def listed_in(index: Path, key: str, name: str, *fields: str) -> Json:
    """`fields` of the item whose `key` is `name`, in a list of every conversation. It is parsed once, not for each."""
    try:
        status = index.stat()
    except OSError:
        return {}
    return _listing(index, (status.st_size, status.st_mtime_ns), key, fields).get(name, {})


@lru_cache(maxsize=4)
def _listing(index: Path, _version: tuple[int, int], key: str, fields: tuple[str, ...]) -> dict[str, Json]:
    items = objects(neighbour_json(index))
    return {string(item.get(key)): {field: item.get(field) for field in fields} for item in items}


def modified(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)
