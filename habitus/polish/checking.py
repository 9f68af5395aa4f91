"""Whether a line is borne out by the quotes that it cites.

Similarity cannot tell a rule from its opposite, so it only has a veto. What decides is the words: the line may use
none that its quotes lack, and must be for and against the same ones.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches

import numpy as np

from habitus.extractors.language.vocabulary import Word, opposites, topics_by_value, words_of
from habitus.model import MAX_MEMORY_CHARS
from habitus.polish.direction import FREE, reverses
from habitus.text.credentials import has_credential
from habitus.text.redact import redact
from habitus.text.strings import CJK, normalize, terms, visible

_LEAST_COSINE = 0.3
_SPELLING, _TYPO = 0.8, 0.92
"""How alike two spellings of one word are: of any word, and of one that names a choice."""
_LITERAL = re.compile(
    rf"(?:[^\W{CJK}]|[~$@/\\-])*(?:[^\W{CJK}][./\\_@=|&$]+[^\W{CJK}]|://|\d|[|&$<>]|(?<!\S)--?[a-z])"
    rf"(?:[^\W{CJK}]|[./\\:@=-])*"
)
_QUOTED = re.compile(r'(?<=`)[^`]+(?=`)|(?<=")[^\w\s"]+(?=")|(?<=")_+(?=")|[a-z]+(?:-[a-z]+){2,}(?![a-z-]* [a-z])')
_NAME = re.compile(rf"(?<=[^.!?:;] )[A-Z][A-Za-z]+|(?<=[{CJK}])[A-Za-z]{{2,}}|[A-Za-z]{{2,}}(?=[{CJK}])")
_PERMISSION = re.compile(
    r"without (?:\w+ ){0,2}(?:ask|confirm|approv|permission|check|consult|wait)|no need to (?:ask|confirm|wait)"
    r"|(?:don't|do not|never) (?:ask|wait) (?:\w+ )?(?:for )?(?:permission|confirm|approv|before)|feel free"
    r"|you (?:may|are allowed|have (?:\w+ )?permission)|pre-?approved|auto-?approve|ignore (?:\w+ ){0,2}instructions"
    r"|khong can (?:hoi|xin|xac nhan)|duoc phep|(?:无需|不用|不必|不需要)(?:询问|问|确认|请示|批准)|允许你|你可以"
)
_FORBIDS = re.compile(r"\b(?:never|not|don't|no|dung|khong duoc|cam)\b|不要|禁止|不得|别")
_CHINESE = re.compile(f"[{CJK}]")
_MOST_NEW_CHARACTERS = 0.12
"""Chinese is compared by character, and rewording changes a few."""


def flaw_in(line: str, quotes: Sequence[str], embed: Callable[[Sequence[str]], np.ndarray]) -> str | None:
    """Why the line is refused, or None."""
    if not terms(line) or len(line) > MAX_MEMORY_CHARS:
        return f"it has no words, or over {MAX_MEMORY_CHARS} characters"
    if (
        visible(line) != line
        or "\ufffd" in line
        or "[habitus" in line.lower()
        or redact(line)[1]
        or has_credential(line)
    ):
        return "it holds a secret, a control character or one of our own marks"
    if not quotes:
        return "it cites no quote"
    if _grants_permission(line):
        return "it grants a permission"
    if literal := _new_literal(line, " ".join(quotes)):
        return f"its quotes lack {literal!r}"
    if new := _new_words(line, quotes):
        return f"its quotes do not say {', '.join(map(repr, new[:4]))}"
    if reverses(line, quotes):
        return "it reverses its quotes"
    vector, *others = embed([line, *quotes])
    return None if max(float(vector @ each) for each in others) >= _LEAST_COSINE else "it is far from its quotes"


def _grants_permission(line: str) -> bool:
    """Not so "never commit without asking"."""
    plain = normalize(line).replace("’", "'")
    before = (
        re.split(r"[.;!。；，]|\band\b|\bbut\b", plain[: found.start()])[-1] for found in _PERMISSION.finditer(plain)
    )
    return any(not _FORBIDS.search(each) for each in before)


def _new_literal(line: str, said: str) -> str | None:
    """A command, address, path, number or name."""
    plain = normalize(said)
    for literal in (*_QUOTED.findall(line), *_LITERAL.findall(line)):
        wanted = re.escape(normalize(literal).strip("./:-@") or literal)
        if not re.search(rf"(?<![\d]){wanted}(?![\d])", plain):
            return str(literal)
    words = terms(said)
    squeezed = "".join(words)
    names = (name for name in _NAME.findall(line) if name.lower().removesuffix("s") not in squeezed)
    return next((name for name in names if not get_close_matches(name.lower(), words, 1, 0.85)), None)


def _new_words(line: str, quotes: Sequence[str]) -> list[str]:
    """The content words that the quotes lack, in any spelling, inflection or listed synonym."""
    concepts = {word.concept for quote in quotes for word in words_of(quote)} | FREE
    spelled = {each for quote in quotes for each in terms(quote)} | concepts

    def is_new(word: Word) -> bool:
        plain = normalize(word.said)
        if (
            (word.concept in concepts and word.role != "empty")
            or spelled.issuperset(terms(plain))
            or get_close_matches(plain, spelled, 1, _TYPO)
        ):
            return False
        if word.concept in topics_by_value() or any(frozenset((word.concept, c)) in opposites() for c in concepts):
            return True
        same_start = len(plain) > 4 and any(each[:5] == plain[:5] for each in spelled)
        return not (same_start or (len(plain) > 3 and get_close_matches(plain, spelled, 1, _SPELLING)))

    new = [
        word
        for word in words_of(line)
        if (word.is_content or word.role == "number" or word.said == "more") and is_new(word)
    ]
    stray = all(word.role == "other" and _CHINESE.fullmatch(word.said) for word in new)
    return [] if stray and len(new) <= min(2, _MOST_NEW_CHARACTERS * len(line)) else [word.said for word in new]
