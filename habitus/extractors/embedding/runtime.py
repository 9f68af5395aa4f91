"""Runs an exported model on onnxruntime."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from habitus.extractors.embedding.models import GRAPH, WORDS
from habitus.extractors.embedding.tokens import Tokens

Vectors = NDArray[np.float32]
_REMEMBERED_ROWS = 8000

# Without this, merely importing onnxruntime stores a device id and queues a report to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def save_optimised(graph: Path, target: Path) -> None:
    """Fuse the graph's steps once, and not at every start. What depends on the processor is left to the start."""
    _session_of(graph, target)


def _session_of(graph: Path, save_as: Path | None = None) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    if save_as:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(save_as)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


class Runtime:
    """Runs each text alone: 8-bit scales are set for a whole input, so a batch would change the results."""

    def __init__(self, folder: Path, most_tokens: int) -> None:
        self.threads = os.cpu_count() or 1
        self._pool = cache(ThreadPoolExecutor)
        self._words = np.load(folder / WORDS, mmap_mode="r")
        self._row = lru_cache(_REMEMBERED_ROWS)(self._read_row)
        self.tokens = Tokens(folder, most_tokens)
        self._session = _session_of(folder / GRAPH)

    def run(self, texts: Sequence[str]) -> Iterator[list[Vectors]]:
        """The graph's outputs for each text. Callers on several threads share one pool."""
        return self._pool(self.threads).map(self._run, self.tokens.of(texts))

    def word_vectors(self, tokens: Sequence[int]) -> Vectors:
        """Read rows of the table. Through the memory map, its neighbouring pages would stay in memory too."""
        rows = np.frombuffer(b"".join(map(self._row, tokens)), self._words.dtype)
        return rows.reshape(len(tokens), self._words.shape[1]).astype(np.float32)

    def _read_row(self, token: int) -> bytes:
        size = self._words.strides[0]
        with open(self._words.filename, "rb", buffering=0) as file:
            file.seek(self._words.offset + token * size)
            return file.read(size)

    def _run(self, tokens: list[int]) -> list[Vectors]:
        given = {"tokens": np.array([tokens], np.int64), "words": self.word_vectors(tokens)[None]}
        return [output[0] for output in self._session.run(None, given)]
