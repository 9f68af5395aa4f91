"""The learned score: a cheap filter over words and rules, the network for what passes, and a blend of the two."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from habitus.extractors.detect.features import sentence_features
from habitus.extractors.detect.filter import Filter, Glance, shortlist
from habitus.extractors.detect.network import (
    ALONE,
    KIND,
    KINDS,
    LASTING,
    PERSONAL,
    PLAIN,
    THEME,
    Network,
    Weights,
    best_theme,
)
from habitus.extractors.embedding.encoder import Encoder, Vectors
from habitus.extractors.history.worth import chance, fitted
from habitus.extractors.language.catalogue import themes
from habitus.extractors.language.message import Parsed, Sentence
from habitus.extractors.language.standing_alone import clauses_that_may_stand, flaw_of
from habitus.memory import Kind

_ON_THEME, _RULE_ON_THEME = 0.45, 0.75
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
    on_theme: float = 0.0
    """The chance that `theme` is right."""
    moved: float = 0.0
    """How much of `lasting` is due to the person's verdicts."""


class Thresholds(NamedTuple):
    hint: float
    candidate: float
    active: float


def theme_of(output: Vectors, glance: Glance) -> tuple[str, float]:
    """The likeliest theme and its log-odds. The network and the words err differently, so their mean beats either."""
    place, log_odds = best_theme((output[THEME] + glance.themes) / 2)
    return list(themes())[place], log_odds


def blend_features(output: Vectors, parsed: Parsed, glances: Sequence[Glance], index: int) -> list[float]:
    """Memories come in clusters, so the best of the other sentences counts. A long message has good ones by luck."""
    others = [each.lasting for at, each in enumerate(glances) if at != index]
    on_theme = theme_of(output, glances[index])[1]
    own = [output[LASTING], output[PLAIN], on_theme, chance(on_theme), glances[index].lasting]
    return [
        *own,
        max(others, default=0.0),
        not others,
        math.log(len(glances)),
        parsed.sentences[index].reading.explicit,
    ]


def _accepted_theme(sentence: Sentence, name: str, likelihood: float) -> str | None:
    reading = sentence.reading
    sure = likelihood >= (_RULE_ON_THEME if reading.explicit else _ON_THEME)
    return name if sure and re.search(themes()[name].needs, reading.text, re.IGNORECASE) else None


class LearnedScorer:
    def __init__(self, encoder: Callable[[], Encoder], weights: Weights) -> None:
        self._encoder, self._blends = encoder, weights["blends"]
        self._filter, self._network = Filter(weights), Network(weights)
        self._least, hint, self._least_alone = weights["thresholds"].tolist()
        self.thresholds = Thresholds(hint, fitted().candidate, fitted().active)

    def estimate(self, messages: Sequence[Parsed]) -> list[list[Estimate | None]]:
        """None for a sentence that the filter dropped."""
        estimates: list[list[Estimate | None]] = [[None] * len(parsed.sentences) for parsed in messages]
        glances = [self._filter.glances(parsed) for parsed in messages]
        passed = [(n, at) for n, parsed in enumerate(messages) for at in shortlist(parsed, glances[n], self._least)]
        outputs = self._outputs([messages[number].sentences[at] for number, at in passed])
        for (number, at), output in zip(passed, outputs, strict=True):
            parsed, (theme, _) = messages[number], theme_of(output, glances[number][at])
            logits = self._blends @ [*blend_features(output, parsed, glances[number], at), 1.0]
            # Rounded, so that the last bits of a machine's arithmetic do not show.
            lasting, on_theme, personal = (round(chance(float(value)), 3) for value in (*logits, output[PERSONAL]))
            estimate = Estimate(
                lasting,
                KINDS[int(output[KIND].argmax())],
                personal,
                alone=self._alone(parsed.sentences[at], output),
                theme=_accepted_theme(parsed.sentences[at], theme, on_theme),
                on_theme=on_theme,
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
