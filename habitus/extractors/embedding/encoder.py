"""Turns sentences into vectors, with the model that the settings name."""

from __future__ import annotations

import json
import subprocess
import sys
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from habitus.errors import ModelUnavailableError
from habitus.extractors.embedding.loading import open_model
from habitus.extractors.embedding.models import DETAILS, export_folder, is_default_model, is_exported, unavailable
from habitus.extractors.embedding.runtime import Runtime
from habitus.extractors.embedding.runtime import Vectors as Vectors
from habitus.system.processes import NO_WINDOW

_REMEMBERED = 4000
"""How many texts' vectors are kept: a sentence is embedded to be scored, and soon again to be compared."""
_SPACE = 6
"""The default model's piece that only marks the start of a word."""


class Encoder:
    def __init__(self, model: str) -> None:
        self.is_default = is_default_model(model)
        if not is_exported(model):
            _export(model)
        folder = export_folder(model)
        try:
            most_tokens = json.loads((folder / DETAILS).read_bytes())["most_tokens"]
            self._runtime = Runtime(folder, most_tokens) if most_tokens else None
        except Exception as error:
            (folder / DETAILS).unlink(missing_ok=True)
            raise ModelUnavailableError(f"The model's copy in {folder} was damaged. Run this again.") from error
        self._library = None if self._runtime else open_model(model)
        self._known: OrderedDict[str, Vectors] = OrderedDict()

    def share_cores(self, threads: int) -> None:
        """Use at most so many from now on."""
        if self._runtime:
            self._runtime.threads = threads

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text."""
        if not texts:
            return self.embed([""])[:0]
        known = {text: vector for text in texts if (vector := self._known.get(text)) is not None}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, (outputs[0] for outputs in self._run(new)), strict=True))
        vectors = np.array([known[text] for text in texts])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    def states(self, texts: Sequence[str]) -> Iterator[tuple[Vectors, Vectors]]:
        """What the fitted network reads of each text: the default model's vector, and a middle layer's states."""
        for text, (vector, middle) in zip(texts, self._run(texts), strict=True):
            self._known[text] = vector
            if len(self._known) > _REMEMBERED:
                self._known.popitem(last=False)
            yield vector, middle

    def pieces(self, words: Sequence[str]) -> list[Vectors]:
        """The input vectors of each word's pieces, which cost no run of the model. Only for the default one."""
        assert self._runtime is not None
        tokens = [[token for token in each[1:-1] if token != _SPACE] for each in self._runtime.tokens.of(words)]
        vectors = self._runtime.word_vectors([token for word in tokens for token in word])
        return np.split(vectors, np.cumsum([len(word) for word in tokens]))[:-1]

    def _run(self, texts: Sequence[str]) -> Iterable[list[Vectors]]:
        if self._library is not None and texts:
            valid = [text.encode(errors="replace").decode() for text in texts]
            return [[vector] for vector in self._library.encode(valid, batch_size=16, show_progress_bar=False)]
        return self._runtime.run(texts) if self._runtime else []


def _export(model: str) -> None:
    command = [sys.executable, "-P", "-m", "habitus.extractors.embedding.export", model]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, creationflags=NO_WINDOW, check=False)
    if not is_exported(model):
        if done.returncode == 0:
            raise ModelUnavailableError(json.loads(done.stdout.splitlines()[-1]))
        raise unavailable(model, f"its export stopped with status {done.returncode}")
