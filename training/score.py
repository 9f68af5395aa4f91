"""Fits the learned score: once without each fold of people, to calibrate it, and then on everyone."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence

import numpy as np

from habitus.extractors.detect.features import sentence_features
from habitus.extractors.detect.filter import Filter, shortlist
from habitus.extractors.detect.network import ALONE, Network
from habitus.extractors.detect.scorer import blend_features, theme_of
from habitus.extractors.embedding.encoder import Encoder, Vectors
from training.corpus import FOLDS, Corpus
from training.linear import fit_filter, regress
from training.network import Lessons

FILTER_PASSES = 0.13
"""Of a history's sentences. This sets the cost of a first import."""
HINTS = 0.095
"""The share of them that is kept as evidence."""
STANDING_ALONE = 0.7
"""Of the sentences that pass for standing alone, the share that is labelled so. The best-scoring do better."""
NETWORKS = 3

Fitted = dict[str, np.ndarray]


class RememberingEncoder(Encoder):
    """Training reads each sentence many times."""

    def __init__(self, model: str) -> None:
        super().__init__(model)
        self.seen: dict[str, tuple[Vectors, Vectors]] = {}

    def states(self, texts: Sequence[str]) -> Iterator[tuple[Vectors, Vectors]]:
        new = [text for text in dict.fromkeys(texts) if text not in self.seen]
        found = zip(new, super().states(new), strict=True)
        self.seen.update((text, (vector, middle.astype(np.float16))) for text, (vector, middle) in found)
        return ((self.seen[text][0], self.seen[text][1].astype(np.float32)) for text in texts)

    def embed(self, texts: Sequence[str]) -> Vectors:
        self._known.update((text, self.seen[text][0]) for text in texts if text in self.seen)
        return super().embed(texts)


def fit_score(encoder: RememberingEncoder, corpus: Corpus, networks: int = NETWORKS) -> tuple[Fitted, list[Fitted]]:
    """The weights to ship, and each fold's."""
    print("Running the model", file=sys.stderr)
    encoder.states([row.sentence.reading.text for row in corpus.rows])
    lessons = Lessons(corpus.rows, encoder.seen)

    def fit(held_out: int | None, count: int) -> Fitted:
        print("Fitting on everyone" if held_out is None else f"Fitting without fold {held_out}", file=sys.stderr)
        seen = [row for row in corpus.rows if held_out is None or row.fold != held_out]
        return fit_filter(seen) | lessons.fit(held_out, count)

    folds = [fit(number, max(networks - 1, 1)) for number in range(FOLDS)]
    calibration = calibrate(encoder, corpus, folds)
    return fit(None, networks) | calibration, [weights | calibration for weights in folds]


def calibrate(encoder: RememberingEncoder, corpus: Corpus, folds: list[Fitted]) -> Fitted:
    """Fit the blend and the thresholds, on outputs of weights that never saw the sentence's person."""
    filters, networks = list(map(Filter, folds)), list(map(Network, folds))
    messages = [(fold, m, filters[fold].glances(m.parsed)) for _, fold, found in corpus.histories for m in found]
    every = [glance.promise for *_, glances in messages for glance in glances]
    least = float(np.quantile(every, 1 - FILTER_PASSES))
    features, targets, weights, alone = [], [], [], []
    for fold, message, glances in messages:
        for at in shortlist(message.parsed, glances, least):
            row = message.rows[at]
            [states] = encoder.states([row.sentence.reading.text])
            output = networks[fold].outputs(*states, sentence_features(row.sentence))
            features.append(blend_features(output, message.parsed, glances, at))
            targets.append([row.lasting, row.theme == theme_of(output, glances[at])[0]])
            weights.append(row.weight)
            alone += [] if row.alone is None else [(output[ALONE], row.alone)]
    given = np.array(features, float)
    blends = np.array([regress(given, target, np.array(weights)) for target in np.array(targets, float).T])
    scores = np.sort(1 / (1 + np.exp(-given @ blends[0, :-1] - blends[0, -1])))
    hint = scores[-min(int(HINTS * len(every)), len(scores))]
    logits, labels = np.array(sorted(alone, reverse=True)).T
    precise = np.flatnonzero(labels.cumsum() / np.arange(1, len(labels) + 1) >= STANDING_ALONE)
    thresholds = [least, hint, logits[precise[-1] if len(precise) else 0]]
    return {"blends": blends.astype(np.float32), "thresholds": np.array(thresholds, np.float32)}
