"""Cline's hook calls. Cline 4 passes a hook's text on only around a tool call, so it comes after the first one."""

from __future__ import annotations

from habitus.targets.hook import Call, OncePerConversation, Reply


class ClineHook(OncePerConversation):
    def reply(self, call: Call, context: str = "", notice: str = "") -> Reply:
        return {"cancel": False, "contextModification": context, "errorMessage": ""}


HOOK = ClineHook()
