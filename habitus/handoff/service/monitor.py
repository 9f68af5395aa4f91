"""Writes handoffs unasked, for the daemon: when a hook requests one, or a live conversation needs one."""

from __future__ import annotations

import logging
import time
from collections.abc import Collection
from datetime import timedelta
from typing import TYPE_CHECKING

from habitus.context import Context
from habitus.handoff.files import HandoffFiles
from habitus.system.clock import now

if TYPE_CHECKING:
    from habitus.handoff.service.handoffs import Written

log = logging.getLogger(__name__)

_UNDER_WAY = timedelta(hours=1)
_REST = 20
"""After scoring a conversation it waits this many times as long, so a huge one cannot keep the daemon busy."""


class HandoffMonitor:
    def __init__(self, context: Context) -> None:
        self.requests = HandoffFiles(context.paths.handoffs).requests
        self._context = context
        self._grown: set[tuple[str, str]] = set()
        self._rests: dict[tuple[str, str], float] = {}
        self._caught_up = False

    def note(self, grown: Collection[tuple[str, str]]) -> None:
        """Of the conversations that grew, remember those that are under way in a connected tool."""
        journal, connected = self._context.store.journal, self._context.paths.packs
        for tool, session in grown:
            if not (connected / tool).is_dir():
                continue
            for found in journal.conversations(session=session):
                if (found.tool, found.session) != (tool, session) or not found.project:
                    continue
                # After the first scan, a project's newest conversation that grows is live, whatever its clock says.
                newest = self._caught_up and journal.conversations(projects=[found.project], limit=1) == [found]
                if newest or now() - found.last_at < _UNDER_WAY:
                    self._grown.add((tool, session))
        self._caught_up = True

    def has_work(self) -> bool:
        return bool(self._due()) or any(self.requests.glob("*.json"))

    def write(self) -> None:
        if not self.has_work():
            return
        from habitus.handoff.service.drafting import conversation_named
        from habitus.handoff.service.handoffs import Handoffs
        from habitus.handoff.service.requests import serve_requests

        for served in serve_requests(self._context):
            _log(served)
        for name in self._due():
            self._grown.discard(name)
            started = time.monotonic()
            conversation = conversation_named(self._context, *name)
            if conversation and (written := Handoffs(self._context).write_if_due(conversation)):
                _log(written)
            self._rests[name] = time.monotonic() + min((time.monotonic() - started) * _REST, 30)

    def _due(self) -> list[tuple[str, str]]:
        self._rests = {name: until for name, until in self._rests.items() if until > time.monotonic()}
        return sorted(self._grown - self._rests.keys())


def _log(written: Written) -> None:
    if written.problem:
        log.warning("%s", written.problem)
    else:
        log.debug("wrote a handoff (%s) in %s", written.contract.verdict, written.workspace)
