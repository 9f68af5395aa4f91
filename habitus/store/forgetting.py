"""Carrying out a forget: the statements go, and their words are blanked wherever the store holds them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from habitus.store.db.identifiers import fingerprint
from habitus.store.tables.every import Tables
from habitus.text.strings import BLANK, CJK

if TYPE_CHECKING:
    from habitus.model import Event, Statement, Verdict

_PIECE = re.compile(r"[^\n.!?:\"“”`。！？：「」]{4,}")
_NEVER = datetime.min.replace(tzinfo=UTC)
_EDGES = " \t\n.,;:!?。，；：！？"


def covers(verdict: Verdict, statement: Statement) -> bool:
    """A tombstone covers the sentences that it names, and the same words said before it."""
    if verdict.ruling != "forget" or statement.key in verdict.spares:
        return False
    if any(statement.span.overlaps(span) for span in verdict.targets):
        return True
    worded = {fingerprint(statement.text), fingerprint(statement.quote)}
    # Only the person can bring it back: not a model's proposal, nor a rule file that was saved again.
    said_again = statement.at > verdict.at and statement.origin not in ("proposed", "rule_file")
    return not said_again and not worded.isdisjoint(verdict.fingerprints)


def covered(store: Tables, verdict: Verdict) -> list[Statement]:
    named = store.statements.in_messages({span.message for span in verdict.targets})
    suspects = {s.key: s for s in (*named, *store.statements.worded(verdict.fingerprints))}
    return [statement for statement in suspects.values() if covers(verdict, statement)]


def spared(statement: Statement, verdicts: Iterable[Verdict]) -> Statement:
    """A statement that shared its sentence with a forgotten one quotes only its own part."""
    if any(fingerprint(statement.quote) in v.fingerprints for v in verdicts if statement.key in v.spares):
        return statement.model_copy(update={"quote": statement.text})
    return statement


def blank(text: str, phrases: Iterable[str]) -> str:
    """`text`, as long as it was, without the phrases."""
    for phrase in sorted(phrases, key=len, reverse=True):
        text = _pattern(phrase).sub(lambda found: BLANK * len(found[0]), text)
    return text


class Tombstones:
    """Blanks a forgotten sentence in what was said before the forget but is read after it."""

    def __init__(self, store: Tables) -> None:
        self._until = {words: verdict.at for verdict in store.verdicts.forgets() for words in verdict.fingerprints}
        self._latest = max(self._until.values(), default=None)

    def cover(self, event: Event) -> Event:
        """Not the person's own messages, which the extractor must see to keep what shares their sentences."""
        if self._latest is None or event.at > self._latest or event.role not in ("assistant", "tool_call"):
            return event
        found = [
            piece for piece in _PIECE.findall(event.text) if event.at <= self._until.get(fingerprint(piece), _NEVER)
        ]
        return (
            event.model_copy(update={"text": blank(event.text, [piece.strip() for piece in found])}) if found else event
        )


def erase(store: Tables, verdict: Verdict, statements: Collection[Statement]) -> None:
    phrases = {phrase for s in statements for text in (s.quote, s.text) if (phrase := text.strip(_EDGES))}
    store.statements.remove([statement.key for statement in statements])
    if not phrases:
        return
    store.erasures.note(phrases)
    # Another memory that says more in the same words keeps its evidence.
    kept: dict[str, list[Statement]] = defaultdict(list)
    for other in list(store.statements.all()):
        if blank(other.text, phrases) != other.text:
            kept[other.message].append(other)
        elif other.at <= verdict.at and blank(other.quote, phrases) != other.quote:
            store.statements.put(other.model_copy(update={"quote": other.text}), link=False)

    def change(message: str, text: str) -> str:
        blanked = blank(text, phrases)
        for other in kept.get(message, ()):
            blanked = blanked[: other.start] + text[other.start : other.end] + blanked[other.end :]
        return blanked

    store.journal.rewrite(phrases, max(verdict.at, *(s.at for s in statements)), change)


@lru_cache(maxsize=256)
def _pattern(phrase: str) -> re.Pattern[str]:
    letter = f"[^\\W{CJK}]"
    start, end = (bool(re.match(letter, edge)) for edge in (phrase[0], phrase[-1]))
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(f"(?<!{letter})" * start + words + f"(?!{letter})" * end, re.IGNORECASE)
