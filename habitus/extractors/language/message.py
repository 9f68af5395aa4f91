"""What the extractor is given, and the sentences that it makes of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from habitus.extractors.language.files import main_language
from habitus.extractors.language.rules import Reading, read
from habitus.extractors.language.sentences import Piece, pieces

BARE_HEADING_CHARS = 32
MOST_SENTENCES = 120
"""A longer message is mostly a paste, and the person's own words are at its ends."""


@dataclass
class Message:
    text: str
    before: str = ""
    """The end of the assistant's previous turn."""
    headless: bool = False
    """A script may have written it, so it gives no more than candidates."""
    project_name: str | None = None
    topic: Callable[[], str] = str
    """Finds what the conversation is about. Only a decision needs that."""
    previous: tuple[str, ...] = ()
    """The person's last few typed messages in the conversation."""


@dataclass(frozen=True)
class Sentence:
    piece: Piece
    reading: Reading
    language: str


@dataclass(frozen=True)
class Parsed:
    message: Message
    sentences: list[Sentence]
    cut: list[Piece]


def parse(message: Message) -> Parsed:
    found = pieces(message.text, message.before)
    cut, own = [piece for piece in found if piece.cut], [piece for piece in found if not piece.cut]
    if len(own) > MOST_SENTENCES:
        half = MOST_SENTENCES // 2
        start, end = own[half].start, own[-half - 1].end
        cut = [piece for piece in cut if not start <= piece.start < end]
        cut.append(Piece(start, end, message.text[start:end], "it is the middle of a very long message"))
        own = own[:half] + own[-half:]
    return Parsed(message, [Sentence(piece, _reading(piece), main_language(piece.text)) for piece in own], cut)


def _reading(piece: Piece) -> Reading:
    """The items under a bare "From now on:" are standing instructions too."""
    reading = read(piece.text)
    if 0 < len(piece.heading) <= BARE_HEADING_CHARS and read(piece.heading).has("standing"):
        return replace(reading, rules=reading.rules | {"standing"})
    return reading
