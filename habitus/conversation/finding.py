"""Ranking past conversations by meaning, keywords, recency and project."""

from __future__ import annotations

import json
import os
import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from habitus.core.facade import Habitus
from habitus.core.spaces import space_named
from habitus.errors import ModelUnavailableError
from habitus.handoff.files import read_record
from habitus.model import Event, Record
from habitus.store.db.fulltext import keywords
from habitus.store.tables.branchings import API_TOOL
from habitus.store.tables.journal import SPOKEN, Selection
from habitus.system.files import write_atomic
from habitus.text.strings import normalize, one_line

_KEYWORDS, _RECENCY, _PROJECT = 0.3, 0.03, 0.05
"""What each adds, at most, to a conversation's best cosine."""
_HALF_LIFE_DAYS = 30
_LEAST_COSINE = 0.12
_POOL = 200
_SAMPLING_SECONDS = 10
_QUOTE_CHARS = 160
_CHARS_BEFORE = 200

Name = tuple[str, str]


class Match(Record):
    id: str
    """The conversation's id in its own tool."""
    tool: str
    project: str | None
    at: datetime
    opening: str
    score: float
    why: tuple[str, ...]


class Matches(NamedTuple):
    matches: list[Match]
    note: str | None


def find_conversations(
    habitus: Habitus,
    query: str,
    folder: str | os.PathLike[str],
    *,
    limit: int = 5,
    only_here: bool = False,
    space: str | None = None,
    by_meaning: bool = True,
    with_apps: bool = True,
) -> Matches:
    """Rank conversations for a task. `only_here` holds the search to the project of `folder` and its space."""
    journal, project = habitus.store.journal, habitus.project_of(folder)
    here, within = habitus.roots_of(project), habitus.roots_beside(project) if only_here else None
    if space is not None:
        within = [root for label in space_named(habitus, space).projects for root in habitus.roots_of(label)]
    newest = journal.newest()
    if newest is None or not query.strip():
        return Matches([], None)
    scores: dict[Name, float] = defaultdict(float)
    reasons: dict[Name, list[str]] = defaultdict(list)
    passages: dict[Name, tuple[str, int]] = {}
    near, note = _by_meaning(habitus, query) if by_meaning else ({}, None)
    near = {name: found for name, found in near.items() if within is None or found[1].project in within}
    worded = _by_keywords(habitus, query, Selection(projects=within, roles=SPOKEN))
    for name, (cosine, event) in near.items():
        if cosine >= _LEAST_COSINE or name in worded:
            scores[name] += cosine
        if cosine >= _LEAST_COSINE:
            reasons[name].append(f'close in meaning ({cosine:.2f}) to "{_quoted(event.text)}"')
            passages[name] = event.key, 0
    for name, (weight, words, event) in worded.items():
        # The very words are a surer sign than a cosine, if the conversation has them all.
        if name not in passages or len(words) == len(keywords(query)):
            places = (place for word in words if (place := normalize(event.text).find(word)) >= 0)
            passages[name] = event.key, max(min(places, default=0) - _CHARS_BEFORE, 0)
        scores[name] += _KEYWORDS * weight
        reasons[name].append(f"has the words {', '.join(words)}" if words else "has words like yours")
    matches = []
    names = [name for name in scores if with_apps or name[0] != API_TOOL]
    for name in sorted(names, key=scores.__getitem__, reverse=True)[: limit * 6]:
        for found in (c for c in journal.conversations(session=name[1]) if c[:2] == name):
            days = (newest - found.last_at).days
            score = scores[name] + _RECENCY * 0.5 ** (days / _HALF_LIFE_DAYS) + _PROJECT * (found.project in here)
            why = [*reasons[name], *["in this project"] * (found.project in here), *["recent"] * (days < 7)]
            facts = {"tool": found.tool, "project": found.project, "at": found.last_at, "why": tuple(why)}
            matches.append(
                Match.model_validate(
                    facts | {"id": name[1], "opening": _quoted(found.opening), "score": round(score, 3)}
                )
            )
    best = sorted(matches, key=lambda match: (-match.score, match.id))[:limit]
    write_atomic(_found_file(habitus), json.dumps({match.id: passages[match.tool, match.id] for match in best}))
    return Matches(best, note)


def found_passage(habitus: Habitus, session: str) -> tuple[str, int]:
    """The key of the message that the last search found in a conversation, and where in it. Empty if there is none."""
    key, start = read_record(_found_file(habitus)).get(session, ("", 0))
    return key, start


def _found_file(habitus: Habitus) -> Path:
    """`fork start` runs after `fork find` has ended. The file holds keys only, so it has nothing to forget."""
    return habitus.paths.handoffs / "found.json"


def _by_meaning(habitus: Habitus, query: str) -> tuple[dict[Name, tuple[float, Event]], str | None]:
    try:
        habitus.worker.call("load")
        deadline = time.monotonic() + _SAMPLING_SECONDS
        while (behind := habitus.worker.call("sample")) and time.monotonic() < deadline:
            continue
        cosines: dict[str, float] = habitus.worker.call("similar_messages", query=query[:1000], count=_POOL)
    except ModelUnavailableError as error:
        return {}, f"{error} These are keyword matches only."
    best: dict[Name, tuple[float, Event]] = {}
    for key, cosine in cosines.items():
        if event := habitus.store.journal.get(key):
            best[event.tool, event.session] = cosine, event
    note = f"{behind} older conversations were searched by keywords only; each search, and the daemon, indexes more."
    return best, note if behind else None


def _by_keywords(habitus: Habitus, query: str, selection: Selection) -> dict[Name, tuple[float, list[str], Event]]:
    """For each conversation: a weight up to 1 from its rank and its words, those words, and its best message."""
    wanted = keywords(query)
    ranks: dict[Name, int] = {}
    best: dict[Name, Event] = {}
    texts: dict[Name, str] = defaultdict(str)
    for event in habitus.store.journal.search(query, selection, _POOL):
        ranks.setdefault((event.tool, event.session), len(ranks))
        best.setdefault((event.tool, event.session), event)
        texts[event.tool, event.session] += normalize(event.text)
    had = {name: [word for word in wanted if word in text] for name, text in texts.items()}
    return {
        name: ((len(had[name]) / len(wanted)) ** 2 * 5 / (5 + rank), had[name], best[name])
        for name, rank in ranks.items()
    }


def _quoted(text: str) -> str:
    line = one_line(text[: _QUOTE_CHARS * 2])
    return line if len(line) <= _QUOTE_CHARS else line[:_QUOTE_CHARS] + "…"
