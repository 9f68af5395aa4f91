"""Choosing the memories that fit a budget."""

from __future__ import annotations

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import merge
from itertools import takewhile

from habitus.memory import Memory, Scope
from habitus.pack import render
from habitus.text.strings import estimate_tokens

DAYS_WORTH_A_DOUBLING = 90
"""A memory said in twice as many conversations ranks with one said this much later."""
SMALLEST_INTRODUCED_BUDGET = 150
MISSES_BEFORE_FULL = 200
SHORTEST_LINE = 2
MOST_OBSERVED = 3
PINNED, HIGH, NORMAL, LOW = range(4)

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])")
_DECORATION = str.maketrans("", "", "*`\\")


@dataclass(frozen=True)
class Pack:
    project: str | None
    budget: int
    chosen: tuple[Memory, ...]
    """In the order in which they are written."""
    _text: str
    _eligible: tuple[Sequence[Memory], ...]
    _unwanted: frozenset[str]
    """The ids of overridden and outdated memories."""
    _said: frozenset[str]

    @property
    def tokens(self) -> int:
        return estimate_tokens(self._text)

    @cached_property
    def left_out(self) -> tuple[Memory, ...]:
        """Those that did not fit, the most deserving first."""
        settled = self._unwanted | {memory.id for memory in self.chosen}
        rest = (memory for memory in merge(*self._eligible, key=_rank) if memory.id not in settled)
        return tuple(memory for memory in rest if not _is_said(memory, self._said))

    @property
    def profile(self) -> dict[str, str]:
        """The keyed facts of the chosen memories. The project's word wins, and then the latest."""
        ordered = sorted(self.chosen, key=lambda memory: (memory.scope == "project", _last_said(memory), memory.id))
        return dict(sorted({key: value for memory in ordered for key, value in memory.profile.items()}.items()))

    def markdown(self) -> str:
        """Empty when nothing was chosen."""
        return self._text

    def json(self) -> str:
        from habitus.pack.document import PackDocument, PackedMemory

        document = PackDocument(
            version=1,
            project=self.project,
            budget=self.budget,
            tokens=self.tokens,
            profile=self.profile,
            memories=tuple(map(PackedMemory.of, self.chosen)),
            left_out=len(self.left_out),
        )
        return document.model_dump_json(indent=2) + "\n"

    def after(self, first: Pack) -> Pack:
        """What a model has when it is given `first` and then this."""
        return replace(
            self, budget=self.budget + first.tokens, chosen=first.chosen + self.chosen, _text=first._text + self._text
        )


