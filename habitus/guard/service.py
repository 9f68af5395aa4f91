"""The guard as the rest of habitus uses it: which memories have checks, and keeping the hook's file of them fresh."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from habitus.context import Context
from habitus.errors import HabitusError
from habitus.guard.checks import Check, Rule
from habitus.guard.reading import read_rule
from habitus.guard.rulebook import Rulebook, Stop
from habitus.guard.steps import steps_of_call
from habitus.memory import Memory
from habitus.system.files import write_atomic
from habitus.system.spaces import PREFIX
from habitus.targets.before_tool import RULES_FILE


class Guarded(NamedTuple):
    """A memory's checks, in words."""

    checks: tuple[str, ...]
    is_on: bool


class Guard:
    def __init__(self, context: Context) -> None:
        self._context, self._guarding = context, context.store.guarding

    def describe(self, memory: Memory) -> Guarded | None:
        """None if nothing in it can be checked."""
        rule = _rule(memory, [])
        lines = tuple(
            f"{'stops' if rule.answer(check) == 'deny' else 'asks before'} {check.what}"
            + (f", and points to {check.instead}" if check.instead else "")
            for check in rule.checks
        )
        return Guarded(lines, memory.id not in self._guarding.switched_off()) if lines else None

    def switch(self, memories: Collection[Memory], *, on: bool) -> None:
        """Switch their checks on or off, on this machine. The memories stay in the pack."""
        if unchecked := [memory for memory in memories if not checks_of(memory)]:
            raise HabitusError(
                f'"{unchecked[0].text}" has no check. Only a plain rule about a command or a file has one,'
                ' such as "Use pnpm, not npm" or "Never edit .env".'
            )
        self._guarding.switch([memory.id for memory in memories], on=on)
        self.prepare()

    def rulebook(self, memories: Sequence[Memory] | None = None, *, past: bool = False) -> Rulebook:
        """Of `memories`, by default all that tools may be told. With `past`, for the logs: off switches are ignored."""
        context = self._context
        memories = context.pack_memories() if memories is None else memories
        off = set() if past else self._guarding.switched_off()
        relevant = [memory for memory in memories if memory.overrides or read_rule(memory.text) != ((), ())]
        rules = [_rule(memory, relevant) for memory in relevant if memory.id not in off]
        spaces, projects = context.spaces, context.store.projects
        places = {root: [label, spaces.realm(label)] for root, label in projects.roots().items()}
        places |= {remote: places[root] for root, remote in projects.remotes().items() if root in places}
        folders = {folder: PREFIX + name for folder, name in spaces.folders.items()}
        return Rulebook([rule for rule in rules if rule.checks], places, folders, live=not past)

    def test(self, action: str, subject: str, folder: Path) -> list[Stop]:
        """What the hook would stop in `folder`. `action` is `command`, `edit` or `read`."""
        here = str(folder.absolute())
        return self.rulebook().stops(steps_of_call(action, subject, here), here)

    def prepare(self, memories: Sequence[Memory] | None = None) -> list[str]:
        """Write the file that the hook reads, or remove it if no tool is guarded. Returns the problems."""
        paths = self._context.paths
        file = paths.state / RULES_FILE
        try:
            if self._context.connections.guarded():
                write_atomic(file, json.dumps(self.rulebook(memories).stored()))
            else:
                file.unlink(missing_ok=True)
        except (OSError, HabitusError) as error:
            # No rules are better than one that has been forgotten.
            file.unlink(missing_ok=True)
            return [f"The guard is off, since its rules could not be written: {error}"]
        for failure in paths.hook_runs.glob("*.guard.failed"):
            failure.unlink(missing_ok=True)
        return []


def checks_of(memory: Memory) -> tuple[Check, ...]:
    """What habitus only observed is no order. A project's memory with no project holds nowhere."""
    holds = memory.status == "active" and (memory.scope == "user" or memory.project)
    return read_rule(memory.text).checks if holds and memory.basis != "observed" else ()


def _rule(memory: Memory, others: Sequence[Memory]) -> Rule:
    """It gives way to a narrower memory that overrides it, or that says to use the program which it forbids."""
    checks, exceptions = list(checks_of(memory)), []
    for other in others if checks else ():
        chosen = set(read_rule(other.text).chosen) if other.basis != "observed" else set()
        opposed = [check for check in checks if check.kind == "program" and chosen.intersection(check.words)]
        if other is memory or not (opposed or memory.id in other.overrides):
            continue
        if _place(other) == _place(memory):
            # "Use pnpm" beside "use yarn": neither surely rules the other out.
            checks = [check for check in checks if check not in opposed]
        elif not _place(memory)[0] and (_place(other)[0] or not memory.realm) and any(_place(other)):
            exceptions.append(_place(other))
    confirmed = memory.confirmed and not memory.conflicts
    return Rule(memory.id, memory.text, checks, confirmed, _place(memory)[0], memory.realm, exceptions)


def _place(memory: Memory) -> list[str | None]:
    return [memory.project if memory.scope == "project" else None, memory.realm]
