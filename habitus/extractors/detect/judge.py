"""Weighs one sentence's rules and score: active, candidate, hint or nothing, and why."""

from __future__ import annotations

from dataclasses import dataclass

from habitus.extractors.compare.meaning import meaning_of
from habitus.extractors.detect.choices import chosen_option
from habitus.extractors.detect.habits import is_about_method
from habitus.extractors.detect.scorer import Estimate, Thresholds
from habitus.extractors.language.catalogue import themes
from habitus.extractors.language.describe import finding_of, stated_kind, stated_scope
from habitus.extractors.language.message import BARE_HEADING_CHARS, Parsed, Sentence
from habitus.extractors.language.retractions import retraction_in
from habitus.extractors.language.rules import Reading, read
from habitus.extractors.language.standing_alone import flaw_of
from habitus.extractors.language.wording import shortened
from habitus.model import Finding, Kind, Scope, Strength
from habitus.text.credentials import has_credential

_EXPLICIT_SCORE = 0.85
_AGREED_SCORE = 0.5
_HOPELESS = {"go_ahead", "reported", "quotation"}
_PERSONAL = 0.8
"""A memory that wrongly follows the person steers every project, so the model must be sure."""
_SURELY_ON_THEME = 0.65
_ASIDE = 2
_SHORT_MESSAGE = 6
"""A message of more sentences may be an unmarked paste."""
_SHORT_BYTES, _TANGLED = 50, -1.7


@dataclass
class Explanation:
    text: str
    findings: list[Finding]
    score: float | None
    reasons: list[str]


def judge(parsed: Parsed, sentence: Sentence, estimate: Estimate | None, limits: Thresholds) -> Explanation:
    piece, reading = sentence.piece, sentence.reading
    score, obstacle = estimate.lasting if estimate else None, obstacle_to(parsed, sentence)
    if not obstacle and retraction_in(reading.text):
        taken_back = {"start": piece.start, "end": piece.end, "strength": "hint", "retracts": True}
        finding = finding_of(reading, "preference", "project").model_copy(update=taken_back)
        return Explanation(piece.text, [finding], score, ["it takes back a memory that it names, if there is one"])
    if not reading.has("question", "trial") and (option := chosen_option(reading.text, parsed.message.before)):
        return agreed(sentence, f"{reading.text.rstrip('.!。！')}: {option}")

    reasons = reading.reasons
    if estimate and estimate.moved:
        reasons.append(f"it is like something that you {'accepted' if estimate.moved > 0 else 'rejected'}")
    about_method = not obstacle and is_about_method(sentence, first=sentence is parsed.sentences[0])
    plain = _is_plainly_stated(parsed, sentence, estimate, limits)
    strength = "active" if plain else _strength(sentence, estimate, limits, about_method, reasons)
    if strength is None:
        return Explanation(piece.text, [], score, reasons)

    line = read(estimate.clause) if estimate and estimate.clause else reading
    flaw = flaw_of(line) or ("what it introduces is not in it" if line.text[-1] in ":：" else None)
    if not (flaw or plain or (estimate.alone >= 0 if estimate else about_method)):
        flaw = "it does not read as a rule or a fact"
    if strength == "active" and (obstacle or flaw):
        strength = "candidate"
        reasons.append(f"it is only a candidate, since {obstacle or flaw}")
    kind = _kind(line, estimate)
    # Only a rule can say that a sentence is about the person, and so holds everywhere.
    settled = stated_scope(
        line, stated_kind(line) or ("decision" if kind == "decision" else "preference"), parsed.message.project_name
    )
    found = {
        "start": piece.start,
        "end": piece.end,
        "text": shortened(line.text),
        "strength": strength,
        "score": max(score or 0.0, _EXPLICIT_SCORE)
        if plain and strength == "active"
        else score or round(limits.hint, 3),
        "by_score": not plain,
        "stands_alone": not flaw,
        "habit_forming": not obstacle
        and "vague" not in line.doubts
        and not _inside_a_template(parsed, sentence, plain),
        "scope_guessed": settled is None,
        "theme": estimate and estimate.theme,
        "states_theme": _states_theme(reading, estimate),
        "about_method": about_method,
        "maybe_pasted": piece.suspect,
        "corrects": reading.has("correction"),
        "revises": reading.has("revises"),
    }
    finding = finding_of(line, kind, settled or _likely_scope(parsed, line, estimate), parsed.message.topic)
    return Explanation(
        piece.text, [finding.model_copy(update=found)], finding.score if score is None and plain else score, reasons
    )


