"""What counts only if it comes back: a passing instruction, and the language that the person writes in."""

from __future__ import annotations

from habitus.extractors.language.describe import LANGUAGE_KEY
from habitus.extractors.language.files import Language, languages_of
from habitus.extractors.language.message import Parsed, Sentence
from habitus.extractors.language.vocabulary import tags_of
from habitus.model import Finding

_HINT_CHARS = 120
_LANGUAGE_SIGNS = 3
_LANGUAGE_SHARE = 0.06


def is_about_method(sentence: Sentence, *, first: bool) -> bool:
    """Whether it says how to work, not what to do: "run the tests" is a habit only when it follows another request."""
    piece, reading = sentence.piece, sentence.reading
    if reading.doubts or piece.suspect or piece.partial or len(piece.text) > _HINT_CHARS:
        return False
    return (
        reading.has("manner", "tool", "prohibition")
        or (reading.has("instruction") and reading.has("routine", "contrast"))
        or (reading.has("instruction") and reading.has("practice") and not reading.has("task", "chore"))
        or (reading.has("follow_up") and not first)
    )


def language_hint(parsed: Parsed, free: list[Sentence]) -> Finding | None:
    """One vote for each conversation, from its first message. `free` are the sentences that gave nothing else."""
    if parsed.message.previous or parsed.message.headless:
        return None
    typed = " ".join(each.piece.text for each in parsed.sentences if not each.piece.suspect)
    for sentence in free:
        piece = sentence.piece
        if piece.suspect or sentence.reading.has("go_ahead") or "[redacted:" in piece.text:
            continue
        for language in languages_of(piece.text):
            text = language.data.get("habit")
            if text and _is_written_in(language, piece.text) and _is_written_in(language, typed):
                return Finding(
                    start=piece.start,
                    end=piece.end,
                    text=text,
                    kind="preference",
                    scope="user",
                    strength="hint",
                    score=0.3,
                    tags=tags_of(text),
                    profile={LANGUAGE_KEY: language.code},
                    inferred=True,
                    basis="observed",
                )
    return None


def _is_written_in(language: Language, text: str) -> bool:
    signs = len(language.pattern("unmistakable").findall(text))
    return signs >= max(_LANGUAGE_SIGNS, _LANGUAGE_SHARE * len(text))
