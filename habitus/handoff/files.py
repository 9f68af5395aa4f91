"""The files through which handoffs and hooks meet. Hooks import this, so it needs only the standard library."""

from __future__ import annotations

import json
import os
import unicodedata
from pathlib import Path
from typing import Any

from habitus.system.quick_hash import sha256_hex

FOLDER, MARKDOWN, TWIN = ".habitus", "HANDOFF.md", "handoff.json"
_LARGEST = 20 << 20


class HandoffFiles:
    def __init__(self, folder: Path) -> None:
        self.requests = folder / "requests"
        self.workspaces = folder / "workspaces"
        self._conversations = folder / "conversations"

    def copy(self, tool: str, session: str) -> Path:
        """A conversation's own handoff. Hooks give this, never the file in the workspace."""
        return self._conversations / f"{digest(ascii((tool, session)).encode())}.md"

    def asked(self, tool: str, session: str) -> Path:
        """Holds the name of the request that was made before its latest compaction."""
        return self.copy(tool, session).with_suffix(".asked")

    def told(self, tool: str, session: str) -> Path:
        """Names the conversation whose handoff this one was given."""
        return self.copy(tool, session).with_suffix(".told")

    def placed(self, workspace: str | Path) -> Path:
        """Says whose handoff we last wrote in a workspace, and the digests of its two files."""
        return self.workspaces / f"{digest(os.fsencode(os.path.normcase(workspace)))}.json"

    def unannounced(self, workspace: str | Path) -> Path:
        """There until a start in that workspace has been told."""
        return self.placed(workspace).with_suffix(".new")


def digest(content: bytes) -> str:
    return sha256_hex(content)[:32]


def text_of(content: bytes) -> str:
    """The same whichever way an editor or git has saved it since."""
    text = content.decode(json.detect_encoding(content), "replace")
    return unicodedata.normalize("NFC", "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines()))


def text_digest(content: bytes) -> str:
    return digest(text_of(content).encode())


def read_record(path: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def read_placed(workspace: Path, name: str) -> bytes | None:
    """A file in `.habitus/`. A link may have come with the repository, so none is followed."""
    path = workspace / FOLDER / name
    try:
        plain = not path.parent.is_symlink() and not path.is_symlink() and path.is_file()
        return path.read_bytes() if plain and path.stat().st_size <= _LARGEST else None
    except OSError:
        return None
