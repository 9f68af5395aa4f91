"""The calls that our Kilo plug-in makes."""

from __future__ import annotations

from habitus.targets.hook import Hook


class KiloHook(Hook):
    keeps_context = False  # The plug-in adds it to the system prompt, which is made anew at each start.


HOOK = KiloHook()
