"""The records that every part of habitus exchanges."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict

from habitus.memory import Basis as Basis
from habitus.memory import Evidence as Evidence
from habitus.memory import Importance as Importance
from habitus.memory import Kind as Kind
from habitus.memory import Memory as Memory
from habitus.memory import Scope as Scope
from habitus.memory import Status as Status

Role = Literal["human", "assistant", "tool_call", "tool_result", "injected"]
Action = Literal["command", "edit", "read", "search", "fetch", "agent", "other"]
Permission = Literal["approved", "denied", "pending"]
Injection = Literal["rules", "hook", "command", "summary", "compaction", "subagent", "usage", "other"]

Strength = Literal["hint", "candidate", "active"]
Origin = Literal["said", "remembered", "edited", "proposed", "rule_file", "quoted"]
"""`quoted` is a typed sentence that gave no statement, but that `polish` cites."""
Relation = Literal["same", "opposes", "unsure", "alike", "retracts"]
"""`alike` joins weak evidence to a group, and never merges two plain statements."""
Ruling = Literal[
    "accept", "reject", "edit", "pin", "unpin", "forget", "scope", "merge", "keep", "undo", "polish", "demote"
]

Moment = Annotated[AwareDatetime, AfterValidator(lambda at: at.astimezone(UTC))]

MAX_MEMORY_CHARS = 300
REPLACED, DROPPED = "replaced", "dropped"


class Record(BaseModel):
    # Schemas are built on first use, so that a quick command pays only for the records it touches.
    model_config = ConfigDict(frozen=True, defer_build=True)


class Event(Record):
    """One step of a conversation, in the same shape whichever tool logged it."""

    key: str
    """Unique within the tool, and the same after a re-read, a rename, a resume or a fork."""
    tool: str
    session: str
    at: datetime
    """Aware, UTC."""
    role: Role
    text: str
    project: str | None = None
    """A source gives the working directory; the journal holds the project's root."""
    time_guessed: bool = False
    """The log has no time for this step, so `at` is that of its file or conversation."""
    headless: bool = False
    """A prompt that a script may have written."""
    follows: str | None = None
    """Where a conversation has branches: the journal's key of the message before this one on its branch."""
    injection: Injection | None = None
    """For `injected`: what put it there. `command` is a typed `/`, `!` or `$` line."""
    call: str | None = None
    """Pairs a `tool_result` with its `tool_call`."""
    name: str | None = None
    """The called tool's own name."""
    action: Action | None = None
    """For `tool_call`, whose `text` is then the command line, URL or query, or else the arguments in short."""
    paths: tuple[str, ...] = ()
    """The files that were edited or read, or the rule files that were loaded."""
    exit_code: int | None = None
    failed: bool = False
    permission: Permission | None = None
    """The person's own answer to a permission prompt, on the call or its result. Never a setting's or a mode's."""
    context_tokens: int | None = None
    """How much of the context window was in use at this step."""
    context_window: int | None = None
    model: str | None = None
    redactions: tuple[str, ...] = ()
    """The kinds of secret that were removed."""


class Finding(Record):
    """What an extractor makes of one span of a message."""

    start: int
    end: int
    """`message[start:end]` is the sentence as it was typed."""
    text: str
    """The lasting part, standing on its own."""
    kind: Kind
    scope: Scope
    strength: Strength
    """A `hint` is an instruction that shows only if it is repeated in separate conversations."""
    score: float
    importance: Importance = "normal"
    tags: tuple[str, ...] = ()
    profile: dict[str, str] = {}
    """Keyed fields that it fills: `name`, `role`, `communication.language`."""
    revises: bool = False
    """The person signalled a change of mind, which settles an unsure conflict."""
    about_machine: bool = False
    """True of this machine only, so it is never sent to another."""
    habit_forming: bool = True
    """Whether repeating it may make it active. Not so for a script's prompt, or words with no clear referent."""
    inferred: bool = False
    """Its text is ours, inferred from how the person writes, so the quote is only a sample."""
    basis: Basis = "said"
    by_score: bool = False
    """No rule found it plainly stated, so it stands or falls with its group, and with what else the person says."""
    stands_alone: bool = True
    """Its text can be understood with none of the conversation around it."""
    scope_guessed: bool = False
    """Its words do not say how far it reaches, so its group, or the rule that it changes, may decide."""
    theme: str | None = None
    """The entry of the catalogue of common preferences that it is evidence of."""
    states_theme: bool = False
    """It says so outright, so the theme's line can stand for it even if it is said once."""
    about_method: bool = False
    """It says how to work, not what to build."""
    corrects: bool = False
    """It corrects the assistant."""
    maybe_pasted: bool = False
    """It may be someone else's words, so `polish` does not offer it as the person's."""
    retracts: bool = False
    """It takes a memory back ("forget that ..."), and is none itself."""


class Span(NamedTuple):
    """Names a statement without any of its text. Where no statement has the key, those that overlap it are meant."""

    key: str
    message: str
    start: int
    end: int

    def overlaps(self, other: Span) -> bool:
        return self.message == other.message and self.start < other.end and other.start < self.end


class Statement(Finding):
    """A finding, with where and when it was said."""

    key: str
    message: str
    quote: str
    origin: Origin
    tool: str
    session: str
    project: str | None
    at: Moment
    device: str
    realm: str | None = None
    """What is said in a realm holds only there. See `Memory.realm`."""
    worded_by: str | None = None
    """For a line that `polish` wrote: the tool or model that did."""

    @property
    def span(self) -> Span:
        return Span(self.key, self.message, self.start, self.end)


class Verdict(Record):
    """The person's word on statements. It holds keys and times, never text."""

    id: str
    ruling: Ruling
    targets: tuple[Span, ...]
    at: Moment
    clock: int
    """Microseconds, but later than every verdict and target known when it was made, whatever the wall clock said."""
    device: str
    value: str | None = None
    """`edit`, `polish`: the key of the statement with the new words. `scope`: the new scope. `undo`: a verdict's id.

    `reject`: `REPLACED`, if the memory is only out of date, and may be said again. `demote`: `DROPPED`, if it
    leaves the inbox too.
    """
    run: str | None = None
    """`polish`, `demote`: the run that it belongs to, which is undone as a whole."""
    fingerprints: tuple[str, ...] = ()
    """`forget`: hashes of the words, by which an earlier saying is known when it is read later."""
    spares: tuple[str, ...] = ()
    """`forget`: the keys of other memories' statements in the same sentences, which stay."""


def in_force(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Without those that one of them undoes."""
    undone = {verdict.value for verdict in verdicts if verdict.ruling == "undo"}
    return [verdict for verdict in verdicts if verdict.id not in undone]


class Exclusion(Record):
    """A purge or a pause: what fits every given field is not kept, however often it is read."""

    id: str
    reason: Literal["purge", "pause"]
    tool: str | None = None
    project: str | None = None
    session: str | None = None
    since: Moment | None = None
    until: Moment | None = None
    """Exclusive. A pause has none while it lasts."""
    messages: tuple[str, ...] = ()
    """Barred by key as well: events with no trustworthy time, and those that a fork could bring back."""

    def covers(self, said: Event | Statement) -> bool:
        return (
            self.tool in (None, said.tool)
            and self.project in (None, said.project)
            and self.session in (None, said.session)
            and (self.since is None or said.at >= self.since)
            and (self.until is None or said.at < self.until)
        )
