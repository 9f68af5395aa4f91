"""Handoffs from the person's other machines wait here until a checkout of their repository is known."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from habitus.store.forgetting import blank
from habitus.store.store import Store

if TYPE_CHECKING:
    from habitus.core.context import Context


def hold_handoff(store: Store, device: str, root: str, payload: str) -> None:
    store.db.run("INSERT OR REPLACE INTO arrived_handoffs VALUES (?, ?, ?)", device, root, payload)


def blank_held_handoffs(store: Store, phrases: Collection[str]) -> None:
    from habitus.handoff.contract import Contract

    for device, root, payload in list(store.db.rows("SELECT * FROM arrived_handoffs")):
        with suppress(ValueError):
            blanked = Contract.model_validate_json(payload).reworded(lambda text: blank(text, phrases))
            hold_handoff(store, device, root, blanked.model_dump_json())


def deliver_handoffs(context: Context, *more_roots: str) -> None:
    """A likeness of name is not enough, since a handoff carries approvals."""
    store = context.store
    for device, root, payload in list(store.db.rows("SELECT * FROM arrived_handoffs")):
        context.note_projects(more_roots, again=True)
        theirs = [checkout for checkout in store.projects.all() if checkout[:2] == (device, root)]
        ours = [c for c in store.projects.local() if os.path.isdir(c.root) and any(map(c.same_repository, theirs))]
        if ours:
            from habitus.core.handoffs import Handoffs

            for checkout in ours:
                Handoffs(context).receive(checkout.root, payload)
            store.db.run(
                "DELETE FROM arrived_handoffs WHERE (device, root, payload) = (?, ?, ?)", device, root, payload
            )
