"""Gemini CLI's hook calls."""

from __future__ import annotations

import mmap
from typing import ClassVar

from habitus.targets.hook import COMPACTED, Call, OncePerConversation


class GeminiHook(OncePerConversation):
    """Gives the context with the first prompt, and with the first after each compression.

    No event tells of an automatic compression, so the transcript is searched. The mark holds how far it was.
    """

    event_names: ClassVar[dict[str, str]] = {"prompt": "BeforeAgent"}
    shows_notices = True

    def as_start(self, call: Call) -> Call | None:
        if not call.session:
            return None
        before = self.read_mark(call)
        if call.event == "start":
            # Text given here joins a headless prompt, which the next resume then drops.
            if before != COMPACTED:
                self.mark(call).unlink(missing_ok=True)
            return None
        searched, compressed = _search(call.transcript, before)
        self.write_mark(call, str(searched))
        if before == COMPACTED or compressed:
            return call._replace(source="compact")
        return None if before else call


def _search(transcript: str | None, mark: str) -> tuple[int, bool]:
    """The transcript's size, and whether it was compressed after the place in `mark`."""
    try:
        with open(transcript or "", "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return len(data), mark.isdigit() and data.find(b"<state_snapshot>", int(mark)) >= 0
    except (OSError, ValueError):
        return 0, False


HOOK = GeminiHook()
