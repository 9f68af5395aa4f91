"""The learned score: a cheap filter over words and rules, the network for what passes, and a blend of the two."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from habitus.extractors.detect.features import context_features, ngrams, sentence_features
from habitus.extractors.detect.network import ALONE, KIND, KINDS, LASTING, PERSONAL, PLAIN, THEME, Network, Weights
from habitus.extractors.embedding.encoder import Encoder, Vectors
from habitus.extractors.history.worth import chance, fitted
from habitus.extractors.language.catalogue import themes
from habitus.extractors.language.message import Parsed, Sentence
from habitus.extractors.language.standing_alone import clauses_that_may_stand, flaw_of
from habitus.memory import Kind

MOST_SCORED = 8
"""Of one message's sentences, only so many of the likeliest reach the model."""
_BRIEF_BYTES, _BRIEF_BONUS = 80, 1.2
"""A brief message costs the model little and gives the filter few words to go by, so it passes more easily."""
_ON_THEME, _RULE_ON_THEME = 0.4, 0.8
"""A plain rule takes in all the weak evidence on its theme, so there the network must be surer."""
_HARDER = 0.8
"""The bar for reading as a line is this much higher for a clause, and outside English: few of those were labelled."""
_CLAUSE_MAY_LOSE = 0.7
"""By how much a clause's log-odds may fall short of its sentence's, for it to count as the lasting part."""


@dataclass(frozen=True)
class Estimate:
    lasting: float
    """The chance that the sentence is evidence for something that belongs in a profile."""
    kind: Kind | None = None
    personal: float | None = None
    """The chance that it holds in the person's other projects too."""
    alone: float = 0.0
    """By how much it, or its `clause`, clears the bar for reading as a line, in log-odds."""
    clause: str | None = None
    theme: str | None = None
    moved: float = 0.0
    """How much of `lasting` is due to the person's verdicts."""


class Thresholds(NamedTuple):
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


def shortlist(parsed: Parsed, logits: Sequence[float], least: float) -> list[int]:
    """The sentences that are worth the model's time."""
    explicit = [index for index, each in enumerate(parsed.sentences) if each.reading.explicit]
    if len(parsed.message.text.encode(errors="replace")) <= _BRIEF_BYTES:
        least -= _BRIEF_BONUS
    likely = sorted((index for index, logit in enumerate(logits) if logit >= least), key=lambda index: -logits[index])
    return sorted({*explicit, *likely[:MOST_SCORED]})


def theme_chances(output: Vectors) -> Vectors:
    odds = np.exp(output[THEME] - output[THEME].max())
    return np.asarray((odds / odds.sum())[1:], np.float32)


def blend_features(output: Vectors, parsed: Parsed, logits: Sequence[float], index: int) -> list[float]:
    """Memories come in clusters, so the best of the other sentences counts. A long message has good ones by luck."""
    others = [*logits[:index], *logits[index + 1 :]]
    own = [output[LASTING], output[PLAIN], theme_chances(output).max(), logits[index]]
    return [*own, max(others, default=0.0), not others, math.log(len(logits)), parsed.sentences[index].reading.explicit]


class LearnedScorer:
    def __init__(self, encoder: Callable[[], Encoder], weights: Weights) -> None:
        self._encoder, self._blend = encoder, weights["blend"]
        self._filter, self._network = Filter(weights), Network(weights)
        self._least_logit, hint, self._least_alone = weights["thresholds"].tolist()
        self.thresholds = Thresholds(hint, fitted().candidate, fitted().active)

    def estimate(self, messages: Sequence[Parsed]) -> list[list[Estimate | None]]:
        """None for a sentence that the filter dropped."""
        estimates: list[list[Estimate | None]] = [[None] * len(parsed.sentences) for parsed in messages]
        logits = [self._filter.logits(parsed) for parsed in messages]
        passed = [
            (n, at) for n, parsed in enumerate(messages) for at in shortlist(parsed, logits[n], self._least_logit)
        ]
        outputs = self._outputs([messages[number].sentences[at] for number, at in passed])
        for (number, at), output in zip(passed, outputs, strict=True):
            parsed, on_themes = messages[number], theme_chances(output)
            logit = self._blend @ [*blend_features(output, parsed, logits[number], at), 1.0]
            # Rounded, so that the last bits of a machine's arithmetic do not show.
            lasting, personal = (round(chance(float(value)), 3) for value in (logit, output[PERSONAL]))
            least = _RULE_ON_THEME if parsed.sentences[at].reading.explicit else _ON_THEME
            estimate = Estimate(
                lasting,
                KINDS[int(output[KIND].argmax())],
                personal,
                alone=self._alone(parsed.sentences[at], output),
                theme=list(themes())[int(on_themes.argmax())] if on_themes.max() >= least else None,
            )
            estimates[number][at] = self._cut(parsed.sentences[at], estimate, output)
        return estimates

    def _alone(self, sentence: Sentence, output: Vectors) -> float:
        return float(output[ALONE] - self._least_alone - _HARDER * (sentence.language != "en"))

    def _cut(self, sentence: Sentence, estimate: Estimate, whole: Vectors) -> Estimate:
        """Find the lasting clause of a promising sentence that does not read as a line."""
        readable = (estimate.alone >= 0 or sentence.reading.explicit) and not flaw_of(sentence.reading)
        if readable or estimate.lasting < self.thresholds.candidate:
            return estimate
        clauses = clauses_that_may_stand(sentence)
        good = [
            (float(output[PLAIN] + output[ALONE]), clause.reading.text)
            for clause, output in zip(clauses, self._outputs(clauses), strict=True)
            if self._alone(clause, output) >= _HARDER and output[LASTING] >= whole[LASTING] - _CLAUSE_MAY_LOSE
        ]
        return replace(estimate, alone=0.0, clause=max(good)[1]) if good else estimate

    def _outputs(self, sentences: Sequence[Sentence]) -> list[Vectors]:
        if not sentences:
            return []
        texts = list(dict.fromkeys(sentence.reading.text for sentence in sentences))
        states = dict(zip(texts, self._encoder().states(texts), strict=True))
        return [self._network.outputs(*states[each.reading.text], sentence_features(each)) for each in sentences]
