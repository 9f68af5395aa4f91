"""A model's tokenizer, which never loads a large vocabulary whole.

The default model's 250,000 pieces would take a second and 280 MB. Only a piece that is in a word can match it, so the
library is given just those of the words in hand, and the tokens are the same.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from tokenizers import Encoding, Tokenizer
from tokenizers.models import Unigram

_TOKENIZER, _PIECES = "tokenizer.json", "pieces.npz"
_NO_PIECE = "\uffff matches nothing"
_REMEMBERED_WORDS = 20_000


def save_tokenizer(description: str, folder: Path) -> None:
    saved = json.loads(description)
    model = saved["model"]
    if model["type"] == "Unigram" and model["unk_id"] is not None and not model.get("byte_fallback"):
        pieces = np.array([piece.encode() for piece, _ in model["vocab"]])
        order = pieces.argsort(kind="stable")
        np.savez(
            folder / _PIECES,
            pieces=pieces[order],
            ids=order,
            scores=[score for _, score in model["vocab"]],
            unknown=model["unk_id"],
            longest=max(len(piece) for piece, _ in model["vocab"]),
            added=[token["id"] for token in saved["added_tokens"]],
        )
        # With no pieces, it gives each word whole, as an unknown token.
        model |= {"vocab": [[_NO_PIECE, 0.0]], "unk_id": 0}
        for number, token in enumerate(saved["added_tokens"], 1):
            token["id"] = number
    (folder / _TOKENIZER).write_text(json.dumps(saved), "utf-8")


class Tokens:
    def __init__(self, folder: Path, most: int) -> None:
        self._most = most
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(most)
        self._vocabulary = _Vocabulary(folder / _PIECES) if (folder / _PIECES).exists() else None

    def of(self, texts: Sequence[str]) -> list[list[int]]:
        encodings = [self._tokenizer.encode(text.encode(errors="replace").decode()) for text in texts]
        if self._vocabulary is None:
            return [encoding.ids for encoding in encodings]
        words = self._vocabulary.split({word for encoding in encodings for word in encoding.tokens})
        return [self._joined(encoding, words, self._vocabulary.added) for encoding in encodings]

    def _joined(self, encoding: Encoding, words: Mapping[str, list[int]], added: list[int]) -> list[int]:
        ids: list[int] = []
        room = self._most - encoding.sequence_ids.count(None)
        for number, word, sequence in zip(encoding.ids, encoding.tokens, encoding.sequence_ids, strict=True):
            if sequence is None:
                # The marks of the start and the end keep their own numbers.
                ids.append(number)
            elif room:
                tokens = [added[number - 1]] if number else words[word][:room]
                ids += tokens
                room -= len(tokens)
        return ids


class _Vocabulary:
    def __init__(self, file: Path) -> None:
        with np.load(file) as saved:
            self._pieces, self._ids, self._scores = saved["pieces"], saved["ids"], saved["scores"]
            self._unknown, self._longest = int(saved["unknown"]), int(saved["longest"])
            self.added: list[int] = saved["added"].tolist()
        # The score of an unknown letter follows from the lowest one.
        self._lowest = float(self._scores.min())
        self._known: dict[str, list[int]] = {}

    def split(self, words: set[str]) -> Mapping[str, list[int]]:
        """The tokens of these words, among others. Several threads may ask at once."""
        known = self._known = self._known if len(self._known) < _REMEMBERED_WORDS else {}
        if new := [word for word in words if word not in known]:
            pieces, ids = self._pieces_in(new)
            model, numbers = Unigram([(_NO_PIECE, self._lowest), *pieces], 0), [self._unknown, *ids]
            known.update({word: [numbers[token.id] for token in model.tokenize(word)] for word in new})
        return known

    def _pieces_in(self, words: list[str]) -> tuple[Iterable[tuple[str, float]], list[int]]:
        """Each with its score, and their numbers."""
        starts = {word[at : at + self._longest] for word in words for at in range(len(word))}
        parts = {start[:end] for start in starts for end in range(1, len(start) + 1)}
        wanted = np.array([part.encode() for part in parts], self._pieces.dtype)
        rows = self._pieces.searchsorted(wanted, "right") - 1
        rows = rows[self._pieces[rows] == wanted]
        pieces, ids = map(bytes.decode, self._pieces[rows].tolist()), self._ids[rows]
        return zip(pieces, self._scores[ids].tolist(), strict=True), ids.tolist()
