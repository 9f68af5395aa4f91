"""Reads a sentence that takes a memory back: "forget that I prefer tabs", "emojis are fine now", "scratch that"."""

from __future__ import annotations

from typing import NamedTuple

from habitus.extractors.language.files import captured, search


class Retraction(NamedTuple):
    subject: str
    only_a_ban: bool
    """It allows something, so it can only mean a rule that forbids it."""


def retraction_in(sentence: str) -> Retraction | None:
    for name in ("forget", "allowed"):
        if found := search(name, sentence):
            return Retraction(captured(found), name == "allowed")
    return None


def scratches(text: str) -> bool:
    """Whether it opens by taking back what was said just before."""
    found = search("scratch", text[:200])
    return bool(found and found.start() == 0)
