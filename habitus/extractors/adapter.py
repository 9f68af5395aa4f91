"""The encoder's helper for the learned score: the model's lower layers as they are, then adapted copies of the next.

The top third of the model is never run. It is tuned to paraphrase, and tells a rule from a task less well.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

FROZEN = slice(0, 4)
ADAPTED = slice(4, 8)
MOST_TOKENS = 48
_BATCH_TOKENS = 768


def frozen_states(model: Any, texts: Sequence[str]) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Batches of positions in `texts`, with their states. A batch has one length, so nothing is padded."""
    bert = model[0].auto_model
    tokens = model.tokenizer(list(texts), truncation=True, max_length=MOST_TOKENS)["input_ids"]
    by_length = sorted(range(len(texts)), key=lambda index: len(tokens[index]))
    for length, group in groupby(by_length, key=lambda index: len(tokens[index])):
        members, size = list(group), _BATCH_TOKENS // length
        for batch in (members[at : at + size] for at in range(0, len(members), size)):
            with torch.no_grad():
                states = bert.embeddings(input_ids=torch.tensor([tokens[index] for index in batch]))
                for layer in bert.encoder.layer[FROZEN]:
                    states = layer(states)
            yield batch, states


def adaptable_layers(model: Any) -> tuple[torch.nn.ModuleList, dict[str, torch.nn.Linear]]:
    """A copy of the layers, and its linear maps by name."""
    layers = copy.deepcopy(model[0].auto_model.encoder.layer[ADAPTED]).requires_grad_(False)
    return layers, {name: module for name, module in layers.named_modules() if isinstance(module, torch.nn.Linear)}


class Adapted:
    def __init__(self, model: Any, weights: Mapping[str, NDArray[Any]]) -> None:
        self.weights = weights
        self._model = model
        self._layers, linears = adaptable_layers(model)
        for name, linear in linears.items():
            up, down = (torch.tensor(weights[f"adapter.{name}.{part}"]).float() for part in ("up", "down"))
            linear.weight.data.addmm_(up, down)

    def outputs(self, texts: Sequence[str]) -> NDArray[np.float32]:
        head, bias = self.weights["head.weight"], self.weights["head.bias"]
        pooled = np.zeros((len(texts), head.shape[1]), np.float32)
        with torch.inference_mode():
            for batch, states in frozen_states(self._model, texts):
                for layer in self._layers:
                    states = layer(states)
                pooled[batch] = states.mean(1).numpy()
        return np.asarray(pooled @ head.T + bias, np.float32)
