"""The encoder's helper that leaves the word vectors on disk.

They are four fifths of the default model, and a person uses a few thousand of the 250,000. Through a memory map, each
lookup would bring its neighbours into memory too, until the whole table was there.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

_NAME = "embeddings.word_embeddings.weight"


class WordTable(torch.nn.Module):
    def __init__(self, path: Path, offset: int, width: int) -> None:
        super().__init__()
        self._path, self._offset, self._width = path, offset, width

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        distinct, places = np.unique(tokens.numpy(), return_inverse=True)
        rows = np.empty((len(distinct), self._width), "<f4")
        with self._path.open("rb", buffering=0) as file:
            for row, token in zip(rows, distinct.tolist(), strict=True):
                file.seek(self._offset + token * row.nbytes)
                file.readinto(row.data)
        return torch.from_numpy(rows[places])


def leave_words_on_disk(model: Any, folder: Path) -> None:
    """Does nothing unless the model is laid out as BERT is."""
    path = folder / "model.safetensors"
    embeddings = getattr(getattr(model[0], "auto_model", None), "embeddings", None)
    if type(embeddings).__name__ != "BertEmbeddings" or embeddings is None or not path.is_file():
        return
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        entry = json.loads(file.read(size)).get(_NAME)
    if entry and entry["dtype"] == "F32" and embeddings.word_embeddings.weight.dtype == torch.float32:
        embeddings.word_embeddings = WordTable(path, 8 + size + entry["data_offsets"][0], entry["shape"][1])