class Packer:
    """Ranks memories once, for any number of packs."""

    def __init__(self, memories: Iterable[Memory]) -> None:
        self.general: list[Memory] = []
        self.local: dict[str | None, list[Memory]] = defaultdict(list)
        self._confined: list[Memory] = []
        ranked = sorted((memory for memory in memories if memory.status == "active"), key=_rank)
        self._positions = {memory.id: position for position, memory in enumerate(ranked)}
        self._lines: dict[str, str] = {}
        # The evidence of an imported rule names its file, where other evidence names a conversation.
        self.imported = [m for m in ranked if m.evidence and all(os.path.isabs(e.session) for e in m.evidence)]
        for memory in ranked:
            if memory.realm:
                self._confined.append(memory)
            else:
                (self.general if memory.scope == "user" else self.local[memory.project]).append(memory)

    def pack(
        self,
        project: str | None,
        budget: int,
        *,
        max_chars: int | None = None,
        already_said: Collection[str] = (),
        scopes: Sequence[Scope] = ("user", "project"),
        given: Sequence[Memory] = (),
        realms: Collection[str] = (),
        withheld: Collection[str] = (),
    ) -> Pack:
        """`given` reached the model another way: they are not repeated, and an override of one is spelled out.

        The memories of `realms` count as the project's, so they are never in a pack of the `user` scope alone.
        `withheld` are the ids of those to leave out.
        """
        local = self.local.get(project, []) if project is not None and "project" in scopes else []
        if realms and "project" in scopes:
            confined = (memory for memory in self._confined if memory.holds_in(project, realms))
            local = list(merge(local, confined, key=self._position))
        general = self.general if "user" in scopes else []
        overridden = frozenset(other for memory in local for other in memory.overrides) | _outdated([*local, *general])
        overridden = overridden.union(withheld)
        said = frozenset(_gist(part) for text in already_said for part in (text, *_SENTENCE_END.split(text)))
        introduce = budget >= SMALLEST_INTRODUCED_BUDGET and not given
        by_id = {memory.id: memory for memory in given}
        page = _Page(budget, max_chars, introduce, by_id, overridden, said, self._lines)

        page.fill(memory for memory in local if not page.given.keys().isdisjoint(memory.overrides))
        page.fill(takewhile(lambda memory: _tier(memory) <= HIGH, merge(local, general, key=self._position)))
        # Neither a busy project nor a long list of general habits may crowd the other out.
        for scope in (local, general):
            page.fill(takewhile(lambda memory: _tier(memory) <= NORMAL, scope), share=budget // 3)
        page.fill(merge(local, general, key=self._position))

        lines = sorted(page.lines.values(), key=lambda entry: (render.place(entry[0]), self._position(entry[0])))
        text = render.frame(render.sections(lines), introduce=introduce) if lines else ""
        chosen = tuple(memory for memory, _ in lines)
        return Pack(project, budget, chosen, text, (local, general), overridden.union(by_id), said)

    def _position(self, memory: Memory) -> int:
        return self._positions[memory.id]


def build_pack(
    memories: Iterable[Memory],
    project: str | None,
    budget: int,
    *,
    max_chars: int | None = None,
    already_said: Collection[str] = (),
    scopes: Sequence[Scope] = ("user", "project"),
    realms: Collection[str] = (),
) -> Pack:
    """The pack for `project`. `already_said` are lines of a rule file, which it does not repeat."""
    packer = Packer(memory for memory in memories if memory.holds_in(project, realms))
    given = () if "user" in scopes else packer.general
    return packer.pack(
        project, budget, max_chars=max_chars, already_said=already_said, scopes=scopes, given=given, realms=realms
    )


class _Page:
    """The lines chosen so far, and the room that is left."""

    def __init__(
        self,
        budget: int,
        max_chars: int | None,
        introduce: bool,
        given: dict[str, Memory],
        overridden: frozenset[str],
        said: frozenset[str],
        rendered: dict[str, str],
    ) -> None:
        frame = render.frame("", introduce=introduce)
        self.given, self.overridden, self.said, self.rendered = given, overridden, said, rendered
        self.tokens_left = budget - estimate_tokens(frame)
        self.chars_left = math.inf if max_chars is None else max_chars - len(frame)
        self.lines: dict[str, tuple[Memory, str]] = {}
        self.sections: set[tuple[bool, int]] = set()
        self.spent: Counter[Scope] = Counter()
        self.observed = sum(memory.basis == "observed" for memory in given.values())

    def fill(self, ranked: Iterable[Memory], share: float = math.inf) -> None:
        """Add each memory that still fits whole, until its scope has taken `share` tokens."""
        misses = 0
        for memory in ranked:
            if misses == MISSES_BEFORE_FULL or self.tokens_left < SHORTEST_LINE or self.spent[memory.scope] >= share:
                return
            if not (memory.id in self.lines or memory.id in self.given or memory.id in self.overridden):
                misses += not self._settle(memory)

    def _settle(self, memory: Memory) -> bool:
        """Add it, unless a rule file says it already. False if it does not fit."""
        # Most of the memories that are tried come when the page is nearly full, so the cheapest test goes first.
        if len(memory.text) > 4 * self.tokens_left:
            return False
        if memory.basis == "observed" and self.observed == MOST_OBSERVED:
            return True
        if replaced := [self.given[other] for other in memory.overrides if other in self.given]:
            line = render.line(memory, replaced)
        elif _is_said(memory, self.said):
            return True
        else:
            line = self.rendered.get(memory.id) or self.rendered.setdefault(memory.id, render.line(memory))
        added = line if render.place(memory) in self.sections else render.heading(memory) + line
        # Tools count characters as JavaScript does.
        tokens, chars = estimate_tokens(added), len(added.encode("utf-16-le", "replace")) // 2
        if tokens > self.tokens_left or chars > self.chars_left:
            return False
        self.tokens_left -= tokens
        self.chars_left -= chars
        self.spent[memory.scope] += tokens
        self.observed += memory.basis == "observed"
        self.sections.add(render.place(memory))
        self.lines[memory.id] = memory, line
        return True


def _outdated(memories: Sequence[Memory]) -> set[str]:
    """Of two that contradict each other, the older, until the person settles it. A pin outweighs age."""
    rivals = {m.id: (m.pinned, m.basis != "observed", _last_said(m), m.id) for m in memories if m.conflicts}
    return {m.id for m in memories for other in m.conflicts if other in rivals and rivals[other] > rivals[m.id]}


def _tier(memory: Memory) -> int:
    if memory.pinned:
        return PINNED
    if memory.importance == "low":
        return LOW
    # A name or a language is said once, long ago, and matters in every conversation.
    return HIGH if memory.importance == "high" or memory.profile else NORMAL


def _last_said(memory: Memory) -> float:
    return memory.evidence[-1].at.timestamp() if memory.evidence else 0.0


def _rank(memory: Memory) -> tuple[int, float, str]:
    """Smaller is better. Only differences between times count, so no clock is needed."""
    conversations = len({(evidence.tool, evidence.session) for evidence in memory.evidence}) or 1
    weight = math.log2(conversations) + _last_said(memory) / (DAYS_WORTH_A_DOUBLING * 86_400)
    return _tier(memory), -weight, memory.id


def _gist(text: str) -> str:
    return " ".join(text.translate(_DECORATION).replace("’", "'").casefold().split()).rstrip(".!;。！； ")


def _is_said(memory: Memory, said: frozenset[str]) -> bool:
    return bool(said) and _gist(memory.text) in said
