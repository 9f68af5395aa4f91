"""Notes which memories each connected tool is being given. The journal cannot say: it keeps no copy of a pack."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from habitus.context import Context
from habitus.memory import Memory
from habitus.pack import render
from habitus.system.clock import microseconds, now

_OVERRIDING = " (In this project, this replaces: "


def note_deliveries(context: Context, memories: Sequence[Memory]) -> None:
    """Call it when the packs have been written."""
    paths = context.paths
    lines: dict[str, set[str]] = {}
    for file in paths.packs.glob("*/*.md"):
        if file.parent != paths.tool_packs(None):
            with suppress(OSError):
                written = file.read_text(encoding="utf-8").splitlines()
                lines.setdefault(file.parent.name, set()).update(line.partition(_OVERRIDING)[0] for line in written)
    given = {memory.id: render.line(memory).rstrip("\n") for memory in memories} if lines else {}
    packed = {tool: {memory for memory, line in given.items() if line in held} for tool, held in lines.items()}
    context.store.guarding.note_packs(packed, microseconds(now()))
