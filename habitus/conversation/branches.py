"""Changing a conversation's branches. Nothing here reads or writes the store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from habitus.errors import HabitusError
from habitus.ingest.cleaning import plain_text
from habitus.store.tables.branchings import MAIN, Branch, Branching, Step
from habitus.text.redact import redact
from habitus.text.strings import one_line

_LONGEST_NAME = 100


def tidy(name: str) -> str:
    return redact(one_line(plain_text(name)))[0]


def find(state: Branching, name: str) -> str | None:
    return next((known for known in state.branches if known.casefold() == tidy(name).casefold()), None)


def named(state: Branching, name: str) -> str:
    if (known := find(state, name)) is None:
        raise HabitusError(f"There is no branch {tidy(name)!r}. There are: {', '.join(state.branches)}.")
    return known


def create(state: Branching, name: str, inherited: int) -> str:
    """Make a branch with the first `inherited` steps of the current one, and switch to it."""
    new, steps = _unused(state, name), state.branches[state.current].steps
    # From before a merge, it starts without what that merge decided.
    before_merge = any(step.merged_from for step in steps[inherited:])
    adopted = {} if before_merge else dict(state.branches[state.current].adopted)
    state.branches[new] = Branch(parent=state.current, inherited=inherited, steps=steps[:inherited], adopted=adopted)
    return switch(state, new)


def switch(state: Branching, name: str) -> str:
    state.current, state.comparing = named(state, name), []
    return state.current


def rename(state: Branching, old: str, new: str) -> str:
    old = _not_main(state, old, "renamed")
    new = tidy(new) if find(state, new) == old else _unused(state, new)

    def now(name: str) -> str:
        return new if name == old else name

    state.branches = {now(name): branch for name, branch in state.branches.items()}
    state.current, state.comparing = now(state.current), list(map(now, state.comparing))
    for branch in state.branches.values():
        branch.parent = branch.parent and now(branch.parent)
        branch.steps = [Step(step.message, step.merged_from and now(step.merged_from)) for step in branch.steps]
    return new


def delete(state: Branching, name: str) -> str:
    """Remove a branch. Its own branches keep what they inherited, and move up."""
    name = _not_main(state, name, "deleted")
    gone = state.branches.pop(name)
    for branch in state.branches.values():
        if branch.parent == name:
            branch.parent, branch.inherited = gone.parent, min(branch.inherited, gone.inherited)
    switch(state, gone.parent or MAIN if state.current == name else state.current)
    return name


def adopt(state: Branching, source: str, target: str, at: datetime) -> list[str]:
    """Make the decisions of `source` hold on `target` from `at` on, in their order. Returns their messages."""
    had, holds = state.branches[target].holds(), state.branches[source].holds()
    new = [message for message in holds if message not in had]
    state.branches[target].adopted |= {message: at + timedelta(microseconds=n) for n, message in enumerate(new)}
    return new


def to_compare(state: Branching, names: Sequence[str]) -> list[str]:
    """The branches to compare: all if none is named. A single one goes with the current branch, or with its parent."""
    chosen = list(dict.fromkeys(named(state, name) for name in names)) or list(state.branches)
    if len(chosen) == 1 and (
        other := state.branches[chosen[0]].parent if chosen[0] == state.current else state.current
    ):
        chosen.insert(0, other)
    if len(chosen) < 2:
        raise HabitusError("A comparison needs two branches. `/fork create NAME` makes one.")
    return chosen


def shared_steps(state: Branching, names: Sequence[str]) -> int:
    columns = zip(*(state.branches[name].steps for name in names), strict=False)
    return sum(1 for _ in takewhile(lambda steps: len(set(steps)) == 1, columns))


def tree(state: Branching) -> str:
    def lines(name: str, own: str, below: str) -> Iterator[str]:
        branch = state.branches[name]
        size = f"{len(branch.steps)} messages"
        if branch.parent:
            size = f"{branch.inherited} inherited, {len(branch.steps) - branch.inherited} of its own"
        yield f"{own}{name}{' *' * (name == state.current)} ({size})"
        children = [child for child, other in state.branches.items() if other.parent == name]
        for child in children:
            last = child == children[-1]
            yield from lines(child, below + ("└── " if last else "├── "), below + ("    " if last else "│   "))

    return "\n".join(lines(MAIN, "", ""))


def _unused(state: Branching, name: str) -> str:
    if not 0 < len(tidy(name)) <= _LONGEST_NAME:
        raise HabitusError(f"A branch needs a name of 1 to {_LONGEST_NAME} characters.")
    if find(state, name):
        raise HabitusError(f"There is a branch {tidy(name)!r} already. Switch to it, or choose another name.")
    return tidy(name)


def _not_main(state: Branching, name: str, deed: str) -> str:
    if (known := named(state, name)) == MAIN:
        raise HabitusError(f"The branch {MAIN} cannot be {deed}.")
    return known
