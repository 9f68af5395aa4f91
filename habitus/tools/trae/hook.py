"""Trae's hook calls. Trae encrypts its history, so the hook saves each prompt."""

from __future__ import annotations

from habitus.targets.hook import Hook


class TraeHook(Hook):
    captures_prompts = True


HOOK = TraeHook()
