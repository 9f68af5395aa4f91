"""The cheap filter: linear weights on a sentence's words, which decide whether it is worth the model's time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from habitus.extractors.detect.features import context_features, ngrams, sentence_features
from habitus.extractors.detect.network import Weights, best_theme
from habitus.extractors.embedding.encoder import Vectors
from habitus.extractors.language.message import Parsed, Sentence

MOST_SCORED = 8
"""Of one message's sentences, only so many of the likeliest reach the model."""
_BRIEF_BYTES, _BRIEF_BONUS = 80, 0.8
"""A brief message gives the filter few words to go by, so it passes more easily."""
_COST, _USUAL_GRAMS = 0.5, 25
"""The model's time grows with a sentence's length, so the bar rises with its logarithm."""
_THEME_GAIN, _NO_THEME = 0.5, -4.0
"""Above those log-odds of being on a theme, a sentence gains so much of each further unit."""


class Glance(NamedTuple):
    """What the words alone say of a sentence."""

    lasting: float
    """The log-odds that it belongs in a profile."""
    themes: Vectors
    """Logits: no theme, then each one of the catalogue."""
    promise: float
    """Both together, less its cost. The filter goes by this."""


class Filter:
    def __init__(self, weights: Weights) -> None:
        self._rows = {gram: row for row, gram in enumerate(weights["filter.hashes"].tolist())}
        self._ngrams = weights["filter.ngrams"].astype(np.float64)
        *self._features, self._bias = weights["filter.features"].tolist()
        # Few words bear on any one theme, so only those weights are shipped.
        self._theme_bias = weights["filter.theme_bias"]
        self._themes = np.zeros((len(self._rows), len(self._theme_bias)), np.float16)
        self._themes.flat[weights["filter.theme_places"]] = weights["filter.themes"]

    def glances(self, parsed: Parsed) -> list[Glance]:
        return list(map(self._glance, parsed.sentences, context_features(parsed)))

    def _glance(self, sentence: Sentence, context: list[float]) -> Glance:
        grams = ngrams(sentence)
        rows, scale = [self._rows[gram] for gram in grams & self._rows.keys()], len(grams) ** -0.5
        rules = math.fsum(w * x for w, x in zip(self._features, sentence_features(sentence) + context, strict=True))
        lasting = float(self._ngrams[rows].sum() * scale + rules + self._bias)
        themes = self._themes[rows].sum(0, dtype=np.float32) * scale + self._theme_bias
        on_theme = _THEME_GAIN * max(best_theme(themes)[1] - _NO_THEME, 0)
        return Glance(lasting, themes, lasting + on_theme - _COST * math.log(len(grams) / _USUAL_GRAMS))


def shortlist(parsed: Parsed, glances: Sequence[Glance], least: float) -> list[int]:
    """The sentences that are worth the model's time."""
    explicit = [index for index, each in enumerate(parsed.sentences) if each.reading.explicit]
    if len(parsed.message.text.encode(errors="replace")) <= _BRIEF_BYTES:
        least -= _BRIEF_BONUS
    likely = sorted((-glance.promise, index) for index, glance in enumerate(glances) if glance.promise >= least)
    return sorted({*explicit, *(index for _, index in likely[:MOST_SCORED])})
