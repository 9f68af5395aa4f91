"""Fit the whole learned score: once without each fold of people, to calibrate it, and then on everyone."""

from __future__ import annotations

import sys

import numpy as np

from habitus.config import DEFAULT_MODEL
from habitus.extractors.embedding.encoder import Encoder, open_model
from training.calibration import calibrate
from training.corpus import FOLDS, Labelled, Row
from training.linear import fit_filter, logits_of
from training.tuning import cache_states, fit_on_real, fit_on_written

Fitted = dict[str, np.ndarray]


def fit_score(encoder: Encoder, messages: list[Labelled], rows: list[Row]) -> tuple[Fitted, list[Fitted]]:
    """The weights to ship, and each fold's."""
    model = open_model(DEFAULT_MODEL)
    states = cache_states(model, rows)
    print("Fitting on the written sentences", file=sys.stderr)
    start = fit_on_written(model, [row for row in rows if row.fold is None], states)

    def fit(held_out: int | None) -> Fitted:
        print("Fitting on everyone" if held_out is None else f"Fitting without fold {held_out}", file=sys.stderr)
        seen = [message for message in messages if held_out is None or message.fold != held_out]
        seen_rows = [row for message in seen for row in rows[message.rows]]
        weights = fit_filter(seen_rows)
        return weights | fit_on_real(model, start, seen_rows, logits_of(weights, seen), states)

    folds = [fit(number) for number in range(FOLDS)]
    for_all, for_folds = calibrate(encoder, messages, rows, folds)
    return fit(None) | for_all, [weights | calibration for weights, calibration in zip(folds, for_folds, strict=True)]
