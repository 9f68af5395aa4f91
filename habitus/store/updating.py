"""Folding again only what a change can reach, with the same result as folding everything."""

from __future__ import annotations

from typing import TYPE_CHECKING

from habitus.store.db.identifiers import fingerprint
from habitus.store.tables.every import Tables

if TYPE_CHECKING:
    from habitus.model import Relation, Statement, Verdict


def update_memories(store: Tables) -> None:
    """Bring the memories up to date with the statements and verdicts."""
    if not store.db.value("SELECT 1 FROM unsettled LIMIT 1"):
        return
    from habitus.extractors.history.build import build_memories

    with store.db.writing():
        statements, verdicts, links = _reach(store, set(store.db.column("DELETE FROM unsettled RETURNING claim")))
        labels = store.projects.labels()
        placed = [
            s.model_copy(update={"project": labels.get((s.device, s.project), s.project)}) if s.project else s
            for s in statements
        ]
        claims = {statement.key: fingerprint(statement.text) for statement in statements}
        store.memories.replace(claims, build_memories(placed, verdicts, claims, links))


def _reach(store: Tables, claims: set[str]) -> tuple[list[Statement], list[Verdict], dict[str, dict[str, Relation]]]:
    """Everything joined to `claims` by links, or by verdicts that name both."""
    statements: list[Statement] = []
    verdicts: dict[str, Verdict] = {}
    links: dict[str, dict[str, Relation]] = {}
    frontier = set(claims)
    while frontier:
        found = store.statements.of_texts(frontier)
        linked = store.texts.links(frontier)
        ruled = [v for v in store.verdicts.about({s.message for s in found}) if v.id not in verdicts]
        named = store.statements.in_messages({span.message for verdict in ruled for span in verdict.targets})
        statements += found
        links |= linked
        verdicts |= {verdict.id: verdict for verdict in ruled}
        frontier = {other for others in linked.values() for other in others} | {fingerprint(s.text) for s in named}
        frontier -= claims
        claims |= frontier
    return statements, list(verdicts.values()), links
