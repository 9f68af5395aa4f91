"""Finds what a conversation was about at the time of a message."""

from __future__ import annotations

import re
from collections.abc import Iterator

from habitus.extractors.language.vocabulary import tags_of
from habitus.model import Event
from habitus.store.tables.journal import Journal
from habitus.text.strings import normalize

_LOOKED_BACK = 8
_TOPIC_CHARS = 300
_WEIGHING = re.compile(
    r"^\W*(?:(?:can|could) you |please |hay )?(?:compare|explain|which|why|what do you|sounds|looks|thanks"
    r"|so sanh|giai thich|tai sao|cam on)\b|比较|对比|解释|为什么|谢谢"
)
"""A message that only weighs what is already under discussion."""


def topic_before(journal: Journal, event: Event) -> str:
    """The person's latest earlier message that names a subject. "Compare them" and "yes, go on" name none."""
    texts = [earlier.text[:_TOPIC_CHARS] for earlier in _typed_before(journal, event)]
    named = (text for text in texts if not _WEIGHING.search(normalize(text)) and tags_of(text, ""))
    return next(named, texts[-1] if texts else "")


def _typed_before(journal: Journal, event: Event) -> Iterator[Event]:
    """Newest first, and on the same branch where the conversation has branches."""
    if not event.follows:
        yield from reversed(journal.before(event, "human", _LOOKED_BACK))
        return
    earlier: Event | None = event
    for _ in range(_LOOKED_BACK * 3):
        if (
            earlier := journal.get(earlier.follows) if earlier and earlier.follows else None
        ) and earlier.role == "human":
            yield earlier
