"""The score for a model that the weights were not fitted on: rules, confirmed by likeness to their examples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from habitus.extractors.detect.scorer import Estimate, Thresholds
from habitus.extractors.embedding.encoder import Encoder, Vectors
from habitus.extractors.language.files import languages
from habitus.extractors.language.message import Parsed, Sentence
from habitus.extractors.language.rules import CUES, DOUBTS, EXPLICIT


class SimilarityScorer:
    def __init__(self, encoder: Callable[[], Encoder]) -> None:
        self._encoder = encoder
        # No estimate reaches `active` unless the person accepted something like it.
        self.thresholds = Thresholds(hint=0.1, candidate=0.2, active=0.9)

    def estimate(self, messages: Sequence[Parsed]) -> list[list[Estimate | None]]:
        texts = list({each.reading.text: None for parsed in messages for each in parsed.sentences if _cued(each)})
        scores: dict[str, float] = {}
        if texts:
            vectors = self._encoder().embed(texts)
            lasting, passing = ((vectors @ examples.T).max(axis=1) for examples in self._examples)
            scores = dict(zip(texts, (0.3 + lasting - passing).clip(0.05, 0.8).tolist(), strict=True))
        return [
            [Estimate(round(scores[each.reading.text], 3)) if _cued(each) else None for each in parsed.sentences]
            for parsed in messages
        ]

    @cached_property
    def _examples(self) -> tuple[Vectors, Vectors]:
        def listed(key: str, *names: str) -> list[str]:
            return [text for language in languages() for name in names for text in language.data["rules"][name][key]]

        lasting = listed("examples", *EXPLICIT, *CUES)
        passing = listed("near_misses", *EXPLICIT, *CUES) + listed("examples", *DOUBTS, "task", "wish")
        return self._encoder().embed(lasting), self._encoder().embed(passing)


def _cued(sentence: Sentence) -> bool:
    return sentence.reading.has(*CUES) and not sentence.reading.doubts and not sentence.reading.explicit
