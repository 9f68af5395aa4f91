"""The two logistic regressions: the cheap filter, and the blend."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from habitus.extractors.detect.features import ngrams, sentence_features
from habitus.extractors.detect.scorer import Filter, Weights
from training.corpus import Labelled, Row

_FEATURE_SCALE = 0.25
_WRITTEN_WEIGHT = 0.4


def fit_filter(rows: list[Row]) -> dict[str, np.ndarray]:
    """Written sentences are cleaner than real ones and have no context, so they get columns of their own for what
    holds only of them. Those columns are dropped afterwards."""
    grams = [ngrams(row.sentence) for row in rows]
    columns = {gram: column for column, gram in enumerate(shared_ngrams(rows, grams))}
    cells = [(n, columns[g], len(found) ** -0.5) for n, found in enumerate(grams) for g in found if g in columns]
    at_row, at_column, values = zip(*cells, strict=True)
    words = sparse.csr_matrix((values, (at_row, at_column)), shape=(len(rows), len(columns)))
    real = np.array([[row.real] for row in rows])
    own = np.array([sentence_features(row.sentence) for row in rows], float) * _FEATURE_SCALE
    context = np.array([row.context for row in rows], float) * _FEATURE_SCALE
    kept = sparse.hstack([words, own, context * real])
    written = sparse.hstack([words, own, np.full((len(rows), 1), 3.0)]).multiply(~real)
    weights = np.array([row.weight * (1 + 2 * row.target if row.real else _WRITTEN_WEIGHT) for row in rows])
    fitted = _regress(sparse.hstack([kept, written], "csr"), rows, weights, 3.0)
    features = fitted[len(columns) : kept.shape[1]] * _FEATURE_SCALE
    return {
        "filter.hashes": np.array(list(columns), np.uint32),
        "filter.ngrams": fitted[: len(columns)].astype(np.float16),
        "filter.features": np.append(features, fitted[-1]).astype(np.float32),
    }


def logits_of(weights: Weights, messages: list[Labelled]) -> np.ndarray:
    """One for each of the messages' rows."""
    fitted = Filter(weights)
    return np.array([logit for message in messages for logit in fitted.logits(message.parsed)])


def shared_ngrams(rows: list[Row], grams: list[set[int]]) -> list[int]:
    """Those that two people used, or a written example: the weights hold no phrase that is one real person's."""
    users: dict[int, set[str]] = defaultdict(set)
    written: set[int] = set()
    for row, found in zip(rows, grams, strict=True):
        written |= set() if row.real else found
        for gram in found:
            users[gram].add(row.person)
    return sorted(gram for gram, people in users.items() if len(people) > 1 or gram in written)


def fit_blend(rows: list[Row], features: np.ndarray) -> np.ndarray:
    """`features` must come from models that did not see the row's person."""
    weights = np.array([row.weight * _blend_weight(row) for row in rows])
    blend = _regress(sparse.csr_matrix(features), rows, weights, 1.0)
    # Positives were sought out, so the intercept is set again on unselected messages, where the base rate is true.
    natural = np.array([row.natural and row.label != "may" for row in rows])
    logits = features[natural] @ blend[:-1] + blend[-1]
    positives = sum(row.target for row, counted in zip(rows, natural, strict=True) if counted)
    blend[-1] += min(np.arange(-4, 4, 0.02), key=lambda by: abs((1 / (1 + np.exp(-logits - by))).sum() - positives))
    return blend.astype(np.float32)


def _blend_weight(row: Row) -> float:
    if not row.real:
        return 0.1
    return 0.3 if row.label == "may" else 2.0 if row.natural else 1.0 if row.target else 0.5


def _regress(features: sparse.csr_matrix, rows: list[Row], weights: np.ndarray, strength: float) -> np.ndarray:
    """The coefficients, then the intercept. A soft target counts partly on each side."""
    targets = np.array([row.target for row in rows])
    model = LogisticRegression(C=strength, max_iter=1000).fit(
        sparse.vstack([features, features]),
        np.repeat([1, 0], len(rows)),
        np.concatenate([weights * targets, weights * (1 - targets)]),
    )
    return np.append(model.coef_[0], model.intercept_)
