"""Memories, as a deterministic function of statements and verdicts taken in the order they were said."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from habitus.extractors.history.builder import MemoryBuilder
from habitus.extractors.language.files import search
from habitus.extractors.language.rules import read
from habitus.memory import Memory
from habitus.model import REPLACED, Relation, Span, Statement, Verdict, in_force
from habitus.system.clock import microseconds

HABIT_CANDIDATE = 3
HABIT_ACTIVE = 5
"""In how many separate conversations a thing must be said to reach the inbox, and to become active."""

ID_LENGTH = 10

Links = Mapping[str, Mapping[str, Relation]]
"""How each claim (a distinct wording) relates to others, in both directions."""


class Built(NamedTuple):
    memory: Memory
    statements: list[str]


def build_memories(
    statements: Iterable[Statement], verdicts: Iterable[Verdict], claims: Mapping[str, str], links: Links
) -> list[Built]:
    """`claims` gives each statement's claim by its key. The order of the arguments' items does not matter."""
    statements, verdicts = list(statements), list(verdicts)
    forgotten = {span.key for verdict in verdicts if verdict.ruling == "forget" for span in verdict.targets}
    timeline: list[tuple[tuple[int, int, str, int, str], Statement | Verdict]] = [
        ((microseconds(s.at), 0, s.message, s.start, s.key), s) for s in statements if s.origin != "edited"
    ]
    timeline += [((v.clock, 1, "", 0, v.id), v) for v in in_force(verdicts)]
    state = _Timeline(statements, claims, links, forgotten)
    for _, step in sorted(timeline, key=lambda entry: entry[0]):
        if isinstance(step, Statement):
            state.hear(step)
        else:
            state.obey(step)
    return state.result()


class _Timeline:
    def __init__(self, statements: list[Statement], claims: Mapping[str, str], links: Links, forgotten: set[str]):
        self.claims, self.links, self.forgotten = claims, links, forgotten
        self.statements = {statement.key: statement for statement in statements}
        self.in_message: dict[str, list[Statement]] = defaultdict(list)
        self.drafts: list[MemoryBuilder] = []
        self.holder: dict[str, MemoryBuilder] = {}
        self.claimants: dict[str, dict[MemoryBuilder, None]] = defaultdict(dict)

    def hear(self, statement: Statement) -> None:
        draft = self._restated(statement)
        if draft is None:
            project = statement.project if statement.scope == "project" else None
            draft = MemoryBuilder(statement.key[:ID_LENGTH], statement, statement.scope, project, statement.realm)
            self.drafts.append(draft)
        self._add(draft, statement)
        if draft.status == "rejected" and statement.origin != "remembered":
            return
        if statement.realm != draft.realm:
            if draft.realm is None:
                return
            # Said outside the realm as well, so it holds everywhere, in the words that were said there.
            draft.realm, draft.lead = None, statement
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
                case "reject" if verdict.value == REPLACED:
                    draft.status, draft.pinned = "superseded", False
                case "reject":
                    self._reject(draft)
                case "edit" if verdict.value in self.statements and draft is drafts[0]:
                    self._add(draft, self.statements[verdict.value])
                    draft.lead = self.statements[verdict.value]
                    self._accept(draft)
                case "scope":
                    said_in = next((s.project for s in reversed(draft.statements) if s.project), None)
                    draft.scope, draft.project = ("user", None) if verdict.value == "user" else ("project", said_in)
                    draft.realm = None if verdict.value == "user" else draft.realm
                    draft.scope_chosen = True
                case "keep":
                    draft.kept_with.update(drafts)
                    draft.status, draft.accepted, draft.replaced_by = "active", True, None

    def result(self) -> list[Built]:
        replaces: dict[MemoryBuilder, list[str]] = defaultdict(list)
        for draft in self.drafts:
            if draft.replaced_by:
                replaces[draft.replaced_by].append(draft.id)
        return [
            Built(
                draft.memory(draft.status, replaces[draft], *self._tensions(draft)), [s.key for s in draft.statements]
            )
            for draft in self.drafts
            if draft.status
        ]

    def _add(self, draft: MemoryBuilder, statement: Statement) -> None:
        claim = self.claims[statement.key]
        draft.add(statement, claim)
        self.claimants[claim][draft] = None
        self.holder[statement.key] = draft
        self.in_message[statement.message].append(statement)

    def _holders(self, span: Span) -> list[MemoryBuilder]:
        if span.key in self.holder:
            return [self.holder[span.key]]
        if span.key in self.forgotten:
            return []
        return [self.holder[s.key] for s in self.in_message[span.message] if s.span.overlaps(span)]

    def _relation(self, claim: str, draft: MemoryBuilder) -> Relation | None:
        """Judged against the memory's own words, so that a chain of near likenesses cannot drift."""
        lead = self.claims[draft.lead.key]
        relation = "same" if claim == lead else self.links.get(claim, {}).get(lead)
        return "same" if claim in draft.claims and relation != "opposes" else relation

    def _neighbours(self, claim: str) -> list[tuple[MemoryBuilder, Relation]]:
        near = {draft for other in (claim, *self.links.get(claim, ())) for draft in self.claimants.get(other, ())}
        related = ((draft, self._relation(claim, draft)) for draft in sorted(near, key=lambda draft: draft.id))
        return [(draft, relation) for draft, relation in related if relation]

    def _restated(self, statement: Statement) -> MemoryBuilder | None:
        claim = self.claims[statement.key]
        widens = statement.scope == "user" and statement.strength == "active"
        matches = [
            draft
            for draft, relation in self._neighbours(claim)
            if relation == "same"
            and draft.status != "superseded"
            and (draft.binds(statement.project) or (widens and not draft.scope_chosen))
            and _may_join(statement, draft)
        ]
        return max(matches, key=lambda d: (claim in d.claims, d.status == "active", d.scope == "project"), default=None)

    def _displaced(self, draft: MemoryBuilder, statement: Statement) -> list[MemoryBuilder]:
        """The active memories that give way. A project's rule only overrides a general one, so that one stays."""
        project = draft.project if draft.scope == "project" else statement.project
        general = draft.scope == "user" and (statement.scope == "user" or draft.scope_chosen)

        def within_reach(other: MemoryBuilder) -> bool:
            if other is draft or other.status != "active" or other in draft.kept_with:
                return False
            if other.realm != draft.realm:
                return False
            if other.scope == "project":
                return other.project == project
            return general or _was_only_meant_here(other, statement)

        rivals = [pair for pair in self._neighbours(self.claims[statement.key]) if within_reach(pair[0])]
        opposed, doubtful = ([other for other, found in rivals if found == name] for name in ("opposes", "unsure"))
        # A change of mind is about one thing, so it settles a doubt only if nothing else can be meant.
        return opposed or (doubtful if statement.revises and len(doubtful) == 1 else [])

    def _activate(self, draft: MemoryBuilder, statement: Statement) -> None:
        displaced = self._displaced(draft, statement)
        # A habit is weaker evidence than a plain statement, so it asks before it replaces one.
        protected = [o for o in displaced if o.pinned or (statement.strength != "active" and o.firm)]
        if protected and statement.origin != "remembered":
            draft.status = draft.status or "candidate"
            return
        draft.status = "active"
        for other in displaced:
            if other not in protected:
                other.status, other.replaced_by = "superseded", draft

    def _accept(self, draft: MemoryBuilder) -> None:
        displaced = self._displaced(draft, draft.lead)
        successor = draft.replaced_by
        while successor and successor.replaced_by:
            successor = successor.replaced_by
        if successor and successor.status == "active":
            displaced.append(successor)
        draft.status, draft.accepted, draft.replaced_by = "active", True, None
        for other in displaced:
            other.status, other.replaced_by, other.pinned = "superseded", draft, False

    def _reject(self, draft: MemoryBuilder) -> None:
        for other in self.drafts:
            if other.replaced_by is draft:
                other.replaced_by = draft.replaced_by
                other.status = "superseded" if other.replaced_by else "active"
        draft.status, draft.pinned, draft.accepted, draft.replaced_by = "rejected", False, False, None

    def _merge(self, draft: MemoryBuilder, other: MemoryBuilder) -> None:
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

    def _tensions(self, draft: MemoryBuilder) -> tuple[list[str], list[str]]:
        """The memories that it may contradict, and the general ones that it overrides."""
        conflicts, overrides = [], []
        for other, relation in self._neighbours(self.claims[draft.lead.key]):
            statuses = {draft.status, other.status}
            if relation == "same" or other is draft or "active" not in statuses or statuses - {"active", "candidate"}:
                continue
            if draft.realm != other.realm and draft.realm and other.realm:
                continue
            nested = draft.is_narrower(other) or other.is_narrower(draft)
            if relation == "opposes" and nested and statuses == {"active"}:
                if draft.is_narrower(other):
                    overrides.append(other.id)
            elif other not in draft.kept_with and (draft.binds(other.project) or other.binds(draft.project)):
                conflicts.append(other.id)
        return conflicts, overrides


def _may_join(statement: Statement, draft: MemoryBuilder) -> bool:
    """Across the edge of a realm, evidence is shared only by what already holds outside it."""
    if statement.realm == draft.realm:
        return True
    if draft.realm is None:
        return draft.status in ("active", "rejected")
    return statement.realm is None and statement.strength == "active" and not draft.accepted


def _was_only_meant_here(general: MemoryBuilder, change: Statement) -> bool:
    """After "always use Jest", "we've switched to Vitest" is no exception to the rule but the end of it.

    That holds if the rule was heard in this project alone, and neither statement says how far it reaches.
    """
    if general.scope_chosen or general.accepted or general.lead.kind == "identity":
        return False
    if any(said.origin != "said" or said.project != change.project for said in general.statements):
        return False
    if not change.revises and change.kind != "decision":
        return False
    personal = any(read(said.text).has("everywhere", "taste", "manner") for said in general.statements)
    return not personal and not search("only_here", change.text)
