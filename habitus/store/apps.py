"""Keeps what apps record through the Python API apart from what the person tells their own tools.

An app's users are not the machine's owner. So in the shared memories, their statements are only proposals; the app
itself builds its own memories from them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from habitus.store.db.database import EACH, each
from habitus.store.tables.branchings import API_TOOL, MAIN
from habitus.store.tables.every import Tables

if TYPE_CHECKING:
    from habitus.model import Statement

_OF_A_USER = "of an app's user"


def mark_as_users_own(store: Tables) -> None:
    """Note that the store is that of one user of an app, so that what the app records is the user's own word."""
    if not store.db.meta(_OF_A_USER):
        store.db.set_meta(_OF_A_USER, 1)


def recorded_texts(store: Tables) -> set[str]:
    """The keys of the distinct texts that apps have recorded."""
    return set(store.db.column("SELECT claim FROM statements WHERE json_extract(body, '$.tool') = ?", API_TOOL))


def memories_holding(store: Tables, statements: Collection[str]) -> set[str]:
    return set(store.db.column(f"SELECT memory FROM statements WHERE key IN {EACH}", each(statements)))


def decisions_moved(store: Tables, messages: Collection[str]) -> None:
    """Have the next update build the memories of these messages again, since a merge has changed where they hold."""
    store.texts.mark_stale(store.db.column(f"SELECT claim FROM statements WHERE message IN {EACH}", each(messages)))


def as_shared(store: Tables, statements: Iterable[Statement], *, app: str | None = None) -> Iterator[Statement]:
    """The statements as every tool sees them, or as `app` does.

    A decision counts only once it is on its conversation's main branch, and from the time that it came there.
    """
    users_own = cache(lambda: bool(store.db.meta(_OF_A_USER)))

    @cache
    def conversation(session: str) -> tuple[str, dict[str, datetime | None] | None]:
        found = store.branchings.get(session)
        return (found.app, found.branches[MAIN].holds()) if found else ("", None)

    for statement in statements:
        if statement.tool != API_TOOL:
            yield statement
            continue
        recorder, on_main = conversation(statement.session)
        changes: dict[str, object] = {}
        if statement.kind == "decision" and on_main is not None:
            if statement.message not in on_main:
                continue
            changes["at"] = on_main[statement.message] or statement.at
        if recorder != app and not users_own():
            strength = "hint" if statement.strength == "hint" else "candidate"
            changes |= {"strength": strength, "origin": "proposed", "habit_forming": False, "revises": False}
        yield statement.model_copy(update=changes)
