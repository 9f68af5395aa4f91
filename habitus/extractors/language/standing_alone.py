"""Says whether a sentence can be a line of a pack, which is read with none of the conversation around it."""

from __future__ import annotations

import re
from dataclasses import replace

from habitus.extractors.language.files import search
from habitus.extractors.language.message import Sentence
from habitus.extractors.language.rules import DOUBTS, Reading, read

_LONGEST_BYTES = 200
_PAUSE = re.compile(r"[,;] |[，；]| [-–—] ")
_MOST_CLAUSES, _SHORTEST_BYTES = 5, 18
_FLAWS = {
    "dangling": "it does not say what it refers to",
    "unfinished": "it is a task, or a part of a sentence",
    "mood": "it is a complaint about the moment",
    "whereabouts": "it is about the day, not about you",
}


def flaw_of(reading: Reading) -> str | None:
    """Why it does not stand alone, as far as rules can tell."""
    if len(reading.text.encode(errors="replace")) > _LONGEST_BYTES and not reading.explicit:
        return "it is too long for a line"
    if doubts := reading.grave_doubts:
        return DOUBTS[min(doubts)]
    return next((why for name, why in _FLAWS.items() if search(name, reading.text)), None)


def clauses_that_may_stand(sentence: Sentence) -> list[Sentence]:
    """Its runs of clauses that have no flaw. None is parted from a condition, an exception or a limit in time."""
    text = sentence.reading.text
    if search("opener", text) or sentence.reading.has("trial", "one_step", "reported") or re.search('["“(「]', text):
        return []
    pauses = [pause for pause in _PAUSE.finditer(text) if not search("qualifier", text[pause.end() :])]
    starts, ends = [0, *(pause.end() for pause in pauses)], [*(pause.start() for pause in pauses), len(text)]
    if not 1 < len(starts) <= _MOST_CLAUSES:
        return []
    runs = [text[start:end] for at, start in enumerate(starts) for end in ends[at : at + 2] if end - start < len(text)]
    readings = [read(run) for run in runs if len(run.encode(errors="replace")) >= _SHORTEST_BYTES]
    return [
        replace(sentence, piece=replace(sentence.piece, text=reading.text), reading=reading)
        for reading in readings
        if not flaw_of(reading)
    ]
