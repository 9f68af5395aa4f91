"""One memory while it is being built: its statements, the one that words it, and how it stands."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from habitus.extractors.history.worth import HABIT_ACTIVE, worth_of
from habitus.extractors.language.catalogue import themes
from habitus.extractors.language.files import main_language
from habitus.memory import Basis, Evidence, Memory
from habitus.model import Importance, Scope, Statement, Status

_AUTHORITY = {"proposed": 0, "rule_file": 1, "quoted": 2, "said": 2, "remembered": 3, "edited": 4}
_IMPORTANCE: tuple[Importance, ...] = ("low", "normal", "high")
_MOST_WEIGHED = 40
"""Of a group's statements, the first and the latest so many. More change little, and cost with each one heard."""


def is_plain(statement: Statement) -> bool:
    """Whether it holds by itself, whatever else is said."""
    return statement.strength == "active" and not statement.by_score


@dataclass(eq=False)
class MemoryBuilder:
    """It has no status while its evidence is too weak to show."""

    id: str
    lead: Statement
    scope: Scope
    project: str | None
    realm: str | None = None
    status: Status | None = None
    statements: list[Statement] = field(default_factory=list)
    cited: list[Statement] = field(default_factory=list)
    """For a line that `polish` wrote, the quotes that bear it out. Another memory may hold them too."""
    texts: set[str] = field(default_factory=set)
    conversations: set[tuple[str, str]] = field(default_factory=set)
    themes: Counter[str] = field(default_factory=Counter)
    """How many of its distinct texts are on each."""
    common_line: str | None = None
    """The catalogue's words for it, where they serve better than any quote."""
    worth: float = 0.0
    pinned: bool = False
    accepted: bool = False
    demoted: bool = False
    scope_chosen: bool = False
    replaced_by: MemoryBuilder | None = None
    kept_with: set[MemoryBuilder] = field(default_factory=set)

    def binds(self, project: str | None) -> bool:
        return self.scope == "user" or self.project == project

    def holds_wherever(self, other: MemoryBuilder) -> bool:
        covers = self.scope == "user" or (other.scope == "project" and other.project == self.project)
        return covers and self.realm in (None, other.realm)

    def is_narrower(self, other: MemoryBuilder) -> bool:
        """Whether `other` holds wherever this does, and elsewhere too."""
        return other.holds_wherever(self) and (self.scope, self.realm) != (other.scope, other.realm)

    @property
    def theme(self) -> str | None:
        """A plain rule keeps its own, whatever gathers round it."""
        return (is_plain(self.lead) and self.lead.theme) or max(self.themes, key=self.themes.__getitem__, default=None)

    @property
    def firm(self) -> bool:
        return self.accepted or is_plain(self.lead)

    @property
    def is_habit(self) -> bool:
        """A way of working that was asked for so often that no score is needed. A task that recurs is none."""
        return self.asks_for_a_way and len(self.conversations) >= HABIT_ACTIVE

    @property
    def asks_for_a_way(self) -> bool:
        return self.lead.inferred or bool(self.common_line) or (self.lead.about_method and self.readable)

    @property
    def readable(self) -> bool:
        return bool(self.common_line) or (self.lead.stands_alone and self.lead.habit_forming)

    def add(self, statement: Statement, text: str) -> None:
        """`text` is the key of the statement's distinct text."""
        self.statements.append(statement)
        if statement.theme and text not in self.texts:
            self.themes[statement.theme] += 1
        self.texts.add(text)
        if statement.habit_forming:
            self.conversations.add((statement.tool, statement.session))
        # Words that the person accepted are not swapped for ones they have not seen.
        if self.accepted or statement.realm != self.realm:
            return
        if _clarity(statement) > _clarity(self.lead) and self._may_be_worded_by(statement):
            self.lead = statement
        self._weigh()

    def memory(self, status: Status, replaces: list[str], conflicts: list[str], overrides: list[str]) -> Memory:
        held = {s.key: s for s in (*self.statements, *self.cited) if s.origin != "edited"}
        said = sorted(held.values(), key=lambda s: (s.at, s.key))
        # A model's proposal is no evidence for what the person has said themselves.
        said = [s for s in said if s.origin != "proposed"] or said
        # Every message bears out an inference, so the latest is sample enough.
        said = [s for s in said if not s.inferred] or said[-1:]
        evidence = {_occasion(s): Evidence(tool=s.tool, session=s.session, quote=s.quote, at=s.at) for s in said}
        # Tags and profile fields reach packs, so they come only from what may be known wherever the memory holds.
        own = [s for s in said if s.realm == self.realm and self._may_be_worded_by(s) and is_plain(s)]
        profile = {key: value for s in own for key, value in s.profile.items()}
        worded_by = "habitus" if self.common_line or self.lead.inferred else self.lead.worded_by
        theme = themes()[self.theme] if self.common_line and self.theme else None
        return Memory(
            id=self.id,
            kind=theme.kind if theme else self.lead.kind,
            text=self.common_line or self.lead.text,
            scope=self.scope,
            project=self.project,
            status=status,
            importance=max((s.importance for s in (*own, self.lead)), key=_IMPORTANCE.index),
            tags=() if theme else tuple(dict.fromkeys(tag for s in (self.lead, *own[:3]) for tag in s.tags)),
            confidence=1.0 if self.accepted else self._confidence(said),
            evidence=tuple(sorted(evidence.values(), key=lambda each: each.at)),
            pinned=self.pinned,
            profile={} if theme else self.lead.profile if self.lead.origin == "edited" else profile | self.lead.profile,
            replaces=tuple(replaces),
            replaced_by=self.replaced_by.id if self.replaced_by else None,
            conflicts=tuple(conflicts),
            overrides=tuple(overrides),
            realm=self.realm,
            basis=self._basis(said),
            confirmed=self.accepted or any(s.origin == "remembered" for s in said),
            worded_by=worded_by,
        )

    def _may_be_worded_by(self, statement: Statement) -> bool:
        """A general memory never takes words that were meant for one project: they may name a client."""
        return self.scope == "project" or statement.scope == "user" or statement.scope_guessed or self.scope_chosen

    def _weigh(self) -> None:
        self.common_line = None
        if self.firm or self.lead.origin != "said" or self.lead.inferred:
            return
        weighed = {s.key: s for s in (self.lead, *self.statements[:_MOST_WEIGHED], *self.statements[-_MOST_WEIGHED:])}
        typed = [s for s in weighed.values() if s.habit_forming]
        self.worth = max(self.worth, worth_of(typed or [self.lead]))
        theme = self.theme
        on_theme = [s for s in typed if s.theme == theme]
        # The same words five times may be a task that recurs. A theme shows in other words, in other messages.
        varied = min(len({s.message for s in on_theme}), len({s.text.lower() for s in on_theme})) > 1
        stated = not self.readable and any(s.states_theme for s in on_theme)
        if theme in themes() and (varied or stated) and 2 * len(on_theme) >= len(typed):
            lines = themes()[theme].lines
            [(language, _)] = Counter(main_language(s.text) for s in on_theme).most_common(1)
            self.common_line = lines.get(language, lines["en"])

    def _confidence(self, said: list[Statement]) -> float:
        if self.worth and not self.firm:
            return self.worth
        best = max(s.score for s in (*said, self.lead))
        return round(1 - (1 - best) * 0.8 ** max(len(self.conversations) - 1, 0), 3)

    def _basis(self, said: list[Statement]) -> Basis:
        if self.lead.basis != "said":
            return self.lead.basis
        stated = not self.common_line and any(s.strength == "active" for s in said)
        return "repeated" if not stated and len({s.message for s in said}) > 1 else "said"


def _occasion(statement: Statement) -> tuple[str, ...]:
    """The same passing words count once in a conversation, as evidence too."""
    if statement.strength == "hint":
        return statement.tool, statement.session, statement.text.lower()
    return statement.message, str(statement.start)


def _clarity(statement: Statement) -> tuple[bool, int, bool, float]:
    """Of plain statements the first stays, so that a pack does not change with each repeat."""
    readable = statement.stands_alone and statement.habit_forming
    plain = is_plain(statement)
    return plain, _AUTHORITY[statement.origin], plain or readable, 0.0 if plain else statement.score
