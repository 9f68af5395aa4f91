"""The daemon's part in syncing with the person's other machines."""

from __future__ import annotations

import logging

from habitus.context import Context
from habitus.errors import HabitusError
from habitus.store.keys.pairing import load_pairing, pairing_folder

log = logging.getLogger(__name__)

SOON_SECONDS = 5
"""Long enough for a run of verdicts to leave together."""


class DeviceSync:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._tried: str | None = None

    def is_behind(self) -> bool:
        """Whether something changed since the last try. After a failure, the schedule tries again."""
        return pairing_folder(self._context.paths).exists() and self._state() != self._tried

    def sync(self) -> None:
        if load_pairing(self._context.paths) is None:
            return
        from habitus.devices.group import Group

        self._tried = self._state()
        outcome = Group(self._context).sync()
        if outcome.received or outcome.sent:
            log.info("devices: received %d, sent %d", outcome.received, outcome.sent)
        if outcome.problems:
            raise HabitusError(" ".join(outcome.problems[:5]))

    def _state(self) -> str:
        from habitus.devices.outgoing import fingerprint_of_state

        return fingerprint_of_state(self._context)
