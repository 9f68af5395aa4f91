"""The default model's tokenizer, which keeps the word pieces of other scripts out of memory until a text needs them.

Whole, it takes 280 MB, mostly for scripts that a given person never writes. A piece can only match a text that holds
its letters, so the tokens are the same either way.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import orjson
from tokenizers import Tokenizer

_OTHER_SCRIPTS = re.compile("[\u0400-\u1cff\uac00-\ud7af]")
"""From Cyrillic to the scripts of South-East Asia, and Hangul."""
_PLACEHOLDER = "\u0400"


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "tokenizer.json"
        self._whole: Tokenizer | None = None
        saved = orjson.loads(self._path.read_bytes())
        # A piece's number is its place in the list, so one that is left out keeps its place.
        for entry in saved["model"]["vocab"]:
            entry[0] = _PLACEHOLDER if _OTHER_SCRIPTS.search(entry[0]) else entry[0]
        lean = orjson.dumps(saved)
        del saved
        self._lean: Tokenizer | None = Tokenizer.from_buffer(lean)

    def of(self, texts: Sequence[str], most: int) -> list[list[int]]:
        if any(_OTHER_SCRIPTS.search(unicodedata.normalize("NFKC", text)) for text in texts):
            self._lean = None
        tokenizer = self._lean or self._load_whole()
        tokenizer.no_padding()
        tokenizer.enable_truncation(most)
        return [tokenizer.encode(text).ids for text in texts]

    def _load_whole(self) -> Tokenizer:
        self._whole = self._whole or Tokenizer.from_file(str(self._path))
        return self._whole
