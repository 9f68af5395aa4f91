"""One memory while it is being folded."""

from __future__ import annotations

from dataclasses import dataclass, field

from habitus.memory import Evidence, Memory
from habitus.model import Importance, Scope, Statement, Status

_STRENGTH = {"hint": 0, "candidate": 1, "active": 2}
_AUTHORITY = {"proposed": 0, "rule_file": 1, "said": 2, "remembered": 3, "edited": 4}
_IMPORTANCE: tuple[Importance, ...] = ("low", "normal", "high")


@dataclass(eq=False)
class MemoryBuilder:
    """A memory in the making. It has no status while it holds only hints."""

    id: str
    lead: Statement
    scope: Scope
    project: str | None
    realm: str | None = None
    status: Status | None = None
    statements: list[Statement] = field(default_factory=list)
    claims: set[str] = field(default_factory=set)
    conversations: set[tuple[str, str]] = field(default_factory=set)
    pinned: bool = False
    accepted: bool = False
    scope_chosen: bool = False
    replaced_by: MemoryBuilder | None = None
    kept_with: set[MemoryBuilder] = field(default_factory=set)

    def binds(self, project: str | None) -> bool:
        return self.scope == "user" or self.project == project

    def is_narrower(self, other: MemoryBuilder) -> bool:
        """Whether `other` holds wherever this does, and elsewhere too."""
        covered = other.scope == "user" or (self.scope == "project" and self.project == other.project)
        return covered and other.realm in (None, self.realm) and (self.scope, self.realm) != (other.scope, other.realm)

    @property
    def firm(self) -> bool:
        return self.accepted or self.lead.strength == "active"

    def add(self, statement: Statement, claim: str) -> None:
        self.statements.append(statement)
        self.claims.add(claim)
        if statement.habit_forming:
            self.conversations.add((statement.tool, statement.session))
        # Words that the person accepted are not swapped for ones they have not seen.
        if _weight(statement) > _weight(self.lead) and not self.accepted and statement.realm == self.realm:
            self.lead = statement

    def memory(self, status: Status, replaces: list[str], conflicts: list[str], overrides: list[str]) -> Memory:
        said = sorted((s for s in self.statements if s.origin != "edited"), key=lambda s: (s.at, s.key))
        # A model's proposal is no evidence for what the person has said themselves.
        said = [s for s in said if s.origin != "proposed"] or said
        # Every message bears out an inference, so the latest is sample enough.
        said = [s for s in said if not s.inferred] or said[-1:]
        evidence = {_occasion(s): Evidence(tool=s.tool, session=s.session, quote=s.quote, at=s.at) for s in said}
        doubt = (1 - max(s.score for s in said)) * 0.8 ** max(len(self.conversations) - 1, 0)
        own = [s for s in said if s.realm == self.realm]
        profile = {key: value for s in own for key, value in s.profile.items()}
        return Memory(
            id=self.id,
            kind=self.lead.kind,
            text=self.lead.text,
            scope=self.scope,
            project=self.project,
            status=status,
            importance=max((s.importance for s in (*said, self.lead)), key=_IMPORTANCE.index),
            tags=tuple(dict.fromkeys(tag for s in (self.lead, *own[:3]) for tag in s.tags)),
            confidence=1.0 if self.accepted else round(1 - doubt, 3),
            evidence=tuple(sorted(evidence.values(), key=lambda each: each.at)),
            pinned=self.pinned,
            profile=self.lead.profile if self.lead.origin == "edited" else profile | self.lead.profile,
            replaces=tuple(replaces),
            replaced_by=self.replaced_by.id if self.replaced_by else None,
            conflicts=tuple(conflicts),
            overrides=tuple(overrides),
            realm=self.realm,
        )


def _occasion(statement: Statement) -> tuple[str, str | int]:
    """A passing instruction counts once in a conversation, as evidence too."""
    return (statement.tool, statement.session) if statement.strength == "hint" else (statement.message, statement.start)


def _weight(statement: Statement) -> tuple[int, int]:
    return _STRENGTH[statement.strength], _AUTHORITY[statement.origin]
