"""Runs an exported model on onnxruntime."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from habitus.extractors.embedding.models import GRAPH, WORDS
from habitus.extractors.embedding.tokens import Tokens

Vectors = NDArray[np.float32]

# Without this, merely importing onnxruntime stores a device id and queues a report to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Runtime:
    """Runs each text alone: 8-bit scales are set for a whole input, so a batch would change the results."""

    def __init__(self, folder: Path, most_tokens: int) -> None:
        self.threads = os.cpu_count() or 1
        self._pool = cache(ThreadPoolExecutor)
        self._words = np.load(folder / WORDS, mmap_mode="r")
        with ThreadPoolExecutor(1) as beside:
            tokens = beside.submit(Tokens, folder, most_tokens)
            import onnxruntime

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = 1, 3
            self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
            self.tokens = tokens.result()

    def run(self, texts: Sequence[str]) -> Iterator[list[Vectors]]:
        """The graph's outputs for each text. Callers on several threads share one pool."""
        return self._pool(self.threads).map(self._run, self.tokens.of(texts))

    def word_vectors(self, tokens: Sequence[int]) -> Vectors:
        """Read rows of the table. Through the memory map, its neighbouring pages would stay in memory too."""
        rows = np.empty((len(tokens), self._words.shape[1]), self._words.dtype)
        with open(self._words.filename, "rb", buffering=0) as file:
            for row, token in zip(rows, tokens, strict=True):
                file.seek(self._words.offset + token * row.nbytes)
                file.readinto(row.data)
        return rows.astype(np.float32)

    def _run(self, tokens: list[int]) -> list[Vectors]:
        given = {"tokens": np.array([tokens], np.int64), "words": self.word_vectors(tokens)[None]}
        return [output[0] for output in self._session.run(None, given)]
