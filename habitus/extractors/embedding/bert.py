"""The default model, run directly on torch.

Its vectors are those of sentence-transformers, which a test checks. But importing that library takes four times as long
as all the rest of a start, and a cold worker is what a person waits for.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from habitus.extractors.embedding.linears import Linear, exact, quick
from habitus.extractors.embedding.tokens import Tokens

FROZEN, ADAPTED = slice(0, 5), slice(5, 10)
"""The layers of the learned score, which run in 8 bits. Ending at the twelfth was no better, and slower."""
MOST_SCORED_TOKENS = 48

_MOST_TOKENS = 128
_BATCH_TOKENS = 256
_MOST_THREADS = 4
_SPACE = 6
"""The piece that only marks the start of a word."""
_WORDS = "embeddings.word_embeddings.weight"

Tensors = dict[str, torch.Tensor]


class Layer(NamedTuple):
    project: Linear
    """To the query, the key and the value at once."""
    mix: Linear
    widen: Linear
    narrow: Linear
    tensors: Tensors
    """Those of its two norms."""


class Bert:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self.width: int = config["hidden_size"]
        self._tokens = Tokens(folder)
        self._file = folder / "model.safetensors"
        with self._file.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            self._start, self._index = 8 + size, json.loads(file.read(size))
        self._embeddings = self._tensors("embeddings.")
        self._layers = [_layer(self._of_layer(number), exact) for number in range(config["num_hidden_layers"])]
        self._adapted: tuple[Mapping[str, NDArray[Any]], list[Layer]] | None = None
        # A batch to each core. Torch's own threads share every small step, and mostly wait for one another.
        cores = min(os.cpu_count() or 1, _MOST_THREADS)
        self._threads = ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        means = self._means(self._tokens.of(texts, _MOST_TOKENS), self._layers)
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)

    def classify(self, texts: Sequence[str], weights: Mapping[str, NDArray[Any]]) -> NDArray[np.float32]:
        if self._adapted is None or self._adapted[0] is not weights:
            numbers = range(len(self._layers))
            frozen = map(self._of_layer, numbers[FROZEN])
            adapted = (_adapted(self._of_layer(number), weights, at) for at, number in enumerate(numbers[ADAPTED]))
            self._adapted = weights, [_layer(tensors, quick) for tensors in chain(frozen, adapted)]
        means = self._means(self._tokens.of(texts, MOST_SCORED_TOKENS), self._adapted[1])
        return np.asarray(means @ weights["head.weight"].T + weights["head.bias"], np.float32)

    def pieces(self, words: Sequence[str]) -> list[NDArray[np.float32]]:
        tokens = [[token for token in each[1:-1] if token != _SPACE] for each in self._tokens.of(words, _MOST_TOKENS)]
        vectors = self._word_vectors([token for word in tokens for token in word]).numpy()
        return np.split(vectors, np.cumsum([len(word) for word in tokens]))[:-1]

    def _of_layer(self, number: int) -> Tensors:
        return self._tensors(f"encoder.layer.{number}.")

    def _tensors(self, prefix: str) -> Tensors:
        tensors = {}
        for name, entry in self._index.items():
            if name.startswith(prefix) and name.endswith((".weight", ".bias")) and name != _WORDS:
                if entry["dtype"] != "F32":
                    raise ValueError(f"its weights are {entry['dtype']}, not F32")
                start, end = entry["data_offsets"]
                values = np.fromfile(self._file, "<f4", (end - start) // 4, offset=self._start + start)
                tensors[name.removeprefix(prefix)] = torch.from_numpy(values.reshape(entry["shape"]))
        return tensors

    def _word_vectors(self, tokens: list[int]) -> torch.Tensor:
        """They stay on disk: they are four fifths of the model, and a memory map would draw them all in by and by."""
        distinct, places = np.unique(tokens, return_inverse=True)
        rows = np.empty((len(distinct), self.width), "<f4")
        with self._file.open("rb", buffering=0) as file:
            for row, token in zip(rows, distinct.tolist(), strict=True):
                file.seek(self._start + self._index[_WORDS]["data_offsets"][0] + token * row.nbytes)
                file.readinto(row.data)
        return torch.from_numpy(rows[places])

    def _means(self, tokens: list[list[int]], layers: Sequence[Layer]) -> NDArray[np.float32]:
        means = np.zeros((len(tokens), self.width), np.float32)
        batches = list(_batches(tokens))
        results = self._threads.map(lambda batch: self._run([tokens[index] for index in batch], layers), batches)
        for batch, result in zip(batches, results, strict=True):
            means[batch] = result.numpy()
        return means

    def _run(self, tokens: list[list[int]], layers: Sequence[Layer]) -> torch.Tensor:
        """The texts lie end to end, so nothing is padded."""
        lengths = list(map(len, tokens))
        with torch.inference_mode():
            states = self._word_vectors([token for text in tokens for token in text])
            states += self._embeddings["token_type_embeddings.weight"][0]
            states += self._embeddings["position_embeddings.weight"][torch.cat([torch.arange(n) for n in lengths])]
            states = self._normed(states, self._embeddings, "LayerNorm")
            for layer in layers:
                states = self._through(layer, states, lengths)
            return torch.stack([text.mean(0) for text in torch.split(states, lengths)])

    def _through(self, layer: Layer, states: torch.Tensor, lengths: list[int]) -> torch.Tensor:
        shapes = [(len(list(same)), length) for length, same in groupby(lengths)]
        parts = torch.split(layer.project(states), [count * length for count, length in shapes])
        attended = []
        for shape, part in zip(shapes, parts, strict=True):
            query, key, value = part.view(*shape, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            attended.append(
                functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(-1, self.width)
            )
        states = self._normed(states + layer.mix(torch.cat(attended)), layer.tensors, "attention.output.LayerNorm")
        states = states + layer.narrow(functional.gelu(layer.widen(states)))
        return self._normed(states, layer.tensors, "output.LayerNorm")

    def _normed(self, states: torch.Tensor, tensors: Tensors, name: str) -> torch.Tensor:
        return functional.layer_norm(
            states, [self.width], tensors[f"{name}.weight"], tensors[f"{name}.bias"], self._epsilon
        )


def _layer(tensors: Tensors, make: Callable[[torch.Tensor, torch.Tensor], Linear]) -> Layer:
    def linear(*names: str) -> Linear:
        weight, bias = (torch.cat([tensors[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))
        return make(weight, bias)

    return Layer(
        linear("attention.self.query", "attention.self.key", "attention.self.value"),
        linear("attention.output.dense"),
        linear("intermediate.dense"),
        linear("output.dense"),
        {name: tensor for name, tensor in tensors.items() if "LayerNorm" in name},
    )


def _adapted(tensors: Tensors, weights: Mapping[str, NDArray[Any]], number: int) -> Tensors:
    """A layer's tensors, with the adapter's low-rank change added to each of its linear maps."""
    changed = dict(tensors)
    for name, tensor in tensors.items():
        if tensor.ndim == 2:
            prefix = f"adapter.{number}.{name.removesuffix('.weight')}"
            up, down = (torch.tensor(weights[f"{prefix}.{part}"]).float() for part in ("up", "down"))
            changed[name] = tensor.addmm(up, down)
    return changed


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    batch: list[int] = []
    size = 0
    for index in sorted(range(len(tokens)), key=lambda index: len(tokens[index])):
        if batch and size + len(tokens[index]) > _BATCH_TOKENS:
            yield batch
            batch, size = [], 0
        batch.append(index)
        size += len(tokens[index])
    if batch:
        yield batch
