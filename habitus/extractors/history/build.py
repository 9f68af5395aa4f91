"""Builds memories, as a deterministic function of statements and verdicts taken in the order they were said."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from habitus.extractors.history.builder import MemoryBuilder, is_plain
from habitus.extractors.history.groups import Groups, Links
from habitus.extractors.history.hearing import Hearing
from habitus.extractors.history.obeying import obey
from habitus.extractors.history.worth import Contender
from habitus.memory import Memory
from habitus.model import Statement, Verdict, in_force
from habitus.system.clock import microseconds

_Step = tuple[tuple[int, int, str, int, str], Statement | Verdict]


class Built(NamedTuple):
    memory: Memory
    statements: list[str]
    contender: Contender | None
    """Set if its status also depends on the other memories: see `worth.ranked`."""


def build_memories(
    statements: Iterable[Statement], verdicts: Iterable[Verdict], texts: Mapping[str, str], links: Links
) -> list[Built]:
    """`texts` gives each statement's distinct text by its key. The order of the arguments' items does not matter."""
    groups = build_groups(statements, verdicts, texts, links)
    replaces: dict[MemoryBuilder, list[str]] = defaultdict(list)
    for group in groups.all:
        if group.replaced_by:
            replaces[group.replaced_by].append(group.id)
    repeats = [(group, other) for group in groups.all for other in groups.covered_by(group) if not replaces[other]]
    for group, repeat in repeats:
        group.worth, repeat.status = max(group.worth, repeat.worth), None
    return [
        Built(
            group.memory(group.status, replaces[group], *groups.tensions(group)),
            [statement.key for statement in group.statements],
            None if replaces[group] else _contender(group),
        )
        for group in groups.all
        if group.status
    ]


def build_groups(
    statements: Iterable[Statement], verdicts: Iterable[Verdict], texts: Mapping[str, str], links: Links
) -> Groups:
    known, verdicts = {statement.key: statement for statement in statements}, list(verdicts)
    forgotten = {span.key for verdict in verdicts if verdict.ruling == "forget" for span in verdict.targets}
    timeline: list[_Step] = [
        ((microseconds(s.at), 0, s.message, s.start, s.key), s)
        for s in known.values()
        if s.origin not in ("edited", "quoted")
    ]
    timeline += _placed(in_force(verdicts), known)
    groups = Groups(texts, links)
    hearing = Hearing(groups)
    for _, step in sorted(timeline, key=lambda entry: entry[0]):
        if isinstance(step, Statement):
            hearing.hear(step)
        else:
            obey(step, hearing, known, forgotten)
    return groups


def _placed(verdicts: list[Verdict], known: Mapping[str, Statement]) -> Iterable[_Step]:
    """A line by `polish` stands where its last quote does, so that all that was said later can change it.

    It is void once a quote is gone, or a later run has reworded it.
    """
    runs = [verdict for verdict in verdicts if verdict.ruling == "polish"]
    reworded = {span.key for verdict in runs for span in verdict.targets if span.key != verdict.value}
    for verdict in verdicts:
        if verdict.ruling != "polish":
            yield (verdict.clock, 1, "", 0, verdict.id), verdict
        elif verdict.value not in reworded and all(span.key in known for span in verdict.targets):
            quotes = (known[span.key] for span in verdict.targets if known[span.key].origin != "edited")
            yield (max(microseconds(quote.at) for quote in quotes), 1, "", verdict.clock, verdict.id), verdict


def _contender(group: MemoryBuilder) -> Contender | None:
    """Whatever the person, a rule file or a model put forward is always shown, and so is a settled habit."""
    if group.status not in ("active", "candidate") or group.accepted or group.lead.inferred:
        return None
    if any(statement.origin not in ("said", "quoted") for statement in group.statements):
        return None
    if group.status == "active" and (is_plain(group.lead) or group.is_habit):
        return None
    # Later evidence may have taken it off its theme, and left it with no quote that reads as a line.
    wanted = group.status if group.readable else "candidate"
    return Contender(group.id, wanted, group.worth or group.lead.score, group.lead.project)
