"""Making a conversation's contract from the journal."""

from __future__ import annotations

import os
from pathlib import Path

from habitus.context import Context
from habitus.handoff.contract import Contract, Notes
from habitus.handoff.files import HandoffFiles, digest, read_record
from habitus.handoff.service.repository import contract_of
from habitus.handoff.service.workspace import worktree_of
from habitus.store.tables.journal import Conversation, Selection

_INSTALLED = os.stat(__file__).st_mtime_ns
"""Changes with an upgrade, after which a stored contract is made again."""


def conversation_named(context: Context, tool: str, session: str) -> Conversation | None:
    """Find a conversation by its id. A hook may run under another name than the source that reads its tool's log."""
    found = [each for each in context.store.journal.conversations(session=session) if each.session == session]
    return next((each for each in found if each.tool == tool), found[0] if found else None)


def draft(context: Context, conversation: Conversation, notes: Notes | None = None, *, anew: bool = False) -> Contract:
    """Make the contract as of now, or return the stored one if nothing has changed. Stored `notes` are kept."""
    stored = context.store.handoffs.get(conversation.tool, conversation.session)
    before = contract_of(stored) if stored else None
    earlier, threshold = predecessor(context, conversation), context.settings.handoff.threshold
    count, last = context.store.journal.extent(conversation.tool, conversation.session)
    basis = digest(repr((_INSTALLED, threshold, count, last, earlier and earlier.basis)).encode())[:12]
    if before and before.basis == basis and not (notes or anew):
        return before
    from habitus.handoff.analysis.build import build_contract
    from habitus.handoff.service.forks import shared_start
    from habitus.text.credentials import mask_credentials

    # A log's start does not change, so one that continued nothing before is no fork.
    shared = [] if before and not before.continues else shared_start(context, conversation)
    if shared and (original := conversation_named(context, conversation.tool, shared[0][0].session)):
        # The original's own handoff may hold what was said there after the fork.
        beside = earlier and any(earlier.session == part[0].session for part in shared)
        earlier = predecessor(context, original) or (None if beside else earlier)
    for place, part in enumerate(shared):
        earlier = build_contract(part, threshold=threshold, earlier=earlier, forked=place > 0)
    events = context.store.journal.events(Selection(conversation.tool, conversation.session))
    notes = notes or (before.agent_notes if before else None)
    contract = build_contract(events, threshold=threshold, earlier=earlier, forked=bool(shared), notes=notes)
    gaps = [
        f"The actions, errors and red flags of the {len(part)} events before a fork. They are in conversation"
        f" {part[0].session}; limits, approvals and checks are carried over."
        for part in shared
    ]
    return contract.reworded(mask_credentials).model_copy(
        update={"basis": basis, "unknown": (*gaps, *contract.unknown)}
    )


def predecessor(context: Context, conversation: Conversation) -> Contract | None:
    """The handoff whose work this conversation continues. None if its own conversation went on beside it."""
    handoffs = context.store.handoffs
    told = read_record(HandoffFiles(context.paths.handoffs).told(conversation.tool, conversation.session))
    if told:
        candidates = list(filter(None, [handoffs.get(told["tool"], told["session"])]))
    else:
        candidates = handoffs.newest(conversation.project or "", limit=10)
    for stored in candidates:
        if (stored.tool, stored.session) == (conversation.tool, conversation.session):
            continue
        source = conversation_named(context, stored.tool, stored.session)
        if stored.at <= conversation.first_at and not (source and _spoke_after(context, source, conversation)):
            from habitus.handoff.analysis.task import continues

            contract = contract_of(stored)
            return contract if continues(conversation.opening, contract, was_given=bool(told)) else None
    return None


def workspace_for(context: Context, conversation: Conversation, contract: Contract) -> Path:
    stored = context.store.handoffs.get(conversation.tool, conversation.session)
    if stored and os.path.isdir(stored.workspace):
        return Path(stored.workspace)
    return worktree_of(conversation.project or "", contract.edited)


def _spoke_after(context: Context, source: Conversation, follower: Conversation) -> bool:
    later = Selection(source.tool, source.session, roles=("human", "tool_call"), since=follower.first_at)
    return any(context.store.journal.events(later, last=1))
