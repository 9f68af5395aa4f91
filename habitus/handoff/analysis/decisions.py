"""The person's word on one subject."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from habitus.handoff.analysis.speech import Moment, Phrase, clipped
from habitus.handoff.contract import Origin

State = Literal["approved", "denied", "needs_check"]


@dataclass
class Decision:
    state: State
    subject: Phrase
    moment: Moment
    kind: str
    """How it came about: `prompt`, `request`, `answer`, `unanswered`, `unclear`, `conditional` or `withdrawn`."""
    note: str
    context: str = ""
    command: str | None = None
    """At a permission prompt, exactly what was asked."""
    listed: bool = True
    """A request such as `remove the unused import` is the task, and no approval worth a line."""
    done: bool = False
    spent: bool = False
    """It was carried out, and the person has spoken since."""
    carried_from: Origin | None = None


def quoted(label: str, said: Phrase) -> str:
    return f"{label}: “{clipped(said.text, 100)}”"
