"""What the learned models see of a sentence. Training and extraction share this, so they cannot drift apart."""

from __future__ import annotations

import math
import re
import zlib
from itertools import pairwise

from habitus.extractors.language.message import Parsed, Sentence
from habitus.extractors.language.rules import NAMES, read
from habitus.text.strings import CJK, normalize

_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+(?:'[a-z]+)?|[?:,@]")
_SPECIFIC = re.compile(r"[@`\"“/_]|\d|\w\.\w")
_FIRST_PERSON = re.compile(r"\b(?:i|my|me|tôi|mình)\b|我")


def ngrams(sentence: Sentence) -> set[int]:
    """Hashes of its words, word pairs and word beginnings."""
    words = _WORD.findall(normalize(sentence.reading.plain))
    grams = [
        *words,
        *(f"{a} {b}" for a, b in pairwise(["^", *words, "$"])),
        *(w[:4] + "-" for w in words if len(w) > 4),
    ]
    return {zlib.crc32(gram.encode(errors="replace")) for gram in grams}


def sentence_features(sentence: Sentence) -> list[float]:
    piece, reading = sentence.piece, sentence.reading
    size = len(piece.text.encode(errors="replace"))
    return [
        *(name in reading.rules for name in NAMES),
        reading.explicit,
        bool(reading.doubts),
        piece.suspect,
        piece.partial,
        piece.listed,
        piece.text[-1] in ":：",
        size < 16,
        math.log(size) - 4,
        bool(_SPECIFIC.search(piece.text)),
    ]


def context_features(parsed: Parsed) -> list[list[float]]:
    """For each sentence, what the rest of the message and the conversation say about it."""
    message, count = parsed.message, len(parsed.sentences)
    cut_share = sum(piece.end - piece.start for piece in parsed.cut) / max(len(message.text), 1)
    product_share = sum(each.reading.has("product") for each in parsed.sentences) / max(count, 1)
    personal = any(_FIRST_PERSON.search(each.reading.plain) for each in parsed.sentences)
    earlier, lines = "\n".join(message.previous), message.text.count("\n") + 1
    rows = []
    for index, sentence in enumerate(parsed.sentences):
        piece = sentence.piece
        rows.append(
            [
                math.log(count),
                math.log(lines),
                count == 1,
                index == 0,
                index == count - 1,
                cut_share,
                product_share,
                count > 3 and not personal,
                piece.text[0].islower(),
                not message.before,
                "?" in message.before[-200:],
                len(piece.text) > 40 and piece.text in earlier,
                bool(piece.heading) and read(piece.heading).has("standing", "general", "reminder", "practice"),
            ]
        )
    return rows
