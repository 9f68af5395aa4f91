"""Reading a JSON Lines log from where the last pass stopped."""

from __future__ import annotations

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import IO

from habitus.sources.base import Batch, Cursor, UnreadableLogError
from habitus.sources.parsing.limits import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES, MEGABYTE, check_document
from habitus.sources.parsing.streams import modified, open_log
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import Json, embedded

_CHECKED_BYTES = 1024
_NOT_A_RECORD = "line that is not a JSON object"


def resume(stream: IO[bytes], cursor: Cursor | None) -> int:
    """Move to the cursor's offset and return it; 0 if the file has since been cut short or replaced."""
    if not cursor or not stream.seekable() or "offset" not in cursor:
        return 0
    offset: int = cursor["offset"] if position(stream, cursor["offset"])["check"] == cursor.get("check") else 0
    return stream.seek(offset)


def position(stream: IO[bytes], offset: int) -> Cursor:
    """An offset, with a checksum of the file's first bytes and of those just before the offset."""
    if not stream.seekable():
        return {}
    here, size, check = stream.tell(), min(offset, _CHECKED_BYTES), 0
    for start in (0, offset - size):
        stream.seek(start)
        check = zlib.crc32(stream.read(size), check)
    stream.seek(here)
    return {"offset": offset, "check": check}


def sized_lines(stream: IO[bytes], transcript: Transcript) -> Iterator[tuple[bytes, int]]:
    """Each line and its size. One over the limit is counted, and given as a blank line without being held."""
    while line := stream.readline(MAX_RECORD_BYTES):
        size = len(line)
        if size == MAX_RECORD_BYTES and not line.endswith(b"\n"):
            while not line.endswith(b"\n"):
                if not (line := stream.readline(MEGABYTE)):
                    return
                if (size := size + len(line)) > MAX_DOCUMENT_BYTES:
                    raise UnreadableLogError(f"it goes on for {MAX_DOCUMENT_BYTES // MEGABYTE} MB with no line end")
            transcript.skipped[f"line over {MAX_RECORD_BYTES // MEGABYTE} MB"] += 1
            line = b"\n"
        yield line, size


def all_records(path: Path, transcript: Transcript) -> Iterator[Json]:
    """The records of a JSON Lines log that is rewritten, and so has no offset to keep."""
    with open_log(path) as stream:
        held = 0
        for line, _ in sized_lines(stream, transcript):
            check_document(held := held + len(line))
            if isinstance(record := embedded(line), dict):
                yield record
            elif line.endswith(b"\n") and not line.isspace():
                transcript.skipped[_NOT_A_RECORD] += 1


class LineReader(Transcript, ABC):
    """One pass over one log. A subclass turns each record into events."""

    def __init__(self, tool: str, path: Path) -> None:
        super().__init__(tool, modified(path))
        self.path = path
        self._offset = 0
        self.state: Json = {}
        """What a later pass must know of the lines before it. It is stored, so it holds no message text."""

    @abstractmethod
    def take(self, record: Json) -> None: ...

    def is_bookkeeping(self, line: bytes) -> bool:
        """Whether the line can be passed over without parsing it."""
        return False

    def ahead(self, size: int) -> bytes:
        """The bytes from the current line on, for a record that only a later one explains."""
        with open_log(self.path) as stream:
            if stream.seekable():
                stream.seek(self._offset)
            return stream.read(size)

    def batches(self, cursor: Cursor | None) -> Iterator[Batch]:
        with open_log(self.path) as stream:
            self._offset = resume(stream, cursor)
            if self._offset and cursor:
                self.session, self.project, at, self.headless, self.subagent = cursor["context"]
                self.state = deepcopy(cursor["state"])
                self.guess_time(at)
            try:
                for line, size in sized_lines(stream, self):
                    if not self._consume(line):
                        break
                    self._offset += size
                    if self.full:
                        yield self.batch(self._cursor(stream))
            except UnreadableLogError:
                yield self.batch(self._cursor(stream))
                raise
            yield self.batch(self._cursor(stream))

    def _consume(self, line: bytes) -> bool:
        """False for a last line that is still being written. One that lacks only its line end is whole."""
        ended = line.endswith(b"\n")
        if ended and (self.is_bookkeeping(line) or line.isspace()):
            return True
        if isinstance(record := embedded(line), dict):
            self.attempt(self.take, record)
            return True
        if ended:
            self.skipped[_NOT_A_RECORD] += 1
        return ended

    def _cursor(self, stream: IO[bytes]) -> Cursor:
        context = [self.session, self.project, self.at.isoformat(), self.headless, self.subagent]
        return position(stream, self._offset) | {"context": context, "state": deepcopy(self.state)}
