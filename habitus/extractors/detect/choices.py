"""Works out what "the second one" or "sounds good" chose, from the assistant's previous turn."""

from __future__ import annotations

import re

from habitus.extractors.language.files import captured, languages, languages_of, listed, search
from habitus.text.strings import normalize

_ITEM = re.compile(
    r"(?:^[ \t#*>-]{0,8}|(?<=[:;.,?：；。，] )|(?<=[：；。，])|(?<= or ))"
    r"(?:(?:[^\W\d]{2,10} ){0,2}?\(?(?P<label>[1-9]|[A-Ea-e](?=\))|[A-E])|[\u4e00-\u9fff]{2}(?P<word>[1-9A-E一二三四]))"
    r"(?:\*\*)?(?:[.):](?:\*\*)? |[、：]| [-–—] )",
    re.MULTILINE,
)
_BULLET = re.compile(r"^[-*•] ", re.MULTILINE)
_NAME_END = re.compile(r"\n|: | [-–—] | \(|[：（。；，]|[.;,?](?: |$)")
_NAME_CHARS = 120
_PICK_CHARS = 80
_PROPOSAL_CHARS = 600


def chosen_option(sentence: str, before: str) -> str | None:
    """The name of the option that `sentence` picks."""
    if not before or len(sentence) > _PICK_CHARS or (position := _position(sentence)) is None:
        return None
    starts = _last_list(before)
    if len(starts) < 2 or position > len(starts):
        return None
    item = before[starts[position - 1 if position > 0 else -1] :][:_NAME_CHARS].replace("**", "").strip()
    return _NAME_END.split(item)[0].strip() or None


def _position(sentence: str) -> int | None:
    for language in languages_of(sentence):
        if found := language.pattern("option").search(sentence):
            return _number(captured(found))
    return None


def _number(label: str) -> int | None:
    """Counted from 1; -1 is the last."""
    label = normalize(label)
    if label.isdigit():
        return int(label)
    if len(label) == 1 and label.isascii():
        return ord(label) - ord("a") + 1
    for language in languages():
        for number, names in language.data["ordinals"].items():
            if label in listed(normalize(names)):
                return int(number)
    return None


def _last_list(before: str) -> list[int]:
    """Where each item's text starts. Labels must count up from the first, or the list's start was cut off."""
    items = [(_number(captured(found)), found.end()) for found in _ITEM.finditer(before)]
    starts: list[int] = []
    for number, start in items:
        if number == 1:
            starts = [start]
        elif starts and number == len(starts) + 1:
            starts.append(start)
    return starts if items else [found.end() for found in _BULLET.finditer(before)]


def agreed_proposal(message: str, before: str) -> str | None:
    """The one choice that the assistant had proposed, if `message` only agrees to it."""
    if len(message) > _PICK_CHARS or not search("agreement", " ".join(message.split())):
        return None
    ending = before[-_PROPOSAL_CHARS:].replace("**", "")
    found = [
        captured(each) for language in languages_of(ending) for each in language.pattern("proposal").finditer(ending)
    ]
    # With two on offer, or an "or" in it, a yes does not say which.
    return found[0].strip() if len(found) == 1 and not re.search(r"\bor\b|\bhoặc\b|\bhay\b|或|还是", found[0]) else None
