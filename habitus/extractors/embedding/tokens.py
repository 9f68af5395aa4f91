"""A model's tokenizer, which keeps the word pieces of other scripts out of memory until a text needs them.

Whole, the default model's takes 280 MB, mostly for scripts that a given person never writes. A piece can only match a
text that holds its letters, so the tokens are the same either way.
"""

from __future__ import annotations

import json
import re
import threading
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

_OTHER_SCRIPTS = re.compile("[\u0400-\u1cff\uac00-\ud7af]")
"""From Cyrillic to the scripts of South-East Asia, and Hangul."""
_PLACEHOLDER = "\u0400"
_WHOLE, _LEAN = "tokenizer.json", "lean-tokenizer.json"


def save_tokenizer(description: str, folder: Path) -> None:
    saved = json.loads(description)
    if saved["model"]["type"] == "Unigram":
        # A piece's number is its place in the list, so one that is left out keeps its place.
        for entry in saved["model"]["vocab"]:
            entry[:] = (_PLACEHOLDER, round(entry[1])) if _OTHER_SCRIPTS.search(entry[0]) else entry
    (folder / _WHOLE).write_text(description, "utf-8")
    (folder / _LEAN).write_text(json.dumps(saved, ensure_ascii=False, separators=(",", ":")), "utf-8")


class Tokens:
    def __init__(self, folder: Path, most: int) -> None:
        self._folder, self._most = folder, most
        self._lock = threading.Lock()
        self._load(_LEAN)

    def of(self, texts: Sequence[str]) -> list[list[int]]:
        with self._lock:
            if self._name == _LEAN and any(_OTHER_SCRIPTS.search(unicodedata.normalize("NFKC", t)) for t in texts):
                self._load(_WHOLE)
            return [self._tokenizer.encode(text.encode(errors="replace").decode()).ids for text in texts]

    def _load(self, name: str) -> None:
        self._tokenizer = Tokenizer.from_file(str(self._folder / name))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._most)
        self._name = name
