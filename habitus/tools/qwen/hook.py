"""Qwen Code's hook calls, which have Claude Code's shape."""

from __future__ import annotations

from habitus.targets.hook import Hook


class QwenHook(Hook):
    shows_notices = True


HOOK = QwenHook()
