"""Picks the typed sentences of a project that are worth a strong model's reading."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from habitus.context import Context
from habitus.extractors.detect.filter import Filter
from habitus.extractors.detect.judge import obstacle_to
from habitus.extractors.embedding.weights import shipped_weights
from habitus.extractors.history.worth import log_odds
from habitus.extractors.language.message import Message, parse
from habitus.model import Event, Finding, Memory, Statement
from habitus.store.db.identifiers import fingerprint, statement_of
from habitus.store.tables.branchings import API_TOOL
from habitus.store.tables.journal import Selection
from habitus.text.credentials import has_credential

QUOTES_A_REQUEST = 200
_SHARE, _MOST_QUOTES = 0.2, 1000
"""Of a long history's sentences, this share is sent, up to so many a project."""
_NEWEST_MESSAGES = 1500
"""Of older ones, only what the extractor kept is considered."""
_SAME_WORDS = 3
"""The same words are sent from at most so many conversations."""
_SHOWN_FIRST, _KEPT_FIRST = 100.0, 1.0


class Quote(NamedTuple):
    """A typed sentence. It is a statement already, or becomes one if a line cites it."""

    id: str
    statement: Statement
    project: str
    promise: float
    memory: Memory | None


def quote_id(message: str, start: int) -> str:
    """Short, and the same in every store that holds the message, so that a reply can be applied at any time."""
    return "q" + base64.b32encode(hashlib.sha256(f"{message} {start}".encode()).digest()).decode().lower()[:6]


def quotes_of(context: Context, project: str, *, every: bool = False) -> list[Quote]:
    """The most promising first. What the person has ruled on, or has since changed, is not among them.

    With `every`, the unpromising ones and the repeats come too.
    """
    found = sorted(_open_sentences(context, project), key=lambda quote: (-quote.promise, quote.id))
    if every:
        return found
    conversations: dict[str, set[str]] = defaultdict(set)
    chosen = []
    for quote in found:
        seen = conversations[fingerprint(quote.statement.quote)]
        if _is_shown(quote.memory) or (quote.statement.session not in seen and len(seen) < _SAME_WORDS):
            seen.add(quote.statement.session)
            chosen.append(quote)
    return chosen[: min(max(QUOTES_A_REQUEST, int(_SHARE * len(chosen))), _MOST_QUOTES)]


def _open_sentences(context: Context, project: str) -> Iterator[Quote]:
    store, sources = context.store, context.settings.sources
    typed = [
        event
        for event in store.journal.events(Selection(projects=context.roots_of(project), roles=["human"]))
        if event.tool not in (API_TOOL, *sources.exclude_tools) and (sources.trust_headless or not event.headless)
    ]
    kept: dict[str, list[Statement]] = defaultdict(list)
    for statement in store.statements.in_messages([event.key for event in typed]):
        kept[statement.message].append(statement)
    scorer, quoted = Filter(shipped_weights("weights")), Counter[str]()
    for place, event in enumerate(reversed(typed)):
        starts = set()
        for said in sorted(kept[event.key], key=lambda s: (s.start, -len(s.text), s.key)):
            if said.start in starts or said.inferred:
                continue
            starts.add(said.start)
            memory = store.memories.holding(said.key)
            if _is_open(said, memory):
                quoted[memory.id if memory else ""] += 1
                # A memory with a hundred quotes needs only its latest few.
                first = _is_shown(memory) and quoted[memory.id if memory else ""] <= 2 * _SAME_WORDS
                promise = log_odds(said.score) + (_SHOWN_FIRST if first else _KEPT_FIRST)
                yield Quote(quote_id(event.key, said.start), said, project, promise, memory)
        if place < _NEWEST_MESSAGES:
            taken = [said for said in kept[event.key] if not said.inferred]
            yield from _other_sentences(event, taken, scorer, project, store.device)


def _other_sentences(
    event: Event, taken: list[Statement], scorer: Filter, project: str, device: str
) -> Iterator[Quote]:
    parsed = parse(Message(event.text))
    for sentence, glance in zip(parsed.sentences, scorer.glances(parsed), strict=True):
        piece = sentence.piece
        if any(said.start < piece.end and piece.start < said.end for said in taken):
            continue
        if (piece.partial or not obstacle_to(parsed, sentence)) and not piece.suspect and _is_safe(piece.text):
            finding = Finding(
                start=piece.start,
                end=piece.end,
                text=sentence.reading.text,
                kind="preference",
                scope="project",
                strength="hint",
                score=0.0,
            )
            statement = statement_of(finding, event, "quoted", device)
            yield Quote(quote_id(event.key, piece.start), statement, project, glance.promise, None)


def _is_open(said: Statement, memory: Memory | None) -> bool:
    settled = memory and (memory.confirmed or memory.status in ("rejected", "superseded"))
    return not (settled or said.retracts or said.basis == "agreed") and not said.maybe_pasted and _is_safe(said.quote)


def _is_shown(memory: Memory | None) -> bool:
    return memory is not None and memory.status in ("active", "candidate")


def _is_safe(text: str) -> bool:
    return "[redacted:" not in text and not has_credential(text)
