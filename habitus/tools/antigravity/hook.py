"""Antigravity's hook calls. It has no start event, only one before each request to the model."""

from __future__ import annotations

from habitus.targets.hook import Call, Hook, Reply


class AntigravityHook(Hook):
    """Gives the context with the first request after each prompt, since what a hook adds does not last."""

    runs_in_project = False
    keeps_context = False

    def as_start(self, call: Call) -> Call | None:
        return None if call.fields.get("invocationNum") else call

    def reply(self, call: Call, context: str = "", notice: str = "") -> Reply:
        return {"injectSteps": [{"ephemeralMessage": context}]} if context else {}


HOOK = AntigravityHook()
