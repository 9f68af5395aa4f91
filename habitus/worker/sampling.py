"""Embedding a few typed messages of each conversation, which is enough to find it again."""

from __future__ import annotations

from collections.abc import Callable

from habitus.extractors.encoder import Encoder
from habitus.store.passages import Typed
from habitus.store.store import Store
from habitus.text import terms
from habitus.worker.vectors import packed

_CONVERSATIONS = 40
_LEAST_WORDS = 4
_PLACES = (0, 1, 3, 7, 15, 31, 63, 127)
"""Most of a topic is set early. Fixed places mean that a conversation that grows is not embedded again."""


def sample_conversations(store: Store, encoder: Callable[[], Encoder]) -> None:
    behind = store.passages.behind(_CONVERSATIONS)
    wanted = [typed for each in behind for typed in _chosen(store.passages.typed_in(each.conversation))]
    new = [typed for typed in wanted if not typed.has_vector]
    vectors = encoder().embed([typed.text for typed in new]) if new else []
    store.passages.put(behind, dict(zip(new, map(packed, vectors), strict=True)))


def _chosen(messages: list[Typed]) -> list[Typed]:
    telling = [typed for typed in messages if len(terms(typed.text)) >= _LEAST_WORDS] or messages[:1]
    return [telling[place] for place in _PLACES if place < len(telling)]
