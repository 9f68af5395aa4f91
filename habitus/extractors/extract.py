"""Messages in, findings out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from habitus.extractors.describe import finding_of, stated_kind, stated_scope
from habitus.extractors.encoder import Encoder, Vectors
from habitus.extractors.message import Message, parse
from habitus.extractors.rules import CUES
from habitus.model import Finding

__all__ = ["VERSION", "Explanation", "Extractor", "Feedback", "Message"]

VERSION = "rules-1"


@dataclass
class Feedback:
    accepted: Vectors
    rejected: Vectors


@dataclass
class Explanation:
    text: str
    finding: Finding | None
    score: float | None
    reasons: list[str]


class Extractor:
    def __init__(self, encoder: Callable[[], Encoder], model: str) -> None:
        self._encoder = encoder
        self.limitation: str | None = None

    def extract(self, messages: Sequence[Message], feedback: Feedback | None = None) -> list[list[Finding]]:
        return [[each.finding for each in self.explain(message, feedback) if each.finding] for message in messages]

    def explain(self, message: Message, feedback: Feedback | None = None) -> list[Explanation]:
        parsed = parse(message)
        found = [Explanation(piece.text, None, None, [piece.cut or ""]) for piece in parsed.cut]
        for sentence in parsed.sentences:
            piece, reading, finding = sentence.piece, sentence.reading, None
            if reading.explicit or (len(reading.rules.intersection(CUES)) > 1 and not reading.doubts):
                sure = reading.explicit and not (message.headless or piece.suspect or "[redacted:" in piece.text)
                kind = stated_kind(reading) or "preference"
                scope = stated_scope(reading, kind, message.project_name) or "user"
                update = {"start": piece.start, "end": piece.end, "strength": "active" if sure else "candidate"}
                finding = finding_of(reading, kind, scope, message.topic).model_copy(update=update)
            found.append(Explanation(piece.text, finding, finding.score if finding else None, reading.reasons))
        return found
