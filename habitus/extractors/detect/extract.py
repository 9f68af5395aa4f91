"""Messages in, findings out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from habitus.config import DEFAULT_MODEL
from habitus.extractors.detect.choices import agreed_proposal
from habitus.extractors.detect.feedback import Feedback
from habitus.extractors.detect.habits import language_hint
from habitus.extractors.detect.judge import Explanation, agreed, judge
from habitus.extractors.detect.lines import refine
from habitus.extractors.detect.network import Weights
from habitus.extractors.detect.scorer import Estimate, LearnedScorer
from habitus.extractors.detect.similarity import SimilarityScorer
from habitus.extractors.embedding.encoder import Encoder
from habitus.extractors.embedding.models import is_default_model
from habitus.extractors.embedding.weights import shipped_weights
from habitus.extractors.language.message import Message, Parsed, parse
from habitus.model import Finding

__all__ = ["Explanation", "Extractor", "Feedback", "Message"]

Estimates = list[list[Estimate | None]]


class Extractor:
    def __init__(self, encoder: Callable[[], Encoder], model: str, weights: Weights | None = None) -> None:
        """`encoder` is called only when a sentence needs the model. `weights` stand in for the shipped ones."""
        self._encoder = encoder
        self._scorer: LearnedScorer | SimilarityScorer
        self.limitation: str | None = None
        if is_default_model(model):
            self._scorer = LearnedScorer(encoder, weights or shipped_weights("weights"))
        else:
            self._scorer = SimilarityScorer(encoder)
            self.limitation = (
                f"The learned score needs {DEFAULT_MODEL}. With {model}, only explicit statements and habits become "
                "active, and the inbox gets only sentences that a rule notices."
            )

    def extract(self, messages: Sequence[Message], feedback: Feedback | None = None) -> list[list[Finding]]:
        return [[finding for each in found for finding in each.findings] for found in self._explain(messages, feedback)]

    def explain(self, message: Message, feedback: Feedback | None = None) -> list[Explanation]:
        """Every piece of the message in order, the cut ones too."""
        return self._explain([message], feedback)[0]

    def _explain(self, messages: Sequence[Message], feedback: Feedback | None) -> list[list[Explanation]]:
        parsed = [parse(message) for message in messages]
        estimates = self._scorer.estimate(parsed)
        if feedback:
            self._apply(feedback, parsed, estimates)
        return [self._judge(*pair) for pair in zip(parsed, estimates, strict=True)]

    def _apply(self, feedback: Feedback, messages: list[Parsed], estimates: Estimates) -> None:
        movable = [
            (row, index, estimate, sentence.reading.text)
            for parsed, row in zip(messages, estimates, strict=True)
            for index, (sentence, estimate) in enumerate(zip(parsed.sentences, row, strict=True))
            if estimate and estimate.lasting >= self._scorer.thresholds.hint and not sentence.reading.explicit
        ]
        vectors = self._encoder().embed([text for *_, text in movable]) if movable else ()
        for (row, index, estimate, _), vector in zip(movable, vectors, strict=True):
            moved = feedback.moved(estimate.lasting, vector)
            row[index] = replace(estimate, lasting=moved, moved=moved - estimate.lasting)

    def _judge(self, parsed: Parsed, estimates: list[Estimate | None]) -> list[Explanation]:
        sentences, message = parsed.sentences, parsed.message
        own = [judge(parsed, *pair, self._scorer.thresholds) for pair in zip(sentences, estimates, strict=True)]
        refine(parsed, own)
        if sentences and not message.headless and (choice := agreed_proposal(message.text, message.before)):
            own = [
                agreed(sentences[0], choice[0].upper() + choice[1:]),
                *(replace(each, findings=[]) for each in own[1:]),
            ]
        judged = {piece.start: Explanation(piece.text, [], None, [piece.cut]) for piece in parsed.cut if piece.cut}
        judged |= {sentence.piece.start: each for sentence, each in zip(sentences, own, strict=True)}
        if hint := language_hint(parsed, [each for each in sentences if not judged[each.piece.start].findings]):
            judged[hint.start].findings = [hint]
            judged[hint.start].reasons.append("the language that you write in counts as a habit")
        return [judged[start] for start in sorted(judged)]
