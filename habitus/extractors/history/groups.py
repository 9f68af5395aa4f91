"""The memories that are being built, and how a statement or a memory relates to the others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from habitus.extractors.history.builder import MemoryBuilder, is_plain
from habitus.extractors.language.catalogue import family_of, themes
from habitus.extractors.language.private_names import private_name_in
from habitus.model import Relation, Span, Statement

ID_LENGTH = 10
Links = Mapping[str, Mapping[str, Relation]]
"""How each distinct text relates to others, in both directions."""
_CONTRARY = ("opposes", "unsure")


class Groups:
    def __init__(self, texts: Mapping[str, str], links: Links) -> None:
        self.all: list[MemoryBuilder] = []
        self._texts, self._links = texts, links
        self._holder: dict[str, MemoryBuilder] = {}
        self._in_message: dict[str, list[Statement]] = defaultdict(list)
        self._by_text: dict[str, dict[MemoryBuilder, None]] = defaultdict(dict)
        self._by_theme: dict[str, dict[MemoryBuilder, None]] = defaultdict(dict)

    def start(self, statement: Statement) -> MemoryBuilder:
        project = statement.project if statement.scope == "project" else None
        self.all.append(MemoryBuilder(statement.key[:ID_LENGTH], statement, statement.scope, project, statement.realm))
        return self.all[-1]

    def add(self, group: MemoryBuilder, statement: Statement) -> None:
        text = self._texts[statement.key]
        group.add(statement, text)
        self._by_text[text][group] = None
        if statement.theme:
            self._by_theme[statement.theme][group] = None
        if statement.key not in self._holder:
            self._in_message[statement.message].append(statement)
        self._holder[statement.key] = group

    def absorb(self, group: MemoryBuilder, other: MemoryBuilder) -> None:
        """Give `group` the evidence of `other`, and its place in the history."""
        for statement in other.statements:
            self.add(group, statement)
        group.cited += other.cited
        for text in other.texts:
            del self._by_text[text][other]
        for holders in self._by_theme.values():
            holders.pop(other, None)
        for earlier in self.all:
            if earlier.replaced_by is other:
                earlier.replaced_by = group
        other.status, other.replaced_by, other.statements = None, None, []

    def holding(self, span: Span, *, or_overlapping: bool = True) -> list[MemoryBuilder]:
        if span.key in self._holder:
            return [self._holder[span.key]]
        overlapping = [s for s in self._in_message[span.message] if or_overlapping and s.span.overlaps(span)]
        # A span with no key is a whole message that was taken back. Its passing remarks gave no memory.
        return [self._holder[s.key] for s in overlapping if span.key or (s.strength != "hint" and s.origin == "said")]

    def related(self, statement: Statement) -> list[tuple[MemoryBuilder, Relation]]:
        text = self._texts[statement.key]
        near = {group for other in (text, *self._links.get(text, ())) for group in self._by_text.get(other, ())}
        for theme in family_of(statement.theme) if statement.theme else ():
            near.update(self._by_theme.get(theme, ()))
        found = ((group, self._relation(statement, group)) for group in sorted(near, key=lambda group: group.id))
        return [(group, relation) for group, relation in found if relation]

    def restated_by(self, statement: Statement) -> MemoryBuilder | None:
        """The memory that it is more evidence of."""
        matches = [
            (group, relation)
            for group, relation in self.related(statement)
            if relation == "same" or (relation == "alike" and not (is_plain(statement) and group.firm))
            if group.status != "superseded" and _within_reach(statement, group) and _in_one_realm(statement, group)
            if (group.lead.basis == "observed") == (statement.basis == "observed")
            or statement.inferred
            or group.lead.inferred
            # A rejection is of those words. It must not swallow a plain statement that is only like them.
            if relation == "same" or not (group.status == "rejected" and is_plain(statement))
        ]
        text = self._texts[statement.key]

        def fit(match: tuple[MemoryBuilder, Relation]) -> tuple[object, ...]:
            group, relation = match
            return text in group.texts, relation == "same", group.status == "active", group.scope == "project"

        return max(matches, key=fit)[0] if matches else None

    def tensions(self, group: MemoryBuilder) -> tuple[list[str], list[str]]:
        """The ids of the memories that it may contradict, and of the wider ones that it overrides."""
        conflicts, overrides = [], []
        for other, relation in self.related(group.lead):
            statuses = {group.status, other.status}
            if relation not in _CONTRARY or other is group or "active" not in statuses:
                continue
            if statuses - {"active", "candidate"} or (group.realm and other.realm and group.realm != other.realm):
                continue
            nested = group.is_narrower(other) or other.is_narrower(group)
            if relation == "opposes" and nested and statuses == {"active"}:
                if group.is_narrower(other):
                    overrides.append(other.id)
            elif other not in group.kept_with and (group.binds(other.project) or other.binds(group.project)):
                conflicts.append(other.id)
        return conflicts, overrides

    def covered_by(self, group: MemoryBuilder) -> list[MemoryBuilder]:
        """The lesser memories that would only repeat it, in the catalogue's words, where it holds already."""
        if not (group.theme and (group.common_line or group.firm)) or group.status in (None, "superseded"):
            return []
        return [
            other
            for other in self._by_theme[group.theme]
            if other.theme == group.theme and other.common_line and other.status in ("active", "candidate")
            if not (other.accepted or other.demoted or other.scope_chosen or other.pinned)
            if group.holds_wherever(other) and _standing(group) > _standing(other)
        ]

    def _relation(self, statement: Statement, group: MemoryBuilder) -> Relation | None:
        """Judged against the memory's own words, so that a chain of near likenesses cannot drift."""
        text, lead = self._texts[statement.key], self._texts[group.lead.key]
        links = self._links.get(text, {})
        relation = "same" if text == lead else links.get(lead)
        if relation == "opposes":
            return relation
        # Words that only resembled a plain rule become a rule of their own once they are said plainly.
        reviewed = group.accepted or group.lead.origin == "edited"
        if text in group.texts and (relation == "same" or reviewed or not (is_plain(statement) and group.firm)):
            return "same"
        # What reverses the person's own words also reverses a line that was written from them.
        quoted = {links.get(self._texts[s.key]) for s in group.cited}
        if relation is None and quoted & {"opposes", "same"}:
            return "opposes" if "opposes" in quoted else "same"
        # A theme has a direction, which the words of a complaint do not show: "why is there mock data again?"
        passing = relation == "unsure" and statement.strength != "active" and not statement.revises
        if statement.theme and statement.theme == group.theme and (relation is None or passing):
            return "alike"
        if relation or not (statement.theme and group.theme):
            return relation
        rivals = group.theme in themes() and statement.theme in family_of(group.theme)
        return "unsure" if rivals and (group.common_line or not is_plain(statement)) else None


