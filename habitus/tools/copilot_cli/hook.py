"""Copilot CLI's hook calls. They usually come under the name of VS Code's Copilot, whose hooks file it shares."""

from __future__ import annotations

from habitus.tools.copilot.hook import CliHook

HOOK = CliHook()
