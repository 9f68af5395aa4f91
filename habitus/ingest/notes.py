"""Offers what a tool's model saved about the person as candidates. A model wrote it, so it never goes active."""

from __future__ import annotations

from collections.abc import Iterable

from habitus.extractors.language.describe import describe
from habitus.model import MAX_MEMORY_CHARS, Event, Finding, Statement
from habitus.store.db.identifiers import statement_of
from habitus.text.strings import terms

_UNREVIEWED = {"strength": "candidate", "score": 0.5, "habit_forming": False, "scope": "user"}


def candidates(notes: Iterable[Event], device: str) -> list[Statement]:
    """A statement for each cleaned note that fits in a memory."""
    statements = []
    for note in notes:
        if terms(note.text) and len(note.text) <= MAX_MEMORY_CHARS:
            span = {"start": 0, "end": len(note.text), "text": note.text}
            finding = Finding.model_validate(dict(describe(note.text, None)) | span | _UNREVIEWED)
            statements.append(statement_of(finding, note, "proposed", device))
    return statements
