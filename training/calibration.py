"""Fit the blend and the thresholds on scores from models that never saw the sentence's person."""

from __future__ import annotations

import numpy as np

from habitus.extractors.detect.judge import obstacle_to
from habitus.extractors.detect.scorer import LASTING, Weights, blend_features, shortlist
from habitus.extractors.embedding.encoder import Encoder
from training.corpus import REAL, Labelled, Row
from training.linear import fit_blend, logits_of

# Each threshold is set by a rate on a language's unselected messages.
FILTER_PASSES = 0.16
"""Of the sentences. This sets the cost of a first import."""
WRONG_ACTIVE = 0.004
"""Of the messages that hold no memory."""
CANDIDATES = {"en": 0.13, "vi": 0.145, "zh": 0.18}
"""Sentences for each message, as are the hints. Repeats merge, so the inbox gets fewer: 11 to 14 in 100."""
HINTS = 0.1

Calibration = dict[str, np.ndarray]


def calibrate(
    encoder: Encoder, messages: list[Labelled], rows: list[Row], folds: list[Weights]
) -> tuple[Calibration, list[Calibration]]:
    """For the shipped weights, and for each fold's. A fold's blend is fitted without it; the thresholds are shared."""
    fold_of = np.array([row.fold for row in rows])
    lexical = np.zeros(len(rows))
    for number, weights in enumerate(folds):
        lexical[fold_of == number] = logits_of(weights, [m for m in messages if m.fold == number])
    natural = {code: [m for m in messages if m.source == code and m.record["set"] == "natural"] for code in REAL}
    passes = {
        code: np.quantile(np.concatenate([lexical[m.rows] for m in found]), 1 - FILTER_PASSES)
        for code, found in natural.items()
    }
    scored = np.array(
        [
            m.rows.start + at
            for m in messages
            if m.fold is not None
            for at in shortlist(m.parsed, lexical[m.rows], lambda s: passes[s.language])
        ]
    )
    adapted = np.zeros(len(rows))
    for number, weights in enumerate(folds):
        held_out = scored[fold_of[scored] == number]
        adapted[held_out] = encoder.classify([rows[at].sentence.reading.plain for at in held_out], weights)[:, LASTING]
    features = np.array(
        [blend_features(own, lexical[m.rows].tolist(), at) for m in messages for at, own in enumerate(adapted[m.rows])]
    )

    def blend_of(chosen: np.ndarray) -> np.ndarray:
        return fit_blend([rows[at] for at in chosen], features[chosen])

    blends = [blend_of(scored[fold_of[scored] != number]) for number in range(len(folds))]
    scores = np.zeros(len(rows))
    for at in scored:
        scores[at] = 1 / (1 + np.exp(-blends[fold_of[at]] @ np.append(features[at], 1)))
    english = _thresholds(natural["en"], scores, CANDIDATES["en"])
    thresholds = {
        f"thresholds.{code}": np.array(
            [passes[code], *_thresholds(found, scores, CANDIDATES[code], english[-1])], np.float32
        )
        for code, found in natural.items()
    }
    for_all, *for_folds = ({"blend": blend} | thresholds for blend in (blend_of(scored), *blends))
    return for_all, for_folds


def _thresholds(
    natural: list[Labelled], scores: np.ndarray, candidates: float, least_active: float = 0
) -> tuple[float, float, float]:
    """Those of a hint, a candidate and an active memory. A small sample may only raise the last."""
    free = [
        np.where([not obstacle_to(m.parsed, each) for each in m.parsed.sentences], scores[m.rows], 0) for m in natural
    ]
    wrong = [max(found, default=0) for m, found in zip(natural, free, strict=True) if m.record["label"] == "none"]
    active = max(float(np.quantile(wrong, 1 - WRONG_ACTIVE)), least_active)
    waiting = [scores[m.rows][found < active] for m, found in zip(natural, free, strict=True)]
    ranked = np.sort(np.concatenate([np.zeros(len(natural)), *waiting]))
    hint, candidate = (ranked[-int(share * len(natural))] for share in (candidates + HINTS, candidates))
    return hint, candidate, active
