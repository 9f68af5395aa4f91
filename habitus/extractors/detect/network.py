"""The small fitted network that reads a sentence from the model's states. training/network.py fits it with torch."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from habitus.extractors.embedding.encoder import Vectors
from habitus.memory import Kind

Weights = Mapping[str, NDArray[Any]]
KINDS: tuple[Kind, ...] = get_args(Kind)
LURES = ("none", "task", "bug", "rant", "paste", "question", "wish", "step")
"""The kinds of sentence that only look lasting. Learning to tell them apart sharpens the other outputs."""
MOST_TOKENS = 40

LASTING, PLAIN, ALONE, PERSONAL = range(4)
"""Logits: it is evidence for a profile; it says so plainly; it stands alone; it holds in other projects."""
KIND = slice(4, 4 + len(KINDS))
LURE = slice(KIND.stop, KIND.stop + len(LURES))
THEME = slice(LURE.stop, None)
"""No theme, then each one of the catalogue."""


def best_theme(logits: Vectors) -> tuple[int, float]:
    """The likeliest theme's place in the catalogue, and its log-odds against all the others and none."""
    best = int(logits[1:].argmax())
    others = np.exp(logits - logits[best + 1], dtype=np.float64)
    others[best + 1] = 1e-9
    return best, -math.log(others.sum())


class Network:
    """Several networks lie side by side in each layer, and the last layer averages them."""

    def __init__(self, weights: Weights) -> None:
        self._layers = {
            name: (weights[f"{name}.weight"].astype(np.float32).T, weights[f"{name}.bias"].astype(np.float32))
            for name in ("token", "whole", "answer", "word", "vector")
        }

    def outputs(self, vector: Vectors, states: Vectors, rules: Sequence[float]) -> Vectors:
        tokens = self._through("token", states[:MOST_TOKENS]).clip(0)
        whole = self._through("whole", np.concatenate([vector, np.array(rules, np.float32)])).clip(0)
        answer = self._through("answer", np.concatenate([tokens.max(0) / 2, tokens.mean(0), whole]))
        # A theme often shows in one word of a long sentence, so each word also votes for the themes directly.
        votes = self._through("word", states[:MOST_TOKENS]).max(0)
        answer[THEME] += votes.reshape(-1, len(answer[THEME])).mean(0) + self._through("vector", vector)
        return answer

    def _through(self, name: str, given: Vectors) -> Vectors:
        weight, bias = self._layers[name]
        return np.asarray(given @ weight + bias, np.float32)
