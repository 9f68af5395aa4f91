"""The cheap filter, and the logistic regression that it and the other linear parts share."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from habitus.extractors.detect.features import ngrams, sentence_features
from training.corpus import Row

_FEATURE_SCALE = 0.25
_WRITTEN_WEIGHT, _THEME_WEIGHT = 0.3, 0.15


def fit_filter(given: list[Row]) -> dict[str, np.ndarray]:
    """Written sentences are cleaner than real ones and have no context, so they get a bias of their own."""
    rows = [row for row in given if row.lasting is not None or (row.theme is not None and not row.person)]
    grams = [ngrams(row.sentence) for row in rows]
    columns = {gram: column for column, gram in enumerate(shared_ngrams(rows, grams))}
    cells = [(n, columns[g], len(found) ** -0.5) for n, found in enumerate(grams) for g in found if g in columns]
    at_row, at_column, values = zip(*cells, strict=True)
    words = sparse.csr_matrix((values, (at_row, at_column)), shape=(len(rows), len(columns)))
    blank = [0.0] * max(len(row.context) for row in rows)
    dense = [[*sentence_features(r.sentence), *(r.context if r.person else blank), 4.0 * (not r.person)] for r in rows]
    targets = np.array([bool(row.theme) if row.lasting is None else row.lasting for row in rows], float)
    weights = [r.weight * (1 if r.person else _THEME_WEIGHT if r.lasting is None else _WRITTEN_WEIGHT) for r in rows]
    fitted = regress(
        sparse.hstack([words, np.array(dense, float) * _FEATURE_SCALE], "csr"), targets, np.array(weights), 3.0
    )
    return {
        "filter.hashes": np.array(list(columns), np.uint32),
        "filter.ngrams": fitted[: len(columns)].astype(np.float16),
        "filter.features": np.append(fitted[len(columns) : -2] * _FEATURE_SCALE, fitted[-1]).astype(np.float32),
    }


def shared_ngrams(rows: list[Row], grams: list[set[int]]) -> list[int]:
    """Those that two people or written sentences used: the weights hold no phrase that is one real person's."""
    users: dict[int, set[object]] = defaultdict(set)
    for number, (row, found) in enumerate(zip(rows, grams, strict=True)):
        for gram in found:
            users[gram].add(row.person or number)
    return sorted(gram for gram, people in users.items() if len(people) > 1)


def regress(
    features: object, targets: np.ndarray, weights: np.ndarray | float = 1.0, strength: float = 1.0
) -> np.ndarray:
    """The coefficients, then the intercept. A soft target counts partly on each side."""
    given, sides = sparse.csr_matrix(features), np.concatenate([weights * targets, weights * (1 - targets)])
    model = LogisticRegression(C=strength, max_iter=1000).fit(
        sparse.vstack([given, given], "csr")[sides > 0], np.repeat([1, 0], len(targets))[sides > 0], sides[sides > 0]
    )
    return np.append(model.coef_[0], model.intercept_)
