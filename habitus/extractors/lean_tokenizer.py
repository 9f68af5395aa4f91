"""The encoder's helper that keeps the word pieces of other scripts out of memory until a text needs them.

The default model's tokenizer takes 280 MB, mostly for scripts that a given person never writes. A piece can only match
a text that holds its letters, so the tokens are the same either way.
"""

from __future__ import annotations

import ctypes
import json
import re
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tokenizers.models import Unigram

_OTHER_SCRIPTS = re.compile("[\u0400-\u1cff\uac00-\ud7af]")
"""From Cyrillic to the scripts of South-East Asia, and Hangul."""
_PLACEHOLDER = "\u0400"


class LeanTokenizer:
    def __init__(self, model: Any, folder: Path) -> None:
        self._backend: Any = getattr(model.tokenizer, "backend_tokenizer", None)
        self._path = folder / "tokenizer.json"
        self._lean = isinstance(getattr(self._backend, "model", None), Unigram) and self._path.is_file()
        if self._lean:
            self._rebuild()

    def cover(self, texts: Iterable[str]) -> None:
        if self._lean and any(_OTHER_SCRIPTS.search(unicodedata.normalize("NFKC", text)) for text in texts):
            self._lean = False
            self._rebuild()

    def _rebuild(self) -> None:
        self._backend.model = Unigram()
        _return_freed_memory()
        saved = json.loads(self._path.read_bytes())["model"]
        # A piece's number is its place in the list, so one that is left out keeps its place.
        pieces = [
            (_PLACEHOLDER if self._lean and _OTHER_SCRIPTS.search(piece) else piece, score)
            for piece, score in saved.pop("vocab")
        ]
        self._backend.model = Unigram(pieces, saved["unk_id"], saved.get("byte_fallback", False))


def _return_freed_memory() -> None:
    """glibc holds on to small freed blocks unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
