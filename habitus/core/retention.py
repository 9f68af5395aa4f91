"""The optional limit on the journal's age. Memories keep their quotes."""

from __future__ import annotations

from datetime import timedelta

from habitus.context import Context
from habitus.store.tables.journal import Selection
from habitus.system.clock import now

_CHUNK = 5000


def drop_old_events(context: Context) -> None:
    store, days = context.store, context.settings.journal.retention_days
    if not days or (newest := store.journal.newest()) is None:
        return
    # One event with a wrong date in the future must not expire everything else.
    horizon = min(newest, now()) - timedelta(days=min(days, 36_500))
    old = sorted(set(store.journal.keys(Selection(until=horizon))).difference(store.backlog.all()))
    for start in range(0, len(old), _CHUNK):
        with store.db.writing():
            store.journal.remove(old[start : start + _CHUNK])
