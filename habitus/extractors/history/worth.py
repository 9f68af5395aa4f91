"""Weighs a group of sentences, none of which is a plain statement, and decides how many such groups are shown."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from habitus.memory import Status

if TYPE_CHECKING:
    from habitus.model import Statement

INBOX_ROWS = 14
"""The most rows that the inbox takes from the logs. As they are reviewed, the next best come up."""
HABIT_CANDIDATE = 3
HABIT_ACTIVE = 5
"""In how many conversations a way of working must be asked for to reach the inbox, and the pack, whatever it scores."""


class Fitted(NamedTuple):
    gains: list[float]
    """What each of `repetition`'s signs adds to the best sentence's log-odds."""
    candidate: float
    active: float
    crowding: float
    """By how much the log-odds for `active` rise with the logarithm of a line's rank in its project."""


class Contender(NamedTuple):
    """A memory that competes with others for its status."""

    id: str
    wanted: Status
    worth: float
    project: str | None
    """Where it was said."""


@cache
def fitted() -> Fitted:
    return Fitted(**json.loads((files(__package__) / "worth.json").read_bytes()))


def repetition(statements: Collection[Statement]) -> list[float]:
    """How far it was repeated: in conversations, in wordings, in projects, over days, and to correct the assistant."""
    days = (max(s.at for s in statements) - min(s.at for s in statements)).days
    wordings = {s.text.lower(): s.score for s in sorted(statements, key=lambda s: s.score)}.values()
    return [
        math.log(len({(s.tool, s.session) for s in statements})),
        math.log1p(sum(wordings) - max(wordings)),
        math.log(len({s.project for s in statements})),
        math.log1p(days),
        any(s.corrects for s in statements),
    ]


def worth_of(statements: Collection[Statement]) -> float:
    """The chance that they add up to something that belongs in a profile."""
    gain = sum(weight * sign for weight, sign in zip(fitted().gains, repetition(statements), strict=True))
    return round(chance(log_odds(max(s.score for s in statements)) + gain), 3)


def ranked(contenders: Iterable[Contender]) -> Iterator[tuple[str, Status]]:
    """Each one's status. Someone who says a lot has many good sentences by luck, so each further line must be surer."""
    lines: dict[str | None, int] = {}
    rows = 0
    for each in sorted(contenders, key=lambda each: (-each.worth, each.id)):
        rank = lines.get(each.project, 0) + 1
        needed = log_odds(fitted().active) + fitted().crowding * math.log(rank)
        if each.wanted == "active" and log_odds(each.worth) >= needed:
            lines[each.project] = rank
            yield each.id, "active"
        else:
            rows += 1
            yield each.id, "candidate" if rows <= INBOX_ROWS else "dormant"


def log_odds(value: float) -> float:
    value = min(max(value, 0.001), 0.999)
    return math.log(value / (1 - value))


def chance(logit: float) -> float:
    return 0.5 + math.tanh(logit / 2) / 2
