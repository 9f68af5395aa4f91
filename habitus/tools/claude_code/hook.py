"""Claude Code's hook calls. Cursor and VS Code run the same hooks, and are told apart here."""

from __future__ import annotations

import os

from habitus.targets.hook import Call, Hook
from habitus.tools.claude_code.before_tool import PROTOCOL

_AGENTS_WITHOUT_RULES = ("Explore", "Plan")


class ClaudeCodeHook(Hook):
    shows_notices = True

    def claim(self, call: Call) -> Call | None:
        # An editor has its own connection, or none.
        if not PROTOCOL.claims(call.fields):
            return None
        # `cwd` follows the model's shell.
        return call._replace(cwd=os.environ.get("CLAUDE_PROJECT_DIR") or call.cwd)

    def subagent_has_rules(self, call: Call) -> bool:
        return call.fields.get("agent_type") not in _AGENTS_WITHOUT_RULES


HOOK = ClaudeCodeHook()
