"""What the web chats' exports share: a huge JSON list of conversations, alone or in a zip, each a tree of messages."""

from __future__ import annotations

import codecs
import io
import json
import re
import zlib
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source, UnreadableLogError
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.limits import MAX_RECORD_BYTES, MEGABYTE, check_expansion, check_values
from habitus.sources.parsing.streams import HEAD_BYTES, modified, open_log, read_head
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import Json

_ZIP = b"PK\x03\x04"
_MEMBER = re.compile(r"(?:^|/)conversations(?:-\d++)?\.json$")
_BOUNDARY_CHARS = 200
_BETWEEN = re.compile(r"[\s,\[\]]*+")


class Export(Source):
    """Reads a web chat's data export. It is downloaded by hand, so it has no usual place."""

    @abstractmethod
    def is_export(self, head: bytes) -> bool: ...

    @abstractmethod
    def read_conversation(self, out: Transcript, conversation: Json) -> None: ...

    def roots(self, places: Places) -> list[Path]:
        return []

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "**/conversations.json", "**/conversations-*.json")

    def read_rest(self, out: Transcript, path: Path) -> None:
        """Read what the file or zip holds besides conversations."""

    def recognises(self, path: Path, head: bytes) -> bool:
        return self.has_conversations(path, head)

    def has_conversations(self, path: Path, head: bytes) -> bool:
        if not head.startswith(_ZIP):
            return self.is_export(head)
        with closing(_streams(path)) as streams:
            return any(self.is_export(stream.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)) for stream in streams)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        import zipfile

        out = Transcript(self.name, modified(path))
        out.command_marks = ""
        try:
            if read_head(path, len(_ZIP)) == _ZIP:
                with zipfile.ZipFile(path) as archive:
                    sizes = [member.file_size for member in archive.infolist() if _MEMBER.search(member.filename)]
                check_expansion(path.stat().st_size, sum(sizes))
            self.read_rest(out, path)
            for stream in _streams(path) if self.has_conversations(path, read_head(path)) else ():
                for conversation in _items(stream, out):
                    out.attempt(self.read_conversation, out, conversation)
                    if out.full:
                        yield out.batch({})
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            yield out.batch({})
            raise UnreadableLogError(f"the zip is damaged or encrypted ({error}); download it again") from error
        yield out.batch({})


def _streams(path: Path) -> Generator[IO[bytes], None, None]:
    if read_head(path, len(_ZIP)) != _ZIP:
        with open_log(path) as stream:
            yield stream
        return
    import zipfile

    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if _MEMBER.search(member.filename)]
        for member in sorted(members, key=lambda member: member.filename):
            with archive.open(member) as stream:
                yield stream


def _items(stream: IO[bytes], out: Transcript) -> Iterator[Any]:
    """The items of a JSON list, one in memory at a time.

    The standard decoder does the parsing because streaming parsers stop at half an emoji, which real exports hold.
    """
    reader = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
    decoder, text, position = json.JSONDecoder(strict=False), "", 0
    while True:
        position = between.end() if (between := _BETWEEN.match(text, position)) else position
        try:
            item, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            text, position = text[position:], 0
            if more := reader.read(min(max(MEGABYTE, len(text)), max(MAX_RECORD_BYTES - len(text), 0))):
                text += more
                with suppress(ValueError):
                    check_values(text)
                    continue
            if not text:
                return
            out.skipped["conversation that is damaged, cut short or too large"] += 1
            # Conversations all open with the same field, which is how the next one is found.
            opening = re.match(r'\{\s*+"\w++"', text)
            if not opening:
                return
            boundary = re.compile(r"\}\s*+,\s*+(?=" + re.escape(opening[0]) + ")")
            while not (following := boundary.search(text)):
                if not (more := reader.read(MEGABYTE)):
                    return
                text = text[-_BOUNDARY_CHARS:] + more
            position = following.end()
        else:
            yield item


def live_branch(nodes: Mapping[Any, Json], leaf: Any, parent_of: Callable[[Json], Any]) -> list[Any]:
    """The ids from the root to `leaf`. The other branches were edited away or answered again."""
    branch: dict[Any, None] = {}
    while leaf in nodes and leaf not in branch:
        branch[leaf] = None
        leaf = parent_of(nodes[leaf])
    return list(reversed(branch))
