"""The Markdown form of a pack."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import PureWindowsPath

from habitus.memory import Memory
from habitus.pack.escape import as_text
from habitus.text.credentials import mask_credentials
from habitus.text.strings import PACK_CLOSE, PACK_OPEN

INTRODUCTION = "Notes on what I said, agreed to or did in earlier work with AI tools. What I say now comes first."
_GENERAL = {"identity": "Who I am", "preference": "How I like to work", "decision": "What I have decided"}
_LOCAL = {"identity": "My part in {}", "preference": "How I work in {}", "decision": "What was decided in {}"}


def heading(memory: Memory) -> str:
    if memory.scope == "user":
        return f"\n## {_GENERAL[memory.kind]}\n"
    # A Windows path splits on both kinds of slash, and a project can come from another machine.
    name = as_text(PureWindowsPath(memory.project or "").name[:60])
    return f"\n## {_LOCAL[memory.kind].format(f'this project ({name})' if name else 'this project')}\n"


def line(memory: Memory, replaced: Sequence[Memory] = ()) -> str:
    """`replaced` are general memories that the model has been given elsewhere, and that do not hold here."""
    exceptions = "".join(f' (In this project, this replaces: "{other.text}")' for other in replaced)
    return f"- {as_text(mask_credentials(memory.text + exceptions))}\n"


def frame(body: str, *, introduce: bool) -> str:
    return f"{PACK_OPEN}\n{INTRODUCTION + chr(10) if introduce else ''}{body}\n{PACK_CLOSE}\n"


def place(memory: Memory) -> tuple[bool, int]:
    """Sorts memories into their sections: general before local, and who before how before what."""
    return memory.scope == "project", list(_GENERAL).index(memory.kind)


def sections(lines: Iterable[tuple[Memory, str]]) -> str:
    """`lines` are sorted by `place`."""
    groups = (list(group) for _, group in groupby(lines, key=lambda entry: place(entry[0])))
    return "".join(heading(group[0][0]) + "".join(text for _, text in group) for group in groups)
