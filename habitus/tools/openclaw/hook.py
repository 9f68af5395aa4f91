"""The calls that our OpenClaw plug-in makes."""

from __future__ import annotations

from habitus.targets.hook import Hook


class OpenClawHook(Hook):
    keeps_context = False  # The plug-in adds it to the system prompt, which is made anew at each start.


HOOK = OpenClawHook()
