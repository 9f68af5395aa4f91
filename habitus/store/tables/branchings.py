"""The branches of the Python API's conversations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from habitus.store.db.database import Database

API_TOOL = "api"
MAIN = "main"
Style = Literal["openai", "anthropic"]


class Step(NamedTuple):
    message: str
    """Its key in the journal."""
    merged_from: str | None = None


class Branch(BaseModel):
    model_config = ConfigDict(defer_build=True)

    parent: str | None = None
    inherited: int = 0
    """How many of its steps it took from its parent."""
    steps: list[Step] = []
    adopted: dict[str, datetime] = {}
    """Messages whose decisions hold here from the given time on, be they steps or not: merged or stored ones."""

    def holds(self) -> dict[str, datetime | None]:
        """The messages whose decisions hold on it, each with the time from which they do, unless that is its own."""
        return dict.fromkeys(step.message for step in self.steps) | self.adopted


class Branching(BaseModel):
    model_config = ConfigDict(defer_build=True)

    session: str
    folder: str
    app: str = ""
    style: Style = "openai"
    """The shape in which the app records tool calls, and so gets them back."""
    current: str = MAIN
    branches: dict[str, Branch]
    comparing: list[str] = []
    comparing_turns: int = 0
    """For how many more of the person's messages the comparison stays in the context."""


class Branchings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, session: str) -> Branching | None:
        body = self._db.value("SELECT body FROM branchings WHERE session = ?", session)
        return Branching.model_validate_json(body) if body else None

    def all(self) -> Iterator[Branching]:
        return (Branching.model_validate_json(body) for (body,) in self._db.rows("SELECT body FROM branchings"))

    def put(self, branching: Branching) -> None:
        self._db.run("INSERT OR REPLACE INTO branchings VALUES (?, ?)", branching.session, branching.model_dump_json())

    def add_missing(self, branchings: Iterable[Branching]) -> None:
        rows = ((branching.session, branching.model_dump_json()) for branching in branchings)
        self._db.run_many("INSERT OR IGNORE INTO branchings VALUES (?, ?)", rows)

    def drop(self, sessions: Iterable[str]) -> None:
        self._db.run_many("DELETE FROM branchings WHERE session = ?", ((session,) for session in sessions))
