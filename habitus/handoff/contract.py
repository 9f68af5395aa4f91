"""The contract, as `.habitus/handoff.json` holds it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from pydantic import AwareDatetime, Field

from habitus.model import Record

Score = Literal["normal", "red_flag", "hard_stop"]
Trust = Literal["trusted", "semi-trusted", "untrusted"]

UNKNOWN = "Not known."
_WORDED = frozenset(
    {"text", "note", "values", "command", "objective", "done_condition", "next_step", "dead_ends", "reasons"}
)


class Origin(Record):
    """A conversation."""

    tool: str
    session: str


class Item(Record):
    """One line. Its evidence is line `step` of `habitus journal --json --session ID`."""

    text: str
    kind: str | None = None
    note: str | None = None
    step: int | None = None
    at: AwareDatetime | None = None
    carried_from: Origin | None = None
    trust: Trust | None = None
    values: tuple[str, ...] | None = None
    command: str | None = None
    done: bool | None = None


class Approvals(Record):
    approved: tuple[Item, ...] = ()
    denied: tuple[Item, ...] = ()
    needs_check: tuple[Item, ...] = ()


class Verification(Record):
    passed: tuple[Item, ...] = ()
    failed: tuple[Item, ...] = ()
    pending: tuple[Item, ...] = ()


class Pressure(Record):
    """How full the context window was at the latest reply. What the log does not say is left out."""

    tokens: int | None = None
    window: int | None = None
    share: float | None = None


class Notes(Record):
    """The agent's own word, given after `step` steps. It approves nothing."""

    next_step: str = ""
    done_condition: str = ""
    dead_ends: tuple[str, ...] = ()
    step: int = 0


class Snapshot(Record):
    """The workspace when the contract was written. `files` has a digest of each edited file, empty if it was gone."""

    branch: str | None = None
    commit: str | None = None
    files: dict[str, str] = Field(default_factory=dict)


class Contract(Record):
    """What the next agent must know to continue one conversation safely."""

    version: Literal[1] = 1
    tool: str
    session: str
    at: AwareDatetime
    steps: int
    verdict: Score
    reasons: tuple[str, ...]
    pressure: Pressure
    objective: str
    done_condition: str
    constraints: tuple[Item, ...]
    exact_values: tuple[Item, ...]
    approvals: Approvals
    actions: tuple[Item, ...]
    errors: tuple[Item, ...]
    verification: Verification
    red_flags: tuple[Item, ...]
    next_step: str
    do_not_redo: tuple[Item, ...]
    todo: tuple[Item, ...] = ()
    context: tuple[Item, ...] = ()
    evidence: dict[str, int] = Field(default_factory=dict)
    unknown: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    basis: str = ""
    continues: Origin | None = None
    agent_notes: Notes | None = None
    workspace: Snapshot = Snapshot()

    @property
    def origin(self) -> Origin:
        return Origin(tool=self.tool, session=self.session)

    def data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def reworded(self, change: Callable[[str], str]) -> Contract:
        """With `change` applied to everything that quotes the conversation."""

        def walk(value: Any, worded: bool) -> Any:
            if isinstance(value, dict):
                return {name: walk(part, name in _WORDED) for name, part in value.items()}
            if isinstance(value, list):
                return [walk(part, worded) for part in value]
            return change(value) if worded and isinstance(value, str) else value

        return Contract.model_validate(walk(self.data(), False))


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Contract.model_json_schema()}
