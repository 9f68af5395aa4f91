"""The calls that our OpenCode plug-in makes."""

from __future__ import annotations

from habitus.targets.hook import Hook


class OpenCodeHook(Hook):
    keeps_context = False  # The plug-in adds it to the system prompt, which is not stored.


HOOK = OpenCodeHook()
