"""The guard's files: the prepared rules, what each conversation's last prompt allows, and the list of stops.

Only the first holds any of the person's words, as the packs do. No command and no prompt is ever written.
"""

from __future__ import annotations

import os
import time

from habitus.guard.requests import is_offered, is_yes, only_carries_on, requested
from habitus.guard.rulebook import Rulebook, Stop
from habitus.system.quick_json import dumps, loads
from habitus.targets.before_tool import RULES_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Permissions:
    """What one conversation may do until the person's next prompt. Checks are named by their `what`."""

    def __init__(self, allowed: list[str] | None = None, waiting: list[str] | None = None) -> None:
        self.allowed = allowed or []
        self.waiting = waiting or []
        """Stopped since the last prompt, with the advice to ask. A plain yes allows these."""

    def after(self, prompt: str, rulebook: Rulebook, reply: str) -> Permissions:
        """What holds once the person has typed `prompt`, in answer to the model's `reply`."""
        checks = [check for rule in rulebook.rules for check in rule.checks]
        allowed = [check.what for check in requested(checks, prompt)]
        if is_yes(prompt):
            allowed += self.waiting + [check.what for check in checks if is_offered(check, reply)]
        return Permissions(sorted({*allowed, *(self.allowed if only_carries_on(prompt) else ())}))


class GuardFiles:
    """It spells out a few of `Paths`' names again, since that class needs `pathlib`."""

    def __init__(self, home: str | os.PathLike[str]) -> None:
        self._state = os.path.join(home, "state")
        self.rules = os.path.join(self._state, RULES_FILE)
        self.stops = os.path.join(self._state, "guard-stops.jsonl")

    def rulebook(self) -> Rulebook | None:
        """None if no tool is guarded, or habitus is gone."""
        return Rulebook.from_stored(_read(self.rules)) if os.path.exists(self.rules) else None

    def permissions(self, session: str) -> Permissions | None:
        """None if no prompt of the conversation was seen."""
        path = self._session_file(session)
        return Permissions(**(_read(path) or {})) if os.path.exists(path) else None

    def save_permissions(self, session: str, permissions: Permissions) -> None:
        _write(self._session_file(session), dumps(vars(permissions)), os.O_TRUNC)

    def note_stops(self, stops: list[Stop], tool: str, session: str, call: str) -> None:
        if not os.path.exists(os.path.join(self._state, "paused")):
            entry = {"at": time.time(), "tool": tool, "session": session, "call": call}
            memories = list(dict.fromkeys(stop.rule.memory for stop in stops))
            _write(self.stops, dumps(entry | {"memories": memories}) + "\n", os.O_APPEND)

    def noted_stops(self) -> list[dict[str, Any]]:
        if not os.path.exists(self.stops):
            return []
        with open(self.stops, encoding="utf-8", errors="replace") as file:
            return [entry for entry in map(loads, file) if isinstance(entry, dict)]

    def _session_file(self, session: str) -> str:
        # Beside the other hooks' marks, whose old ones are pruned.
        name = "".join(char for char in session if char.isascii() and char.isalnum())[-100:]
        return os.path.join(self._state, "hook-sessions", f"guard-{name}")


def _read(path: str) -> Any:
    with open(path, "rb") as file:
        return loads(file.read().decode())


def _write(path: str, text: str, how: int) -> None:
    """On a full disk, or in a sandbox that only lets us read, the rule still holds."""
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | how, 0o600), "wb") as file:
            file.write(text.encode())
    except OSError:
        return
