"""The layers that training works on: the frozen ones as they are, and trainable copies of the next."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import torch

from habitus.extractors.embedding.bert import ADAPTED, FROZEN, MOST_SCORED_TOKENS

_BATCH_TOKENS = 768


def frozen_states(model: Any, texts: Sequence[str]) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Batches of positions in `texts`, with their states. A batch has one length, so nothing is padded."""
    bert = model[0].auto_model
    tokens = model.tokenizer(list(texts), truncation=True, max_length=MOST_SCORED_TOKENS)["input_ids"]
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
