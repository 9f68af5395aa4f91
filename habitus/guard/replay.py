"""Runs the tool calls of a past conversation through the checks, as the hook would have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from habitus.guard.records import Permissions
from habitus.guard.rulebook import STOP_MARK, Rulebook, Stop
from habitus.guard.steps import steps_of_call
from habitus.model import Event


class Breach(NamedTuple):
    """A call that went against checks, and that the person had not asked for."""

    call: Event
    stops: list[Stop]
    result: Event | None

    @property
    def was_stopped(self) -> bool:
        """By the guard, as far as the log shows."""
        return bool(self.result and STOP_MARK in self.result.text[:400])

    @property
    def was_answered(self) -> bool:
        """The tool asked the person, who approved or refused it."""
        return any(event and event.permission for event in (self.call, self.result))


def breaches(rulebook: Rulebook, conversation: Iterable[Event]) -> Iterator[Breach]:
    permissions, reply = Permissions(), ""
    found: dict[str, Breach] = {}
    for event in conversation:
        if event.role == "human" or event.injection == "command":
            permissions = permissions.after(event.text, rulebook, reply)
        elif event.role == "assistant":
            reply = event.text
        elif event.role == "tool_result" and event.call in found:
            found[event.call] = breach = found[event.call]._replace(result=event)
            if breach.was_stopped:
                permissions.waiting += [stop.check.what for stop in breach.stops if stop.answer == "ask"]
        elif event.role == "tool_call" and event.action in ("command", "edit", "read"):
            folder = event.project or "/"
            subjects = [event.text] if event.action == "command" else event.paths
            steps = (step for subject in subjects for step in steps_of_call(event.action, subject, folder))
            if stops := [stop for stop in rulebook.stops(steps, folder) if stop.check.what not in permissions.allowed]:
                found[event.call or event.key] = Breach(event, stops, None)
    return iter(found.values())
