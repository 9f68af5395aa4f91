"""Memories, as a deterministic function of statements and verdicts taken in the order they were said."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from habitus.clock import microseconds
from habitus.model import Evidence, Importance, Memory, Relation, Scope, Span, Statement, Status, Verdict, in_force

HABIT_CANDIDATE = 3
HABIT_ACTIVE = 5
"""In how many separate conversations a thing must be said to reach the inbox, and to become active."""

ID_LENGTH = 10
_STRENGTH = {"hint": 0, "candidate": 1, "active": 2}
_AUTHORITY = {"proposed": 0, "rule_file": 1, "said": 2, "remembered": 3, "edited": 4}
_IMPORTANCE: tuple[Importance, ...] = ("low", "normal", "high")

Links = Mapping[str, Mapping[str, Relation]]
"""How each claim (a distinct wording) relates to others, in both directions."""


class Folded(NamedTuple):
    memory: Memory
    statements: list[str]


def fold(
    statements: Iterable[Statement], verdicts: Iterable[Verdict], claims: Mapping[str, str], links: Links
) -> list[Folded]:
    """`claims` gives each statement's claim by its key. The order of the arguments' items does not matter."""
    statements, verdicts = list(statements), list(verdicts)
    forgotten = {span.key for verdict in verdicts if verdict.ruling == "forget" for span in verdict.targets}
    timeline: list[tuple[tuple[int, int, str, int, str], Statement | Verdict]] = [
        ((microseconds(s.at), 0, s.message, s.start, s.key), s) for s in statements if s.origin != "edited"
    ]
    timeline += [((v.clock, 1, "", 0, v.id), v) for v in in_force(verdicts)]
    state = _Fold(statements, claims, links, forgotten)
    for _, step in sorted(timeline, key=lambda entry: entry[0]):
        if isinstance(step, Statement):
            state.hear(step)
        else:
            state.obey(step)
    return state.result()


@dataclass(eq=False)
class _Draft:
    """A memory in the making. It has no status while it holds only hints."""

    id: str
    lead: Statement
    scope: Scope
    project: str | None
    status: Status | None = None
    statements: list[Statement] = field(default_factory=list)
    claims: set[str] = field(default_factory=set)
    conversations: set[tuple[str, str]] = field(default_factory=set)
    pinned: bool = False
    accepted: bool = False
    scope_chosen: bool = False
    replaced_by: _Draft | None = None
    kept_with: set[_Draft] = field(default_factory=set)

    def binds(self, project: str | None) -> bool:
        return self.scope == "user" or self.project == project


class _Fold:
    def __init__(self, statements: list[Statement], claims: Mapping[str, str], links: Links, forgotten: set[str]):
        self.claims, self.links, self.forgotten = claims, links, forgotten
        self.statements = {statement.key: statement for statement in statements}
        self.in_message: dict[str, list[Statement]] = defaultdict(list)
        self.drafts: list[_Draft] = []
        self.holder: dict[str, _Draft] = {}
        self.claimants: dict[str, dict[_Draft, None]] = defaultdict(dict)

    def hear(self, statement: Statement) -> None:
        draft = self._restated(statement)
        if draft is None:
            project = statement.project if statement.scope == "project" else None
            draft = _Draft(statement.key[:ID_LENGTH], statement, statement.scope, project)
            self.drafts.append(draft)
        self._add(draft, statement)
        if draft.status == "rejected" and statement.origin != "remembered":
            return
        if statement.strength == "active" and statement.scope == "user" and not draft.scope_chosen:
            draft.scope, draft.project = "user", None
        repeats = len(draft.conversations)
        if statement.strength == "active" or (draft.status != "active" and repeats >= HABIT_ACTIVE):
            self._activate(draft, statement)
        elif draft.status is None and (statement.strength == "candidate" or repeats >= HABIT_CANDIDATE):
            draft.status = "candidate"

    def obey(self, verdict: Verdict) -> None:
        drafts = list(dict.fromkeys(draft for span in verdict.targets for draft in self._holders(span)))
        if verdict.ruling == "merge":
            for other in drafts[1:]:
                self._merge(drafts[0], other)
            drafts = drafts[:1]
        for draft in drafts:
            match verdict.ruling:
                case "accept" | "merge":
                    self._accept(draft)
                case "pin":
                    draft.pinned = True
                    self._accept(draft)
                case "unpin":
                    draft.pinned = False
                case "reject":
                    self._reject(draft)
                case "edit" if verdict.value in self.statements and draft is drafts[0]:
                    self._add(draft, self.statements[verdict.value])
                    draft.lead = self.statements[verdict.value]
                    self._accept(draft)
                case "scope":
                    said_in = next((s.project for s in reversed(draft.statements) if s.project), None)
                    draft.scope, draft.project = ("user", None) if verdict.value == "user" else ("project", said_in)
                    draft.scope_chosen = True
                case "keep":
                    draft.kept_with.update(drafts)
                    draft.status, draft.accepted, draft.replaced_by = "active", True, None

    def result(self) -> list[Folded]:
        replaces: dict[_Draft, list[str]] = defaultdict(list)
        for draft in self.drafts:
            if draft.replaced_by:
                replaces[draft.replaced_by].append(draft.id)
        return [
            Folded(self._memory(draft, draft.status, replaces[draft]), [s.key for s in draft.statements])
            for draft in self.drafts
            if draft.status
        ]

    def _add(self, draft: _Draft, statement: Statement) -> None:
        claim = self.claims[statement.key]
        draft.statements.append(statement)
        draft.claims.add(claim)
        self.claimants[claim][draft] = None
        self.holder[statement.key] = draft
        self.in_message[statement.message].append(statement)
        if statement.habit_forming:
            draft.conversations.add((statement.tool, statement.session))
        # Words that the person accepted are not swapped for ones they have not seen.
        if _weight(statement) > _weight(draft.lead) and not draft.accepted:
            draft.lead = statement

    def _holders(self, span: Span) -> list[_Draft]:
        if span.key in self.holder:
            return [self.holder[span.key]]
        if span.key in self.forgotten:
            return []
        return [self.holder[s.key] for s in self.in_message[span.message] if s.span.overlaps(span)]

    def _relation(self, claim: str, draft: _Draft) -> Relation | None:
        """Judged against the memory's own words, so that a chain of near likenesses cannot drift."""
        lead = self.claims[draft.lead.key]
        relation = "same" if claim == lead else self.links.get(claim, {}).get(lead)
        return "same" if claim in draft.claims and relation != "opposes" else relation

    def _neighbours(self, claim: str) -> list[tuple[_Draft, Relation]]:
        near = {draft for other in (claim, *self.links.get(claim, ())) for draft in self.claimants.get(other, ())}
        related = ((draft, self._relation(claim, draft)) for draft in sorted(near, key=lambda draft: draft.id))
        return [(draft, relation) for draft, relation in related if relation]

    def _restated(self, statement: Statement) -> _Draft | None:
        claim = self.claims[statement.key]
        widens = statement.scope == "user" and statement.strength == "active"
        matches = [
            draft
            for draft, relation in self._neighbours(claim)
            if relation == "same"
            and draft.status != "superseded"
            and (draft.binds(statement.project) or (widens and not draft.scope_chosen))
        ]
        return max(matches, key=lambda d: (claim in d.claims, d.status == "active", d.scope == "project"), default=None)

    def _displaced(self, draft: _Draft, statement: Statement, revises: bool) -> list[_Draft]:
        """The active memories that give way. A project's rule only overrides a general one, so that one stays."""
        project = draft.project if draft.scope == "project" else statement.project
        general = draft.scope == "user" and (statement.scope == "user" or draft.scope_chosen)
        return [
            other
            for other, relation in self._neighbours(self.claims[statement.key])
            if other is not draft
            and other.status == "active"
            and other not in draft.kept_with
            and (relation == "opposes" or (relation == "unsure" and revises))
            and (general if other.scope == "user" else other.project == project)
        ]

    def _activate(self, draft: _Draft, statement: Statement) -> None:
        displaced = self._displaced(draft, statement, statement.revises)
        # A habit is weaker evidence than a plain statement, so it asks before it replaces one.
        protected = [o for o in displaced if o.pinned or (statement.strength != "active" and _firm(o))]
        if protected and statement.origin != "remembered":
            draft.status = draft.status or "candidate"
            return
        draft.status = "active"
        for other in displaced:
            if other not in protected:
                other.status, other.replaced_by = "superseded", draft

    def _accept(self, draft: _Draft) -> None:
        displaced = self._displaced(draft, draft.lead, draft.lead.revises)
        successor = draft.replaced_by
        while successor and successor.replaced_by:
            successor = successor.replaced_by
        if successor and successor.status == "active":
            displaced.append(successor)
        draft.status, draft.accepted, draft.replaced_by = "active", True, None
        for other in displaced:
            other.status, other.replaced_by, other.pinned = "superseded", draft, False

    def _reject(self, draft: _Draft) -> None:
        for other in self.drafts:
            if other.replaced_by is draft:
                other.replaced_by = draft.replaced_by
                other.status = "superseded" if other.replaced_by else "active"
        draft.status, draft.pinned, draft.accepted, draft.replaced_by = "rejected", False, False, None

    def _merge(self, draft: _Draft, other: _Draft) -> None:
        self._accept(draft)
        draft.pinned |= other.pinned
        if (draft.scope, draft.project) != (other.scope, other.project):
            draft.scope, draft.project = "user", None
        for statement in other.statements:
            self._add(draft, statement)
        for claim in other.claims:
            del self.claimants[claim][other]
        for earlier in self.drafts:
            if earlier.replaced_by is other:
                earlier.replaced_by = draft
        other.status, other.replaced_by = None, None

    def _tensions(self, draft: _Draft) -> tuple[list[str], list[str]]:
        """The memories that it may contradict, and the general ones that it overrides."""
        conflicts, overrides = [], []
        for other, relation in self._neighbours(self.claims[draft.lead.key]):
            statuses = {draft.status, other.status}
            if relation == "same" or other is draft or "active" not in statuses or statuses - {"active", "candidate"}:
                continue
            if relation == "opposes" and draft.scope != other.scope and statuses == {"active"}:
                if draft.scope == "project":
                    overrides.append(other.id)
            elif other not in draft.kept_with and (draft.binds(other.project) or other.binds(draft.project)):
                conflicts.append(other.id)
        return conflicts, overrides

    def _memory(self, draft: _Draft, status: Status, replaces: list[str]) -> Memory:
        said = sorted((s for s in draft.statements if s.origin != "edited"), key=lambda s: (s.at, s.key))
        # A model's proposal is no evidence for what the person has said themselves.
        said = [s for s in said if s.origin != "proposed"] or said
        # Every message bears out an inference, so the latest is sample enough.
        said = [s for s in said if not s.inferred] or said[-1:]
        evidence = {_occasion(s): Evidence(tool=s.tool, session=s.session, quote=s.quote, at=s.at) for s in said}
        conflicts, overrides = self._tensions(draft)
        doubt = (1 - max(s.score for s in said)) * 0.8 ** max(len(draft.conversations) - 1, 0)
        profile = {key: value for s in said for key, value in s.profile.items()}
        return Memory(
            id=draft.id,
            kind=draft.lead.kind,
            text=draft.lead.text,
            scope=draft.scope,
            project=draft.project,
            status=status,
            importance=max((s.importance for s in (*said, draft.lead)), key=_IMPORTANCE.index),
            tags=tuple(dict.fromkeys(tag for s in (draft.lead, *said[:3]) for tag in s.tags)),
            confidence=1.0 if draft.accepted else round(1 - doubt, 3),
            evidence=tuple(sorted(evidence.values(), key=lambda each: each.at)),
            pinned=draft.pinned,
            profile=draft.lead.profile if draft.lead.origin == "edited" else profile | draft.lead.profile,
            replaces=tuple(replaces),
            replaced_by=draft.replaced_by.id if draft.replaced_by else None,
            conflicts=tuple(conflicts),
            overrides=tuple(overrides),
        )


def _occasion(statement: Statement) -> tuple[str, str | int]:
    """A passing instruction counts once in a conversation, as evidence too."""
    return (statement.tool, statement.session) if statement.strength == "hint" else (statement.message, statement.start)


def _weight(statement: Statement) -> tuple[int, int]:
    return _STRENGTH[statement.strength], _AUTHORITY[statement.origin]


def _firm(draft: _Draft) -> bool:
    return draft.accepted or draft.lead.strength == "active"
