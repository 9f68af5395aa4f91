"""The cheap filter, and the logistic regression that it and the other linear parts share."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
import torch
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from habitus.extractors.detect.features import ngrams, sentence_features
from habitus.extractors.language.catalogue import themes
from training.corpus import Row

_FEATURE_SCALE = 0.25
_WRITTEN_WEIGHT, _THEME_WEIGHT = 0.3, 0.05
_STEPS, _LEARNING_RATE, _DECAY = 40, 0.7, 2e-6
_LEAST_KEPT = 0.25
"""A word's smaller weights on the themes are dropped."""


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
    } | _fit_themes(rows, words)


def _fit_themes(rows: list[Row], words: sparse.csr_matrix) -> dict[str, np.ndarray]:
    """A softmax over the themes. Rare words are scaled up, since it is they that name a theme."""
    rarity = np.log(len(rows) / words.getnnz(0)) + 1
    rarity /= np.sqrt((words.power(2) @ rarity**2).mean())
    biases = np.array([[1, not row.person] for row in rows], float)
    known = [at for at, row in enumerate(rows) if row.theme is not None]
    given = sparse.hstack([words @ sparse.diags(rarity), biases], "csr", np.float32)[known]
    rows, names = [rows[at] for at in known], ["", *themes()]
    targets = np.eye(len(names), dtype=np.float32)[[names.index(row.theme) for row in rows]]
    weights = np.array([[r.weight if r.person else 0.6 if r.lasting is None else 0.2] for r in rows], np.float32)
    fitted = torch.zeros(given.shape[1], len(names))
    optimiser = torch.optim.Adam([fitted], betas=(0.8, 0.95), eps=1e-6, weight_decay=_DECAY, fused=True)
    for step in range(_STEPS):
        errors = (softmax(given @ fitted.numpy(), 1) - targets) * weights / weights.sum()
        fitted.grad = torch.from_numpy(given.T @ errors)
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / _STEPS)
        optimiser.step()
    by_word = (fitted.numpy()[:-2] * rarity[:, None]).ravel()
    kept = np.flatnonzero(abs(by_word) >= _LEAST_KEPT)
    return {
        "filter.theme_places": kept.astype(np.uint32),
        "filter.themes": by_word[kept].astype(np.float16),
        "filter.theme_bias": fitted.numpy()[-2].copy(),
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
