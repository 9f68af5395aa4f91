"""Carrying out a forget: the statements go, and their words are blanked wherever the store holds them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from habitus.store.db.fulltext import keywords
from habitus.store.db.identifiers import fingerprint
from habitus.store.tables.every import Tables
from habitus.store.tables.journal import Selection
from habitus.text.strings import BLANK, CJK, terms

if TYPE_CHECKING:
    from habitus.model import Event, Statement, Verdict

_PIECE = re.compile(r"[^\n.!?:\"“”`。！？：「」]{4,}")
_SENTENCE = re.compile(r"(?:[^\n.!?。！？]|[.!?](?=\w))++")
_BETWEEN_WORDS = r"(?:[^\w░]|_|(?<=\\)[nrt])"
"""Punctuation, markup and escapes, which a copy may add or change."""
_LEAST_ECHO_WORDS = 4
_NEVER = datetime.min.replace(tzinfo=UTC)
_EDGES = " \t\n.,;:!?。，；：！？"


def covers(verdict: Verdict, statement: Statement) -> bool:
    """Whether a forget covers the statement: it names its sentence, or the same words were said before it."""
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
    for phrase in sorted(filter(None, phrases), key=len, reverse=True):
        text = _pattern(phrase).sub(lambda found: BLANK * len(found[0]), text)
    return text


class Tombstones:
    """Blanks a forgotten sentence in what was said before the forget but is read after it."""

    def __init__(self, store: Tables) -> None:
        self._until = {words: verdict.at for verdict in store.verdicts.forgets() for words in verdict.fingerprints}
        self._latest = max(self._until.values(), default=None)

    def cover(self, event: Event) -> Event:
        """Not the person's own messages, which the extractor must see to keep what shares their sentences."""
        if self._latest is None or event.at > self._latest or event.role == "human":
            return event
        pieces = {*_PIECE.findall(event.text), *_SENTENCE.findall(event.text)}
        found = [piece for piece in pieces if event.at <= self._until.get(fingerprint(piece), _NEVER)]
        return (
            event.model_copy(update={"text": blank(event.text, [piece.strip(_EDGES) for piece in found])})
            if found
            else event
        )


def erase(store: Tables, verdict: Verdict, statements: Collection[Statement]) -> None:
    phrases = {phrase for s in statements for text in (s.quote, s.text) if (phrase := text.strip(_EDGES))}
    store.statements.remove([statement.key for statement in statements])
    if not phrases:
        return
    until = max(verdict.at, *(s.at for s in statements))
    phrases |= _echoes(store, statements, until)
    store.erasures.note(phrases)
    blank_everywhere(store, phrases, until)


def blank_everywhere(store: Tables, phrases: Collection[str], until: datetime) -> None:
    """Blank the phrases in the journal and in other statements' quotes, up to `until`."""
    # Another memory that says more in the same words keeps its evidence.
    kept: dict[str, list[Statement]] = defaultdict(list)
    for other in list(store.statements.all()):
        if blank(other.text, phrases) != other.text:
            kept[other.message].append(other)
        elif other.at <= until and blank(other.quote, phrases) != other.quote:
            store.statements.put(other.model_copy(update={"quote": other.text}), link=False)

    def change(message: str, text: str) -> str:
        blanked = blank(text, phrases)
        for other in kept.get(message, ()):
            blanked = blanked[: other.start] + text[other.start : other.end] + blanked[other.end :]
        return blanked

    store.journal.rewrite(phrases, until, change)


def _echoes(store: Tables, statements: Collection[Statement], until: datetime) -> set[str]:
    """The assistants' sentences that say the same in nearly the same words, such as "Noted: you are ..."."""
    echoes = set()
    for text, message in {(statement.text, statement.message) for statement in statements}:
        words = _stems(text)
        said = store.journal.get(message)
        # The answer to a sentence needs less of it to give it away than a reply elsewhere does.
        replies = [(reply, 0.5) for reply in (store.journal.after(said, "assistant", 2) if said else ())]
        if len(words) >= _LEAST_ECHO_WORDS:
            found = store.journal.search(text, Selection(roles=["assistant"], until=until), 50)
            replies += [(reply, 0.75) for reply in found]
        for reply, share in replies:
            for sentence in _SENTENCE.findall(reply.text):
                if len(terms(sentence)) > 2 and len(words & _stems(sentence)) >= max(len(words) * share, 1):
                    echoes.add(sentence.strip(_EDGES))
    return echoes


def _stems(text: str) -> set[str]:
    return {word[:5] for word in keywords(text) if len(word) > 1}


@lru_cache(maxsize=256)
def _pattern(phrase: str) -> re.Pattern[str]:
    """Finds the phrase's words in their order, as whole words, whatever stands between them."""
    letter = f"[^\\W_{CJK}]"
    words = re.findall(f"[{CJK}]|{letter}++[+#]*+", phrase) or [phrase]
    start, end = (bool(re.match(letter, edge)) for edge in (words[0][0], words[-1][-1]))
    spelled = re.escape(words[0])
    for previous, word in pairwise(words):
        least = int(bool(re.match(letter, previous[-1]) and re.match(letter, word)))
        spelled += f"{_BETWEEN_WORDS}{{{least},40}}{re.escape(word)}"
    return re.compile(rf"(?:(?<!{letter})|(?<=\\[nrt]))" * start + spelled + f"(?!{letter})" * end, re.IGNORECASE)
