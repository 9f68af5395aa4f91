"""A memory. Unlike the other records it needs no pydantic, which would double the time of `pack` and `search`.

Only `build_memories` makes memories and only our own store holds them, so there is nothing to validate.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import orjson

Kind = Literal["identity", "preference", "decision"]
Scope = Literal["user", "project"]
Importance = Literal["low", "normal", "high"]
Status = Literal["active", "candidate", "superseded", "rejected", "dormant"]
"""A `dormant` memory would be a candidate, but the inbox is full of better ones."""
Basis = Literal["said", "repeated", "observed", "agreed"]


@dataclass(frozen=True)
class Evidence:
    tool: str
    session: str
    quote: str
    at: datetime


@dataclass(frozen=True)
class Memory:
    id: str
    kind: Kind
    text: str
    scope: Scope
    project: str | None
    """The root of the project that it binds; None when the scope is `user`, or the log named no project."""
    status: Status
    importance: Importance
    tags: tuple[str, ...]
    confidence: float
    evidence: tuple[Evidence, ...]
    """Oldest first."""
    pinned: bool = False
    profile: dict[str, str] = field(default_factory=dict)
    replaces: tuple[str, ...] = ()
    replaced_by: str | None = None
    conflicts: tuple[str, ...] = ()
    """Memories that may contradict this one, until the person settles it."""
    overrides: tuple[str, ...] = ()
    """General memories that give way to this one inside its project."""
    realm: str | None = None
    """Where it was learned, if it holds only there: a space (`space:work`), an app, or a branch of a conversation."""
    basis: Basis = "said"
    """What it rests on: a plain statement, several weaker ones, the logs, or a proposal that was agreed to."""
    confirmed: bool = False
    """The person accepted, edited, pinned or added it."""
    worded_by: str | None = None
    """Who wrote its text, if the person did not: `habitus`, or the tool that `polish` used."""

    @property
    def is_polished(self) -> bool:
        return self.worded_by not in (None, "habitus")

    def holds_in(self, project: str | None, realms: Collection[str] = ()) -> bool:
        """Whether it applies to a conversation in `project` that is inside `realms`."""
        return (self.scope == "user" or self.project == project) and (self.realm is None or self.realm in realms)

    def json(self) -> str:
        return orjson.dumps(self, option=orjson.OPT_UTC_Z).decode()

    @classmethod
    def from_json(cls, body: str) -> Memory:
        values = orjson.loads(body)
        values["evidence"] = [
            Evidence(each["tool"], each["session"], each["quote"], datetime.fromisoformat(each["at"]))
            for each in values["evidence"]
        ]
        # A later release may have added fields.
        known: dict[str, Any] = {
            name: tuple(value) if type(value) is list else value
            for name, value in values.items()
            if name in cls.__dataclass_fields__
        }
        return cls(**known)