def agreed(sentence: Sentence, choice: str) -> Explanation:
    """A candidate that names what the person agreed to, in words that are partly the assistant's."""
    piece, reading = sentence.piece, read(choice)
    found = {"start": piece.start, "end": piece.end, "text": shortened(choice), "strength": "candidate"}
    found |= {"score": _AGREED_SCORE, "habit_forming": False, "basis": "agreed"}
    finding = finding_of(reading, "decision", "project").model_copy(update=found)
    return Explanation(piece.text, [finding], _AGREED_SCORE, ["it agrees to a proposal, whose words are not yours"])


def _is_plainly_stated(parsed: Parsed, sentence: Sentence, estimate: Estimate | None, limits: Thresholds) -> bool:
    """A short rule in a short message is never left to the model's doubt. Anything longer must not contradict it."""
    reading = sentence.reading
    if estimate and reading.has("always") and reading.doubts == {"product"}:
        # Its score decides whether it is a rule or a wish.
        return estimate.lasting >= (limits.candidate + limits.active) / 2
    if not reading.explicit or _only_introduces(sentence):
        return False
    if estimate is None:
        return True
    if estimate.alone < _TANGLED and len(reading.text.encode(errors="replace")) > _SHORT_BYTES:
        return False
    if len(parsed.sentences) <= _ASIDE:
        return True
    opens_as_a_rule = reading.has("standing") and not reading.has("task")
    least = limits.candidate if opens_as_a_rule or len(parsed.sentences) <= _SHORT_MESSAGE else limits.active
    return estimate.lasting >= least


def _strength(
    sentence: Sentence, estimate: Estimate | None, limits: Thresholds, about_method: bool, reasons: list[str]
) -> Strength | None:
    """For a sentence that no rule finds plainly stated."""
    reading, score = sentence.reading, estimate.lasting if estimate else 0.0
    if reading.doubts & _HOPELESS:
        return None
    if _only_introduces(sentence):
        reasons.append("it only introduces what follows")
        return None
    if score >= limits.active:
        reasons.append("its score is high enough to keep it, unless many better lines crowd it out")
        return "active"
    undecided = reading.doubts & {"question", "trial", "one_step", "product"}
    vague_rule = reading.has("standing", "always") and reading.doubts == {"vague"}
    if reading.explicit or vague_rule or (score >= limits.candidate and not undecided):
        reasons.append("its score is high enough for the inbox, not for the pack")
        return "candidate"
    reasons.append("its score is too low" if estimate else "the cheap filter sees nothing lasting in it")
    if about_method or score >= limits.hint:
        reasons.append("it counts as evidence if you say the like again")
        return "hint"
    return None


def _states_theme(reading: Reading, estimate: Estimate | None) -> bool:
    """The network knows a theme's words better than its direction, so the polarity must match too."""
    if not (estimate and estimate.theme) or estimate.on_theme < _SURELY_ON_THEME or reading.grave_doubts:
        return False
    return meaning_of(reading.text).negative == meaning_of(themes()[estimate.theme].lines["en"]).negative


def obstacle_to(parsed: Parsed, sentence: Sentence) -> str | None:
    """Why the sentence cannot make a memory active, however often it is said."""
    piece = sentence.piece
    obstacles = {
        "a script may have written the prompt": parsed.message.headless,
        "a secret was removed from it": "[redacted:" in piece.text,
        "it may be part of a paste": piece.suspect,
        "it is a part of a very long sentence": piece.partial,
    }
    found = next((why for why, applies in obstacles.items() if applies), None)
    return found or ("a word in it looks like a password or a key" if has_credential(piece.text) else None)


def _only_introduces(sentence: Sentence) -> bool:
    return sentence.piece.text[-1] in ":：" and len(sentence.piece.text) <= BARE_HEADING_CHARS


def _inside_a_template(parsed: Parsed, sentence: Sentence, plain: bool) -> bool:
    """A long message that comes back word for word is a template or a paste, not a habit."""
    repeated = any(sentence.piece.text in earlier for earlier in parsed.message.previous)
    return not plain and repeated and len(parsed.sentences) > _SHORT_MESSAGE


def _kind(reading: Reading, estimate: Estimate | None) -> Kind:
    if stated := stated_kind(reading):
        return stated
    if estimate and estimate.kind:
        return estimate.kind
    return "identity" if reading.has("about_self") else "preference"


def _likely_scope(parsed: Parsed, reading: Reading, estimate: Estimate | None) -> Scope:
    """A stated preference follows the person. Anything less plain stays here unless it sounds personal.

    An "always" or a "never" in the middle of a brief is less plain: it is mostly about the work in hand.
    """
    if reading.has("standing", "taste") or (reading.has("always") and len(parsed.sentences) <= _ASIDE):
        return "user"
    return "user" if estimate and (estimate.personal or 0.0) >= _PERSONAL else "project"
