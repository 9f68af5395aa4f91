"""Collecting a log's events as its reader finds them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from habitus.model import Event, Injection, Permission, Role
from habitus.sources.base import Batch, Cursor
from habitus.sources.parsing.calls import describe
from habitus.sources.parsing.values import digest, is_garbled, moment, sequence, string
from habitus.sources.parsing.wrappers import is_command

OTHER_ENCODING = "text that is neither UTF-8 nor UTF-16; save the file as UTF-8"
BATCH_EVENTS = 2000
BATCH_CHARACTERS = 8 << 20


def _can_be_withdrawn(event: Event) -> bool:
    """Whether undoing takes it back. A prompt goes with the rules loaded for it, and a question with its answer."""
    return event.role == "human" or event.injection == "rules" or event.permission == "pending"


class Transcript:
    """Holds what the next events share (session, project, time), and the events until they leave in a batch."""

    command_marks = "/"
    """The characters that start a command line in this tool."""
    name_prefix = ""
    """What this tool puts before the names of its built-in tools."""

    def __init__(self, tool: str, at: datetime) -> None:
        self.tool = tool
        self.session = ""
        self.project: str | None = None
        self.folders: tuple[str, ...] = ()
        """The folders besides the project that the next events may be from."""
        self.at = at
        self.time_guessed = True
        self.headless = False
        self.subagent = False
        """While set, a prompt is a model's, and replies and usage are not the conversation's own."""
        self.events: list[Event] = []
        self.skipped: Counter[str] = Counter()
        self.withdrawn: list[str] = []
        self.remotes: dict[str, str] = {}
        self.notes: list[Event] = []
        self.characters = 0
        self._folders: dict[str, tuple[str, ...]] = {}
        self._occurrences: Counter[str] = Counter()

    def set_time(self, value: Any) -> None:
        """Without a readable time, the next events keep the last one, as a guess."""
        found = moment(value)
        self.at, self.time_guessed = found or self.at, found is None

    def guess_time(self, value: Any) -> None:
        self.at, self.time_guessed = moment(value) or self.at, True

    def content_key(self, *parts: object) -> str:
        """A key for a step that has no id: what it says, and how often that was said before."""
        said = digest(*parts)
        self._occurrences[said] += 1
        return f"{said}:{self._occurrences[said]}"

    def attempt(self, read: Callable[..., object], *record: Any) -> None:
        """A record of an unforeseen shape costs only itself."""
        try:
            read(*record)
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            self.skipped["record of an unknown shape"] += 1

    def add(self, key: str, role: Role, text: str, **fields: Any) -> None:
        if role in ("human", "assistant") and is_garbled(text):
            self.skipped[OTHER_ENCODING] += 1
            return
        if self.folders:
            self._folders[key] = self.folders
        self.characters += len(text)
        self.events.append(
            Event(
                key=key,
                tool=self.tool,
                session=self.session or "unknown",
                project=self.project,
                at=self.at,
                time_guessed=self.time_guessed,
                role=role,
                text=text,
                **fields,
            )
        )

    def prompt(self, key: str, text: str, injection: Injection | None = None) -> None:
        """Text in the person's place: their message, unless it is a command line or known to be injected."""
        text = text.strip()
        if not text:
            return
        if self.subagent:
            self.inject(key, "subagent", text)
        elif injection or is_command(text, self.command_marks):
            self.inject(key, injection or "command", text)
        else:
            self.add(key, "human", text, headless=self.headless)

    def reply(self, key: str, text: str, **usage: Any) -> None:
        if not (text := text.strip()):
            return
        if self.subagent:
            self.inject(key, "subagent", text)
        else:
            self.add(key, "assistant", text, **usage)

    def check_parts(self, kinds: Iterable[Any], *known: str) -> None:
        """Count a prompt that has a part of an unknown kind, since words in it would be lost unseen."""
        if any(kind not in known for kind in kinds):
            self.skipped["part of a prompt, of an unknown kind"] += 1

    def note(self, text: str) -> None:
        """One memory that the tool's model saved."""
        if is_garbled(text):
            self.skipped[OTHER_ENCODING] += 1
        elif text := text.strip():
            self.notes.append(
                Event(key=digest(text), tool=self.tool, session=self.session, at=self.at, role="assistant", text=text)
            )

    def call(self, call: str, name: Any, arguments: Any, permission: Permission | None = None, **usage: Any) -> None:
        action, text, paths = describe(string(name).removeprefix(self.name_prefix), arguments)
        fields = {"call": call, "name": string(name), "action": action, "paths": paths, "permission": permission}
        self.add(f"call:{call}", "tool_call", text, **fields, **({} if self.subagent else usage))

    def result(
        self,
        call: str,
        text: str,
        *,
        exit_code: int | None = None,
        failed: bool = False,
        permission: Permission | None = None,
        stage: str = "result",
    ) -> None:
        """A call can have several results, each at its own `stage`: the person's answer, then the output."""
        failed = failed or bool(exit_code) or permission == "denied"
        self.add(
            f"{stage}:{call}", "tool_result", text, call=call, exit_code=exit_code, failed=failed, permission=permission
        )

    def pending(self, call: str) -> None:
        """The person is being asked. The reader withdraws this, once they answer."""
        self.add(f"asked:{call}", "tool_result", "", call=call, permission="pending")

    def withdraw_question(self, call: str) -> None:
        """The person has answered what `pending` recorded."""
        self.withdrawn.append(f"asked:{call}")

    def inject(self, key: str, injection: Injection, text: str, **fields: Any) -> None:
        if self.subagent and injection != "subagent":
            return
        self.add(key, "injected", text, injection=injection, **fields)

    def rules(self, key: str, paths: Iterable[Any]) -> None:
        """Only the names: the text is in the files, and our own pack is among them."""
        if names := tuple(filter(string, paths)):
            self.inject(key, "rules", "\n".join(names), paths=names)

    def usage(self, key: str, tokens: int | None, window: int | None = None, model: Any = None) -> None:
        if tokens:
            self.inject(key, "usage", "", context_tokens=tokens, context_window=window, model=string(model) or None)

    def withdraw_missing(self, before: Any, start: int = 0) -> list[str]:
        """Withdraw the prompts and questions of `before` that the log no longer holds, and return those it does."""
        now = [event.key for event in self.events[start:] if _can_be_withdrawn(event)]
        self.withdrawn += sorted(set(sequence(before)).difference(now))
        return now

    def whole(self, cursor: Cursor | None) -> Batch:
        """The one batch of a conversation that is read from its start each time."""
        return self.batch({"given": self.withdraw_missing((cursor or {}).get("given"))})

    def begin(self, session: Any, project: str | None) -> None:
        """Start the next conversation of a log that holds several."""
        self.session, self.project, self.subagent = string(session), project, False
        self.folders = ()
        self._occurrences.clear()

    @property
    def full(self) -> bool:
        return len(self.events) >= BATCH_EVENTS or self.characters >= BATCH_CHARACTERS

    def batch(self, cursor: Cursor) -> Batch:
        batch = Batch(self.events, cursor, self.skipped, self.withdrawn, self._folders, self.remotes, self.notes)
        self._folders, self.remotes, self.notes = {}, {}, []
        self.events, self.skipped, self.withdrawn, self.characters = [], Counter(), [], 0
        return batch
