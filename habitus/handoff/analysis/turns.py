"""Groups a conversation's events into turns: one message, and all that the assistant did about it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal, NamedTuple

from habitus.handoff.analysis.phrases import Phrase, sentences, typed_sentences
from habitus.handoff.contract import Item
from habitus.model import Event

Speaker = Literal["person", "script", "agent", "nobody"]
"""Who wrote a turn's message. `script` is a headless prompt, and `agent` a delegation or a plan."""

_STILL_RUNNING = re.compile(r"Process running with session ID (\d+)")
_POLLED = re.compile(r'"session_id": (\d+)')
_BREAK = timedelta(hours=1)
"""A message that comes this long after the work stopped does not interrupt it."""
_PLAN = "Implement the following plan:"


class Said(NamedTuple):
    """Some text, and where the conversation has it."""

    text: str
    step: int
    at: datetime

    def item(self, text: str, **fields: Any) -> Item:
        return Item(text=text, step=self.step, at=self.at, **fields)


@dataclass
class Call:
    event: Event
    place: Said
    result: Event | None = None
    permission: str | None = None

    @property
    def output(self) -> str:
        return self.result.text if self.result else ""


@dataclass
class Turn:
    message: Said
    speaker: Speaker
    interjected: bool = False
    """The message came while the assistant was still at work."""
    replies: list[Said] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    @property
    def closing(self) -> Said | None:
        """The last reply, unless the assistant went on working after it."""
        last = self.replies[-1] if self.replies else None
        return last if last and not (self.calls and self.calls[-1].place.step > last.step) else None

    @property
    def is_underway(self) -> bool:
        """Whether the assistant was still at work: after a call, or after a line such as "I'm running the tests"."""
        if not self.closing:
            return bool(self.calls)
        last = sentences(self.closing.text)[-1:] if len(self.closing.text) < 400 else []
        return any(sentence.has("{underway}") and not sentence.has("{awaiting}|{condition}|[?？]") for sentence in last)

    @property
    def edits(self) -> bool:
        return any(call.event.action == "edit" for call in self.calls)

    @property
    def ended_at(self) -> datetime:
        return max(said.at for said in (self.message, *self.replies[-1:], *(call.place for call in self.calls[-1:])))

    @cached_property
    def sentences(self) -> list[Phrase]:
        text = self.message.text
        return sentences(text, own=False) if self.speaker == "agent" else typed_sentences(text)

    @cached_property
    def own(self) -> list[Phrase]:
        """The sentences that the person typed, without what they pasted."""
        return [sentence for sentence in self.sentences if sentence.own]


@dataclass
class Log:
    turns: list[Turn]
    events: list[Event]
    summary: Said | None
    """The latest compaction summary."""


def read_turns(given: Iterable[Event]) -> Log:
    """`given` is at least one event. The first turn has no message: it holds whatever came before one."""
    events = list(given)
    turns, summary = [Turn(Said("", 0, events[0].at), "nobody")], None
    calls: dict[str, Call] = {}
    running: dict[str, Call] = {}
    command: Said | None = None

    def begin(message: Said, speaker: Speaker) -> None:
        last = turns[-1]
        turns.append(Turn(message, speaker, interjected=last.is_underway and message.at - last.ended_at < _BREAK))

    for step, event in enumerate(events, 1):
        said = Said(event.text, step, event.at)
        if event.role == "human":
            command = None
            begin(said, "script" if event.headless else "person")
        elif event.role == "tool_result":
            if call := calls.get(event.call or ""):
                _add_result(call, event, running)
        elif event.role != "injected":
            # A slash command is a task only if the assistant takes it up.
            if command:
                begin(command, "person")
                command = None
            if event.role == "assistant":
                turns[-1].replies.append(said)
            else:
                turns[-1].calls.append(
                    calls.setdefault(event.call or event.key, Call(event, said, None, event.permission))
                )
        elif event.injection == "command":
            command = None if event.text.startswith("!") else said
        elif event.injection == "summary":
            command, summary = None, said
        elif event.name == "delegation" or event.text.startswith(_PLAN):
            begin(said, "agent")
        elif event.text.startswith("<local-command-std"):
            command = None
    return Log(turns, events, summary)


def _add_result(call: Call, result: Event, running: dict[str, Call]) -> None:
    call.permission = result.permission or (None if call.permission == "pending" else call.permission)
    # A permission prompt, and in some tools the answer to it, comes before the output.
    if result.permission == "pending" or (
        result.permission == "approved" and not result.text and result.exit_code is None
    ):
        return
    # A long command's outcome comes later, as the result of a call that polls it.
    polled = _POLLED.search(call.event.text) if call.event.action == "other" else None
    call = running.get(polled[1], call) if polled else call
    if started := _STILL_RUNNING.search(result.text, 0, 300):
        running[started[1]] = call
    else:
        call.result = result
