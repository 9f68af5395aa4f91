"""Cursor's hook calls."""

from __future__ import annotations

import time

from habitus.targets.hook import Call, OncePerConversation, Reply

_OFFERED, _LATE = "offered", "late"
_HEAD_START_SECONDS = 2


class CursorHook(OncePerConversation):
    """Gives the context a second time, at the next tool call or prompt, if the first may have come too late.

    Cursor does not wait for its start hook, so a prompt that follows at once can leave without that text.
    """

    runs_in_project = False

    def as_start(self, call: Call) -> Call | None:
        before = self.read_mark(call) if call.session else None
        if before == _OFFERED and call.event == "prompt":
            in_time = time.time() - self.mark(call).stat().st_mtime > _HEAD_START_SECONDS
            self.write_mark(call, "0" if in_time else _LATE)
            return None
        if before == _LATE:
            self.write_mark(call, "0")
            return call
        starting = super().as_start(call)
        if before == "" and call.event == "start":
            self.write_mark(call, _OFFERED)
        return starting

    def reply(self, call: Call, context: str = "", notice: str = "") -> Reply:
        reply: Reply = {"continue": True} if call.event == "prompt" else {}
        return reply | {"additional_context": context} if context else reply


HOOK = CursorHook()
