"""Embedding a few typed messages of each conversation, which is enough to find it again."""

from __future__ import annotations

from collections.abc import Callable, Collection

import numpy as np

from habitus.extractors.embedding.encoder import Encoder, Vectors
from habitus.store.store import Store
from habitus.store.tables.passages import Typed
from habitus.text.strings import terms
from habitus.worker.vectors import matrix, packed

_CONVERSATIONS = 40
_LEAST_WORDS = 4
_USUAL, _FEW = 2000, 20
_PLACES = (0, 1, 3, 7, 15, 31, 63, 127)
"""Most of a topic is set early. Fixed places mean that a conversation that grows is not embedded again."""


def sample_conversations(store: Store, encoder: Callable[[], Encoder]) -> None:
    behind = store.passages.behind(_CONVERSATIONS)
    wanted = [typed for each in behind for typed in _chosen(store.passages.typed_in(each.conversation))]
    new = [typed for typed in wanted if not typed.has_vector]
    vectors = list(map(packed, encoder().embed([typed.text for typed in new]))) if new else []
    store.passages.put(behind, dict(zip(new, vectors, strict=True)))


def closeness(store: Store, query: Vectors, passages: Collection[str]) -> dict[str, float]:
    """How near the conversations of these passages are, by the key of each one's nearest message.

    What all of a person's messages have in common is taken out first. The nearest message and the conversation as a
    whole count alike, so that a long conversation does not match everything.
    """
    usual = matrix(store.passages.latest_vectors(_USUAL))
    centre = usual.sum(axis=0) / (len(usual) + _FEW)
    found = {}
    for vectors in store.passages.beside(passages):
        rows, asked = _unit(matrix(vectors.values()) - centre), _unit(query - centre)
        cosines = rows @ asked
        found[list(vectors)[int(cosines.argmax())]] = float(cosines.max() + _unit(rows.mean(axis=0)) @ asked) / 2
    return found


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def _chosen(messages: list[Typed]) -> list[Typed]:
    telling = [typed for typed in messages if len(terms(typed.text)) >= _LEAST_WORDS] or messages[:1]
    return [telling[place] for place in _PLACES if place < len(telling)]
