"""What one more statement does to the memories: it joins one or starts one, and may replace or retire others."""

from __future__ import annotations

from collections.abc import Callable

from habitus.extractors.history.builder import MemoryBuilder, is_plain
from habitus.extractors.history.groups import Groups
from habitus.extractors.history.worth import HABIT_CANDIDATE, fitted
from habitus.extractors.language.catalogue import themes
from habitus.extractors.language.files import search
from habitus.extractors.language.rules import read
from habitus.model import Statement

_LEAST_LEAD = 0.4


class Hearing:
    def __init__(self, groups: Groups) -> None:
        self.groups = groups

    def hear(self, statement: Statement) -> None:
        if statement.retracts:
            if statement.origin == "said":
                self._retire(statement)
            return
        statement = self._with_scope_of_changed_rule(statement)
        group = self.groups.restated_by(statement) or self.groups.start(statement)
        self.groups.add(group, statement)
        if group.status == "rejected" and statement.origin != "remembered":
            return
        if statement.realm != group.realm:
            if group.realm is None:
                return
            # Said outside the realm as well, so it holds everywhere, in the words that were said there.
            group.realm, group.lead, group.common_line = None, statement, None
        _widen(group, statement)
        if is_plain(statement):
            group.demoted = False
            self.activate(group, statement)
        elif group.status != "active" and _is_enough_for_a_pack(group):
            self.activate(group, group.lead)
        elif group.status is None and _is_enough_for_the_inbox(group, statement):
            group.status = "candidate"

    def activate(self, group: MemoryBuilder, statement: Statement) -> None:
        displaced = self.displaced(group, statement)
        # Weak evidence asks before it replaces a plain statement, and what the logs show replaces nothing.
        sure = group.firm or (statement.revises and statement.strength == "active")
        protected = [o for o in displaced if o.pinned or statement.basis == "observed" or (o.firm and not sure)]
        if protected and statement.origin != "remembered":
            group.status = group.status or "candidate"
            return
        group.status = "active"
        for other in displaced:
            if other not in protected:
                other.status, other.replaced_by = "superseded", group

    def displaced(self, group: MemoryBuilder, statement: Statement) -> list[MemoryBuilder]:
        """The active memories that give way. A project's rule only overrides a general one, so that one stays."""
        project = group.project if group.scope == "project" else statement.project
        general = group.scope == "user" and (statement.scope == "user" or statement.scope_guessed or group.scope_chosen)

        def within_reach(other: MemoryBuilder) -> bool:
            if other is group or other in group.kept_with or other.realm != group.realm:
                return False
            # Two rule files that disagree are a conflict to review: neither is a change of mind.
            if statement.origin == other.lead.origin == "rule_file":
                return False
            if other.scope == "project":
                return other.project == project
            return general or _was_only_meant_here(other, statement)

        return self._contradicted(statement, within_reach)

    def _contradicted(self, statement: Statement, within_reach: Callable[[MemoryBuilder], bool]) -> list[MemoryBuilder]:
        related = self.groups.related(statement)
        rivals = [(other, found) for other, found in related if other.status == "active" and within_reach(other)]
        opposed, doubtful = ([other for other, found in rivals if found == name] for name in ("opposes", "unsure"))
        # A change of mind is about one thing, so it settles a doubt only if nothing else can be meant.
        return opposed or (doubtful if statement.revises and len(doubtful) == 1 else [])

    def _with_scope_of_changed_rule(self, statement: Statement) -> Statement:
        """A change of mind that does not say how far it reaches keeps the scope of the rule that it changes."""
        if not statement.scope_guessed or statement.strength != "active":
            return statement
        changed = self._contradicted(statement, lambda o: o.realm == statement.realm and o.binds(statement.project))
        scopes = {other.scope for other in changed}
        if not scopes:
            return statement
        scope = "project" if "project" in scopes else "user"
        return statement.model_copy(update={"scope": scope, "scope_guessed": False})

    def _retire(self, statement: Statement) -> None:
        """Of the memories that it may mean, the one said last. A pin outweighs a passing remark."""
        meant = [
            group
            for group, relation in self.groups.related(statement)
            if relation == "retracts" and group.status in ("active", "candidate") and not group.pinned
            if group.binds(statement.project) and group.realm == statement.realm
        ]
        if meant:
            retired = max(meant, key=lambda group: (group.status == "active", max(s.at for s in group.statements)))
            for group in (retired, *self.groups.covered_by(retired)):
                group.status = "superseded"


def _is_enough_for_a_pack(group: MemoryBuilder) -> bool:
    if group.demoted or not group.readable:
        return False
    # The line must itself say something lasting, and not merely read well beside the sentences that do.
    worded = bool(group.common_line) or (len(group.statements) > 1 and group.lead.score >= _LEAST_LEAD)
    return (worded and group.worth >= fitted().active) or group.is_habit or group.lead.strength == "active"


def _is_enough_for_the_inbox(group: MemoryBuilder, statement: Statement) -> bool:
    repeated = group.asks_for_a_way and len(group.conversations) >= HABIT_CANDIDATE
    adds_up = len(group.statements) > 1 and group.worth >= fitted().candidate
    return statement.strength != "hint" or repeated or adds_up


def _widen(group: MemoryBuilder, statement: Statement) -> None:
    """Make it general if the person says so, says it in a second project, or it is a common personal preference."""
    if group.scope == "user" or group.scope_chosen:
        return
    stated = statement.scope == "user" and statement.strength == "active"
    personal = bool(group.common_line and group.theme and themes()[group.theme].personal)
    if stated or statement.project != group.project or (personal and group.lead.scope_guessed):
        if not (group.lead.scope == "user" or group.lead.scope_guessed):
            group.lead = statement
        group.scope, group.project = "user", None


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
