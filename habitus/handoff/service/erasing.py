"""Carries a forget or a purge through to the handoffs."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from habitus.context import Context
from habitus.handoff.contract import Contract
from habitus.handoff.service.drafting import conversation_named, draft
from habitus.handoff.service.repository import HandoffRepository, contract_of
from habitus.store.db.locks import locked
from habitus.store.forgetting import blank
from habitus.store.tables.handoffs import StoredHandoff
from habitus.store.tables.journal import Selection

_PIECE = 12


def erase(context: Context, phrases: Collection[str]) -> list[str]:
    """Take `phrases`, and whatever was purged, out of every handoff. Returns a sentence for each file out of reach."""
    store, repository = context.store, HandoffRepository(context)
    changed = set()
    with locked(context.paths, "handoff"):
        # Oldest first, since a later one may carry lines of an earlier one.
        for stored in reversed(store.handoffs.newest()):
            before = contract = contract_of(stored)
            conversation = None if stored.received else conversation_named(context, stored.tool, stored.session)
            if conversation is None and is_purged(context, stored):
                repository.drop(stored.tool, stored.session)
                changed.add((stored.tool, stored.session))
                continue
            # A line may quote only a part of a sentence, which blanking misses; the journal is already clean.
            if conversation and (before.continues or _may_quote(stored, phrases) or _lost_events(context, before)):
                contract = draft(context, conversation, anew=True).model_copy(update={"workspace": before.workspace})
            contract = contract.reworded(lambda text: blank(text, phrases))
            if contract != before:
                repository.keep(contract, stored.project, stored.workspace, received=stored.received)
                changed.add((stored.tool, stored.session))
        roots = [Path(checkout.root) for checkout in store.projects.local()]
        problems = repository.renew_placed(lambda text: blank(text, phrases), changed, roots)
    for device, root, payload in store.handoffs.held():
        with suppress(ValueError):
            blanked = Contract.model_validate_json(payload).reworded(lambda text: blank(text, phrases))
            store.handoffs.hold_received(device, root, blanked.model_dump_json())
    return problems


def is_purged(context: Context, stored: StoredHandoff) -> bool:
    """Whether a purge covers the handoff's conversation at the time of its last event."""
    return any(
        exclusion.reason == "purge"
        and exclusion.tool in (None, stored.tool)
        and exclusion.project in (None, stored.project)
        and exclusion.session in (None, stored.session)
        and (exclusion.since is None or exclusion.since <= stored.at)
        and (exclusion.until is None or stored.at < exclusion.until)
        for exclusion in context.store.exclusions()
    )


def _may_quote(stored: StoredHandoff, phrases: Collection[str]) -> bool:
    body = stored.body.lower()
    pieces = (phrase[at : at + _PIECE] for phrase in phrases for at in range(max(len(phrase) - _PIECE, 0) + 1))
    return any(piece.lower() in body for piece in pieces)


def _lost_events(context: Context, contract: Contract) -> bool:
    covered = Selection(contract.tool, contract.session, until=contract.at + timedelta(microseconds=1))
    return len(context.store.journal.keys(covered)) < contract.steps
