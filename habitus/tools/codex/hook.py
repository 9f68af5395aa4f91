"""Codex's hook calls, which have Claude Code's shape."""

from __future__ import annotations

from habitus.targets.hook import Hook


class CodexHook(Hook):
    shows_notices = True


HOOK = CodexHook()
