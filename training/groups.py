"""Fits how sentences are grouped and how a group is weighed, and scores the packs that result."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from habitus.config import DEFAULT_MODEL
from habitus.extractors.compare.likeness import differ_in_value, likeness_features
from habitus.extractors.compare.meaning import meaning_of
from habitus.extractors.compare.neighbours import nearest
from habitus.extractors.compare.reconciler import Neighbours, Reconciler, Wording
from habitus.extractors.detect.extract import Extractor
from habitus.extractors.embedding.encoder import Encoder
from habitus.extractors.history.build import build_groups, build_memories
from habitus.extractors.history.groups import Links
from habitus.extractors.history.worth import log_odds, ranked, repetition
from habitus.model import Event, Statement
from habitus.store.db.identifiers import fingerprint, statement_of
from training.corpus import Corpus
from training.histories import History
from training.linear import regress
from training.score import Fitted

ALIKE = 0.45
"""The chance of being about one item from which two sentences are grouped."""
_START = datetime(2026, 1, 5, tzinfo=UTC)


class Heard(NamedTuple):
    """One history's statements, found by weights that never saw its person."""

    history: History
    statements: list[Statement]
    items: dict[str, list[int]]
    """By statement, the labelled items that it is evidence for."""

    @property
    def texts(self) -> dict[str, str]:
        return {statement.key: fingerprint(statement.text) for statement in self.statements}

    def item_of(self, keys: Iterable[str]) -> int | None:
        """The item that most of these statements say, if at least a third of them say any."""
        said = [self.items[key] for key in keys]
        votes = Counter(item for found in said for item in found)
        return votes.most_common(1)[0][0] if votes and 3 * sum(map(bool, said)) >= len(said) else None


def hear(encoder: Encoder, corpus: Corpus, folds: list[Fitted]) -> list[Heard]:
    extractors = [Extractor(lambda: encoder, DEFAULT_MODEL, weights) for weights in folds]
    heard = []
    for history, fold, labelled in corpus.histories:
        days: dict[object, int] = {}
        statements, items = [], {}
        found = extractors[fold].extract([each.parsed.message for each in labelled])
        for record, findings in zip(history["messages"], found, strict=True):
            day, number = days.setdefault(record["conversation"], len(days)), record["n"]
            at = _START + timedelta(days=day, seconds=number)
            event = Event(
                key=str(number), tool="", session=str(day), at=at, role="human", text=record["text"], project="p"
            )
            for statement in (statement_of(finding, event, "said", "") for finding in findings if not finding.inferred):
                statements.append(statement)
                items[statement.key] = [
                    place
                    for place, item in enumerate(history["items"])
                    if any(n == number and _overlaps(statement, event.text, span) for n, span in item["evidence"])
                ]
        heard.append(Heard(history, statements, items))
    return heard


def fit_likeness(encoder: Encoder, heard: list[Heard]) -> np.ndarray:
    """On pairs of sentences that are both evidence: for one item, or for two."""
    features, targets = [], []
    for each in heard:
        item_of = {s.text: each.items[s.key][0] for s in each.statements if each.items[s.key]}
        vectors = dict(zip(item_of, encoder.embed(list(item_of)), strict=True))
        for a, b in combinations(item_of, 2):
            if not differ_in_value(meaning_of(a), meaning_of(b)):
                features.append(likeness_features(meaning_of(a), meaning_of(b), float(vectors[a] @ vectors[b]))[:-1])
                targets.append(float(item_of[a] == item_of[b]))
    fitted = regress(np.array(features, float), np.array(targets))
    fitted[-1] -= log_odds(ALIKE)
    return fitted.astype(np.float32)


def links_of(encoder: Encoder, heard: Heard) -> Links:
    """As the worker finds them."""
    texts = list({fingerprint(statement.text): statement.text for statement in heard.statements}.values())
    vectors = encoder.embed(texts)
    wordings = list(map(Wording, texts, map(meaning_of, texts), vectors))
    keyed: dict[str, list[int]] = defaultdict(list)
    neighbours = []
    for row, own in enumerate(wordings):
        cosines = vectors[:row] @ own.vector
        near = nearest(cosines, (keyed[key] for key in own.meaning.keys))
        neighbours += [Neighbours(own, wordings[other], float(cosines[other])) for other in near]
        for key in own.meaning.keys:
            keyed[key].append(row)
    links: dict[str, dict] = defaultdict(dict)
    for (a, b, _), relation in Reconciler(encoder).relate(neighbours):
        links[fingerprint(a.text)][fingerprint(b.text)] = links[fingerprint(b.text)][fingerprint(a.text)] = relation
    return links


def fit_gains(heard: list[Heard], links: list[Links]) -> list[float]:
    """What repetition adds to the best sentence's log-odds. No sign may count against a group."""
    offsets, signs, targets = [], [], []
    for each, linked in zip(heard, links, strict=True):
        for group in build_groups(each.statements, [], each.texts, linked).all:
            if typed := [statement for statement in group.statements if statement.habit_forming]:
                offsets.append(log_odds(max(statement.score for statement in typed)))
                signs.append(repetition(typed))
                targets.append(each.item_of(statement.key for statement in group.statements) is not None)
    given = np.array(signs, float)

    def loss(gains: np.ndarray) -> float:
        logits = offsets + given @ gains
        return float((np.logaddexp(0, logits) - logits * targets).sum() + gains @ gains)

    gains = minimize(loss, np.zeros(given.shape[1]), bounds=[(0, math.inf)] * given.shape[1]).x.round(3).tolist()
    # Each history is one project's, so a second project is taken to be worth what a second conversation is.
    gains[2] = gains[0]
    return gains


def packs(heard: Heard, links: Links) -> Iterable[tuple[str, str, int | None]]:
    """Each memory's status, its text and the item that it is."""
    built = build_memories(heard.statements, [], heard.texts, links)
    statuses = dict(ranked(each.contender for each in built if each.contender))
    return [(statuses.get(memory.id, memory.status), memory.text, heard.item_of(keys)) for memory, keys, _ in built]


def score(heard: list[Heard], links: list[Links]) -> dict[str, float]:
    """As docs/extraction.md defines the figures."""
    count: Counter[str] = Counter()
    for each, linked in zip(heard, links, strict=True):
        grades, found = [item["grade"] for item in each.history["items"]], packs(each, linked)
        lines = [item for status, _, item in found if status == "active"]
        right = [item for item in lines if item is not None and grades[item] != "retired"]
        rows = [item for status, _, item in found if status == "candidate"]
        core = {item for item, grade in enumerate(grades) if grade == "core"}
        count.update(lines=len(lines), wrong=len(lines) - len(right), repeats=len(right) - len(set(right)))
        count.update(core=len(core), coverage=len(core & {*right}), reach=len(core & {*right, *rows}), inbox=len(rows))
    wholes = dict.fromkeys(("lines", "inbox"), len(heard)) | dict.fromkeys(("wrong", "repeats"), count["lines"])
    wholes |= dict.fromkeys(("coverage", "reach"), count["core"])
    return {name: round(count[name] / max(whole, 1), 3) for name, whole in wholes.items()}


def _overlaps(statement: Statement, message: str, span: str) -> bool:
    start = message.find(span)
    shared = min(statement.end, start + len(span)) - max(statement.start, start)
    return start >= 0 and 2 * shared >= min(len(statement.quote), len(span))
