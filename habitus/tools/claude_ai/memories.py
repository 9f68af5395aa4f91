"""The memories in a Claude.ai export: `memories.json`, or `memories/ACCOUNT.json` in a zip of their own."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from habitus.sources.parsing.limits import MAX_RECORD_BYTES
from habitus.sources.parsing.notes import single_notes
from habitus.sources.parsing.streams import has_fields, read_document, read_head
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import dig, embedded, mapping, objects, string

_MEMBER = re.compile(r"(?:^|/)memories(?:/[^/]+)?\.json$")


def has_memories(path: Path, head: bytes) -> bool:
    if not head.startswith(b"PK"):
        return (
            has_fields(head, b"", "(?:conversations_memory|project_memories|memory_files)")
            and head.lstrip()[:1] in b"[{"
        )
    with zipfile.ZipFile(path) as archive:
        return any(map(_MEMBER.search, archive.namelist()))


def read_memories(out: Transcript, path: Path) -> None:
    out.begin("memories", None)
    for document in _documents(out, path):
        for account in objects(document) or [mapping(document)]:
            files = [dig(file, "content") for file in objects(account.get("memory_files"))]
            for text in (
                account.get("conversations_memory"),
                *mapping(account.get("project_memories")).values(),
                *files,
            ):
                for note in single_notes(string(text)):
                    out.note(note)


def _documents(out: Transcript, path: Path) -> Iterator[Any]:
    if not read_head(path, 2).startswith(b"PK"):
        yield read_document(path)
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if _MEMBER.search(member.filename):
                document = embedded(archive.read(member)) if member.file_size <= MAX_RECORD_BYTES else None
                if not isinstance(document, dict | list):
                    out.skipped["file of memories that is damaged or too large"] += 1
                yield document
