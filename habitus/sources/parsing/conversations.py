"""Reads a database of many conversations, of which only those that changed become events."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from habitus.sources.base import Batch, Cursor
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import digest

_REMEMBERED = 50
"""The conversations whose prompts are remembered, so that one that is edited away can be withdrawn."""


def changed_conversations(
    out: Transcript, cursor: Cursor | None, versions: Mapping[str, object], read: Callable[[str], None]
) -> Iterator[Batch]:
    """Call `read` for each conversation whose version is new. `versions` is by id, oldest first."""
    seen = {name: version for name, version in (cursor or {}).get("seen", {}).items() if name in versions}
    given: dict[str, list[str]] = dict((cursor or {}).get("given", {}))
    for name, version in versions.items():
        if seen.get(name) == (current := digest(version)[:8]):
            continue
        start, before = len(out.events), given.pop(name, [])
        out.attempt(read, name)
        # A conversation that lost its opening was cleared or compacted, which takes nothing back.
        keeps_opening = bool(before) and any(event.key == before[0] for event in out.events[start:])
        seen[name], given[name] = current, out.withdraw_missing(before if keeps_opening else [], start)
        given = dict(list(given.items())[-_REMEMBERED:])
        if out.full:
            yield out.batch({"seen": dict(seen), "given": dict(given)})
    yield out.batch({"seen": seen, "given": given})
