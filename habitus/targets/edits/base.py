"""What an edit is."""

from __future__ import annotations

import json
import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HOOK_MODULE = "habitus.ui.hook"

Undo = dict[str, Any]
"""What an exact undo needs to know, as JSON: white space and counts, never the file's own content."""


class OccupiedError(Exception):
    """The person has something of their own in that place. It stays, and the edit is skipped."""


@dataclass(frozen=True)
class Edit(ABC):
    """A change to one file's text. Its methods raise ValueError if the text does not parse."""

    path: Path

    @property
    def identity(self) -> tuple[str, ...]:
        """Two edits with one identity are versions of the same change."""
        return type(self).__name__, str(self.path), *getattr(self, "keys", ())

    @property
    def real_identity(self) -> tuple[str, ...]:
        """The identity, with any link in the path followed."""
        kind, path, *rest = self.identity
        return kind, os.path.realpath(path), *rest

    @abstractmethod
    def apply(self, text: str, pack: str) -> tuple[str, Undo]:
        """Make the change, or bring it up to date. A missing file is an empty text."""

    @abstractmethod
    def undo(self, text: str, undo: Undo) -> str:
        """Take the change out, and leave whatever else has been written since."""

    @abstractmethod
    def is_in(self, text: str) -> bool: ...


def is_unicode(text: str) -> bool:
    """Whether all of a file decoded. A byte that did not is carried as a lone surrogate, to be written back."""
    return not re.search("[\ud800-\udfff]", text)


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def gap_after(text: str) -> str:
    """What leaves one blank line between `text` and something appended to it."""
    return newline_of(text) * (0 if not text else 1 if text.endswith("\n") else 2)


def spellings(written: str) -> tuple[str, str]:
    """With each kind of line end, since an editor or git may have converted the file after we wrote it."""
    plain = written.replace("\r\n", "\n")
    return plain.replace("\n", "\r\n"), plain


def span_of(written: str, text: str) -> tuple[int, int] | None:
    return next(((at, at + len(form)) for form in spellings(written) if (at := text.find(form)) >= 0), None)


def cut_appended(text: str, start: int, end: int, gap: str) -> str:
    """Remove a stretch of whole lines, and the gap that was put before it."""
    before, after, newline = text[:start], text[end:], newline_of(text[start:end])
    trimmed = before.removesuffix(newline * gap.count("\n"))
    if trimmed != before and not trimmed.endswith("\n") and (after or gap.count("\n") == 1):
        trimmed += newline
    return trimmed + after


def starts_habitus(value: object) -> bool:
    """Whether a setting runs our hook or server, which holds even when our record of it was lost."""
    written = json.dumps(value, default=str)
    return HOOK_MODULE in written or '"-P", "-m", "habitus", "mcp"' in written
