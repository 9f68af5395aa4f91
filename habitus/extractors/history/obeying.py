"""What each verdict does to the memories that it names."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from habitus.extractors.history.builder import MemoryBuilder
from habitus.extractors.history.hearing import Hearing
from habitus.model import DROPPED, REPLACED, Statement, Verdict


def obey(verdict: Verdict, hearing: Hearing, known: Mapping[str, Statement], forgotten: Collection[str]) -> None:
    if verdict.ruling == "polish":
        _reword(verdict, hearing, known)
        return
    groups = hearing.groups
    # A statement that is known but in no memory, as after an undone `polish`, has no stand-in.
    gone = {span.key for span in verdict.targets if span.key in forgotten or span.key in known}
    named = list(dict.fromkeys(g for t in verdict.targets for g in groups.holding(t, or_overlapping=t.key not in gone)))
    if verdict.ruling == "merge":
        for other in named[1:]:
            _merge(hearing, named[0], other)
        named = named[:1]
    for group in named:
        match verdict.ruling:
            case "accept" | "merge":
                _accept(hearing, group)
            case "pin":
                group.pinned = True
                _accept(hearing, group)
            case "unpin":
                group.pinned = False
            case "reject" if verdict.value == REPLACED:
                group.status, group.pinned = group.status and "superseded", False
            case "reject":
                _reject(hearing, group)
            case "edit" if verdict.value and verdict.value in known and group is named[0]:
                groups.add(group, known[verdict.value])
                group.lead, group.common_line = known[verdict.value], None
                _accept(hearing, group)
            case "scope":
                said_in = next((s.project for s in reversed(group.statements) if s.project), None)
                group.scope, group.project = ("project", said_in) if verdict.value == "project" else ("user", None)
                group.realm = None if verdict.value == "user" else group.realm
                group.scope_chosen = True
            case "keep":
                group.kept_with.update(named)
                group.status, group.accepted, group.replaced_by = "active", True, None
            case "demote" if group.status in ("active", "candidate") and not group.accepted:
                group.status, group.demoted = "dormant" if verdict.value == DROPPED else "candidate", True


def _accept(hearing: Hearing, group: MemoryBuilder) -> None:
    displaced = hearing.displaced(group, group.lead)
    successor = group.replaced_by
    while successor and successor.replaced_by:
        successor = successor.replaced_by
    if successor and successor.status == "active":
        displaced.append(successor)
    group.status, group.accepted, group.replaced_by = "active", True, None
    for other in displaced:
        other.status, other.replaced_by, other.pinned = "superseded", group, False


def _reject(hearing: Hearing, group: MemoryBuilder) -> None:
    for other in hearing.groups.all:
        if other.replaced_by is group:
            other.replaced_by = group.replaced_by
            other.status = "superseded" if other.replaced_by else "active"
    group.status, group.pinned, group.accepted, group.replaced_by = "rejected", False, False, None


def _merge(hearing: Hearing, group: MemoryBuilder, other: MemoryBuilder) -> None:
    _accept(hearing, group)
    group.pinned |= other.pinned
    if (group.scope, group.project) != (other.scope, other.project):
        group.scope, group.project = "user", None
    hearing.groups.absorb(group, other)


def _reword(verdict: Verdict, hearing: Hearing, known: Mapping[str, Statement]) -> None:
    """Start a memory in the words that `polish` gave. It takes the place of the unconfirmed ones that it cites."""
    groups, words = hearing.groups, known[str(verdict.value)]
    cited = [known[span.key] for span in verdict.targets if known[span.key].origin != "edited"]
    holders = {s.key: groups.holding(s.span, or_overlapping=False) for s in cited}
    sources = list(dict.fromkeys(group for found in holders.values() for group in found))
    if all(found and found[0].status in ("superseded", "rejected") for found in holders.values()):
        return
    line = groups.start(words)
    line.cited = cited
    for statement in (words, *(s for s in cited if not holders[s.key])):
        groups.add(line, statement)
    for source in sources:
        if source.status not in ("superseded", "rejected") and not (source.accepted or source.lead.worded_by):
            groups.absorb(line, source)
    hearing.activate(line, words)
