"""Weigh one sentence's rules and score: active, candidate, hint or nothing, and why."""

from __future__ import annotations

from dataclasses import dataclass

from habitus.extractors.detect.choices import chosen_option
from habitus.extractors.detect.habits import may_be_habit
from habitus.extractors.detect.scorer import Estimate, Thresholds
from habitus.extractors.language.describe import finding_of, stated_kind, stated_scope
from habitus.extractors.language.message import BARE_HEADING_CHARS, Parsed, Sentence
from habitus.extractors.language.rules import Reading, read
from habitus.extractors.language.wording import shortened
from habitus.model import Finding, Kind, Scope, Strength

_EXPLICIT_SCORE = 0.85
_OPTION_SCORE = 0.4
_HOPELESS = {"go_ahead", "reported", "quotation"}
_UNDECIDED = {"question", "trial"}
_PERSONAL = 0.8
"""A memory that wrongly follows the person steers every project, so the model must be sure."""
_ASIDE = 2
_SHORT_MESSAGE = 6
"""In a message of more sentences, which may be an unmarked paste, the score must not contradict an explicit rule."""


@dataclass
class Explanation:
    text: str
    finding: Finding | None
    score: float | None
    reasons: list[str]


def judge(parsed: Parsed, sentence: Sentence, estimate: Estimate | None, limits: Thresholds) -> Explanation:
    piece, reading, message = sentence.piece, sentence.reading, parsed.message
    reasons = reading.reasons
    score = estimate.lasting if estimate else None
    if estimate and estimate.moved:
        reasons.append(f"it is like something that you {'accepted' if estimate.moved > 0 else 'rejected'}")
    strength: Strength | None
    if not reading.has("question", "trial") and (option := chosen_option(reading.text, message.before)):
        reading = read(f"{reading.text.rstrip('.!。！')}: {option}")
        strength, score, kind = "candidate", _OPTION_SCORE, stated_kind(reading) or "decision"
        reasons = ["it picks one of the assistant's options, whose words are not yours"]
    else:
        strength = _strength(parsed, sentence, score, limits, reasons)
        kind = _kind(reading, estimate)
    obstacle = obstacle_to(parsed, sentence)
    if strength == "active" and obstacle:
        strength = "candidate"
        reasons.append(f"it is only a candidate, since {obstacle}")
    if strength is None:
        return Explanation(piece.text, None, score, reasons)
    if strength == "active" and reading.explicit:
        score = max(score or 0.0, _EXPLICIT_SCORE)
    scope = stated_scope(reading, kind, message.project_name) or _likely_scope(parsed, reading, estimate, strength)
    found = {
        "start": piece.start,
        "end": piece.end,
        "text": shortened(reading.text),
        "strength": strength,
        "habit_forming": not obstacle and reading is sentence.reading and not _inside_long_text(parsed, sentence),
        "score": round(limits.hint, 3) if score is None else score,
    }
    finding = finding_of(reading, kind, scope, message.topic).model_copy(update=found)
    return Explanation(piece.text, finding, score, reasons)


def _strength(
    parsed: Parsed, sentence: Sentence, score: float | None, limits: Thresholds, reasons: list[str]
) -> Strength | None:
    reading = sentence.reading
    text = sentence.piece.text
    if reading.doubts & _HOPELESS or reading.doubts >= _UNDECIDED:
        return None
    if text[-1] in ":：" and len(text) <= BARE_HEADING_CHARS:
        reasons.append("it only introduces what follows")
        return None
    if reading.explicit:
        if len(parsed.sentences) <= _SHORT_MESSAGE or score is None or score >= limits.candidate:
            return "active"
        reasons.append("but it scores low, in a long message that may be a paste")
        return "candidate"
    if score is not None and reading.has("always") and reading.doubts == {"product"}:
        reasons.append("its score decides whether it is a rule or a wish")
        return "active" if score >= limits.candidate else "candidate"
    if score is not None and score >= (limits.active if reading.doubts & _UNDECIDED else limits.candidate):
        sure = score >= limits.active
        reasons.append("its score is high enough " + ("to keep it" if sure else "for the inbox, not for the pack"))
        return "active" if sure else "candidate"
    if reading.has("standing", "always") and reading.doubts == {"vague"}:
        return "candidate"
    reasons.append("the cheap filter sees nothing lasting in it" if score is None else "its score is too low")
    likely = score is not None and score >= limits.hint and reading.has("instruction")
    if not parsed.message.headless and may_be_habit(sentence, first=sentence is parsed.sentences[0], likely=likely):
        reasons.append("it counts as a habit if you say it in several conversations")
        return "hint"
    return None


def obstacle_to(parsed: Parsed, sentence: Sentence) -> str | None:
    """Why the sentence cannot be active, whatever its score."""
    piece, doubts = sentence.piece, sentence.reading.doubts
    obstacles = {
        "a script may have written the prompt": parsed.message.headless,
        "a secret was removed from it": "[redacted:" in piece.text,
        "it may be part of a paste": piece.suspect,
        "it is a part of a very long sentence": piece.partial,
        "what it introduces is not in it": piece.text[-1] in ":：",
        "the rules doubt it": bool(doubts - {"product", "bug"}),
    }
    return next((why for why, applies in obstacles.items() if applies), None)


def _inside_long_text(parsed: Parsed, sentence: Sentence) -> bool:
    """If such a sentence comes back, it is likelier a template or a paste than a habit."""
    return len(parsed.sentences) > _SHORT_MESSAGE and sentence is not parsed.sentences[-1]


def _kind(reading: Reading, estimate: Estimate | None) -> Kind:
    if stated := stated_kind(reading):
        return stated
    if estimate and estimate.kind:
        return estimate.kind
    return "identity" if reading.has("about_self") else "preference"


def _likely_scope(parsed: Parsed, reading: Reading, estimate: Estimate | None, strength: Strength) -> Scope:
    """A stated preference, or a habit, follows the person. Anything less plain stays here unless it sounds personal.

    An "always" or a "never" in the middle of a brief is less plain: it is mostly about the work in hand.
    """
    stated = reading.has("standing", "taste") or (reading.has("always") and len(parsed.sentences) <= _ASIDE)
    if stated or strength == "hint" or estimate is None or estimate.personal is None:
        return "user"
    return "user" if estimate.personal >= _PERSONAL else "project"
