"""What a run of reading and learning did."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Progress = Callable[[Literal["reading", "preparing", "learning"], int, int], None]
"""Told the stage, how much is done and the total: bytes while reading, messages while learning.

While the model is prepared, it is told the bytes of a download that is under way, and no total.
"""


def no_progress(stage: str, done: int, total: int) -> None:
    pass


@dataclass
class Tally:
    """The counts for one tool."""

    files: int = 0
    seen: int = 0
    """Typed messages met, those already in the journal too."""
    typed: int = 0
    memories: int = 0
    candidates: int = 0
    skipped: Counter[str] = field(default_factory=Counter)


@dataclass
class Report:
    tools: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    looked: dict[str, list[Path]] = field(default_factory=dict)
    conversations: set[tuple[str, str]] = field(default_factory=set)
    """The (tool, session) of each that grew."""
    unread: dict[Path, str] = field(default_factory=dict)
    """The first few logs that could not be read, each with the cause. `notes` names them too."""
    notes: list[str] = field(default_factory=list)
    failure: str | None = None
    """Why extraction could not finish. The journal is kept, and the next run goes on."""
