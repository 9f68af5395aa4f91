"""The learned score: a cheap filter over words and rules, the adapted model for what passes, and a blend of the two."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from numpy.typing import NDArray

from habitus.extractors.detect.features import context_features, ngrams, probability, sentence_features
from habitus.extractors.embedding.encoder import Encoder
from habitus.extractors.language.message import Parsed, Sentence
from habitus.model import Kind

Weights = Mapping[str, NDArray[Any]]
KINDS: tuple[Kind, ...] = get_args(Kind)
LASTING, KIND, PERSONAL = 0, slice(1, 4), 4
"""The adapter's outputs."""
MOST_SCORED = 8
"""Of one message's sentences, only so many of the likeliest reach the model."""


@dataclass(frozen=True)
class Estimate:
    lasting: float
    """The chance that the sentence holds a memory."""
    kind: Kind | None = None
    personal: float | None = None
    """The chance that it holds in the person's other projects too."""
    moved: float = 0.0
    """How much of `lasting` is due to the person's verdicts."""


class Thresholds(NamedTuple):
    filter: float
    """On the filter's logit. The others are on the final score."""
    hint: float
    candidate: float
    active: float


class Filter:
    def __init__(self, weights: Weights) -> None:
        self._ngrams = dict(zip(weights["filter.hashes"].tolist(), weights["filter.ngrams"].tolist(), strict=True))
        *self._features, self._bias = weights["filter.features"].tolist()

    def logits(self, parsed: Parsed) -> list[float]:
        return list(map(self._logit, parsed.sentences, context_features(parsed)))

    def _logit(self, sentence: Sentence, context: list[float]) -> float:
        grams = ngrams(sentence)
        words = math.fsum(self._ngrams.get(gram, 0.0) for gram in grams) / math.sqrt(len(grams))
        rules = sum(w * x for w, x in zip(self._features, sentence_features(sentence) + context, strict=True) if x)
        return float(words + rules + self._bias)


def shortlist(parsed: Parsed, logits: Sequence[float], least: Callable[[Sentence], float]) -> list[int]:
    """The sentences that are worth the model's time."""
    explicit = [index for index, each in enumerate(parsed.sentences) if each.reading.explicit]
    likely = [index for index, each in enumerate(parsed.sentences) if logits[index] >= least(each)]
    likely.sort(key=lambda index: -logits[index])
    return sorted({*explicit, *likely[:MOST_SCORED]})


def blend_features(adapted: float, logits: Sequence[float], index: int) -> list[float]:
    """Memories come in clusters, so the best of the other sentences counts. More inputs than these only overfit."""
    others = [*logits[:index], *logits[index + 1 :]]
    return [adapted, logits[index], max(others, default=0.0), not others]


class LearnedScorer:
    def __init__(self, encoder: Callable[[], Encoder], weights: Weights) -> None:
        self._encoder, self._weights = encoder, weights
        self._filter = Filter(weights)
        self._thresholds = {
            name.partition(".")[2]: Thresholds(*values.tolist())
            for name, values in weights.items()
            if name.startswith("thresholds.")
        }

    def thresholds(self, sentence: Sentence) -> Thresholds:
        """Scores run differently in each language. One that had no real messages to fit on borrows from English."""
        return self._thresholds.get(sentence.language) or self._thresholds["en"]

    def estimate(self, messages: Sequence[Parsed]) -> list[list[Estimate | None]]:
        """None for a sentence that the filter dropped."""
        estimates: list[list[Estimate | None]] = [[None] * len(parsed.sentences) for parsed in messages]
        passed = []
        for number, parsed in enumerate(messages):
            logits = self._filter.logits(parsed)
            indexes = shortlist(parsed, logits, lambda sentence: self.thresholds(sentence).filter)
            passed += [(number, index, parsed.sentences[index].reading.plain, logits) for index in indexes]
        if not passed:
            return estimates
        texts = list(dict.fromkeys(text for _, _, text, _ in passed))
        outputs = dict(zip(texts, self._encoder().classify(texts, self._weights), strict=True))
        for number, index, text, logits in passed:
            output = outputs[text]
            logit = self._weights["blend"] @ [*blend_features(output[LASTING], logits, index), 1.0]
            # Rounded, so that the last bits of a batch's arithmetic do not show.
            lasting, personal = (round(probability(float(value)), 3) for value in (logit, output[PERSONAL]))
            estimates[number][index] = Estimate(lasting, KINDS[int(output[KIND].argmax())], personal)
        return estimates
