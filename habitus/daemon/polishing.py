"""The weekly run of `polish`."""

from __future__ import annotations

import logging
import threading

from habitus.context import Context
from habitus.errors import HabitusError

log = logging.getLogger(__name__)


def polish_if_due(context: Context) -> None:
    """On a thread of its own: a model takes minutes, and a handoff cannot wait that long."""
    if not context.settings.polish.weekly or context.paths.paused.exists():
        return
    from habitus.polish.running import is_weekly_run_due, run_weekly

    def run() -> None:
        try:
            run_weekly(context)
        except (HabitusError, OSError) as error:
            log.warning("the weekly polish failed: %s", error)

    if is_weekly_run_due(context):
        threading.Thread(target=run, name="polish", daemon=True).start()
