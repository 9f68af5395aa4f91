"""Pairing each handoff with the conversation that followed it."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from habitus.context import Context
from habitus.handoff.analysis.metrics import measure
from habitus.handoff.service.drafting import predecessor
from habitus.handoff.service.repository import HandoffRepository, contract_of
from habitus.store.tables.journal import Selection


def report(context: Context, project: str) -> list[dict[str, Any]]:
    """Newest first. A handoff that nothing has followed yet is left out."""
    journal, rows = context.store.journal, []
    conversations = sorted(journal.conversations(projects=[project]), key=lambda each: each.first_at)
    for stored in context.store.handoffs.newest(project):
        contract, end = contract_of(stored), stored.at + timedelta(microseconds=1)
        later = [c for c in conversations if c.first_at >= stored.at and c.session != stored.session]
        told = [c for c in later[:5] if (taken := predecessor(context, c)) and taken.origin == contract.origin]
        followers = [Selection(each.tool, each.session) for each in (told or later)[:1]]
        for follower in [*followers, Selection(stored.tool, stored.session, since=end)]:
            if after := list(journal.events(follower)):
                before = list(journal.events(Selection(stored.tool, stored.session, until=end)))
                figures = measure(contract, HandoffRepository(context).markdown(contract), before, after)
                followed_by = {"tool": follower.tool, "session": follower.session}
                rows.append({**contract.origin.model_dump(), "followed_by": followed_by, **figures._asdict()})
                break
    return rows