def _standing(group: MemoryBuilder) -> tuple[bool, bool, bool, bool, float, str]:
    status = group.status
    return status != "candidate", status == "rejected", group.firm, group.scope == "user", group.worth, group.id


def _within_reach(statement: Statement, group: MemoryBuilder) -> bool:
    """Whether the memory holds where the statement was said, or may come to through it."""
    if statement.scope != group.scope:
        # What names a client is neither evidence for a general memory, nor swallowed by one.
        local_words = statement if group.scope == "user" else group.lead
        if private_name_in(local_words.text, about_person=local_words.kind == "identity") is not None:
            return False
    if group.binds(statement.project):
        local = statement.scope == "project" and not statement.scope_guessed
        return not (local and group.scope == "user" and not group.firm)
    if group.scope_chosen or not (statement.habit_forming or statement.origin == "remembered"):
        return False
    return (statement.scope == "user" and statement.strength == "active") or (
        group.lead.scope_guessed and group.lead.kind == "preference" and statement.scope_guessed
    )


def _in_one_realm(statement: Statement, group: MemoryBuilder) -> bool:
    """Across the edge of a realm, evidence is shared only by what already holds outside it."""
    if statement.realm == group.realm:
        return True
    if group.realm is None:
        return group.status in ("active", "rejected") and group.firm
    return statement.realm is None and is_plain(statement) and not group.accepted
