"""The memories that hold for one app, on one branch of one conversation."""

from __future__ import annotations

from datetime import timedelta

from habitus.core.facade import Habitus
from habitus.extractors.history.build import build_memories
from habitus.model import Memory, Statement
from habitus.store import apps
from habitus.store.db.identifiers import fingerprint
from habitus.store.tables.branchings import MAIN, Branching
from habitus.store.updating import placed, reach


def app_memories(habitus: Habitus, state: Branching) -> list[tuple[Memory, list[str]]]:
    """The memories that what apps recorded bears on, built as this app sees them, each with its statements' keys."""
    store = habitus.store
    statements, verdicts, links = reach(store, apps.recorded_texts(store))
    statements = list(store.redated.statements(statements))
    seen = list(apps.as_shared(store, statements, app=state.app))
    seen += _decided_on_branch(state, statements, after=seen)
    texts = {statement.key: fingerprint(statement.text) for statement in statements}
    built = build_memories(placed(store, seen), store.redated.verdicts(verdicts), texts, links)
    return [(memory, list(keys)) for memory, keys, _ in built]


def active_memories(habitus: Habitus, state: Branching, project: str) -> list[Memory]:
    """The owner's active memories, with the app's own in place of those that it has changed."""
    habitus.store.update_memories()
    built = app_memories(habitus, state)
    rebuilt = apps.memories_holding(habitus.store, [key for _, keys in built for key in keys])
    untouched = [memory for memory in habitus.store.memories.active_in(project) if memory.id not in rebuilt]
    return habitus.pack_memories(untouched + [memory for memory, _ in built if memory.status == "active"])


def _decided_on_branch(state: Branching, statements: list[Statement], *, after: list[Statement]) -> list[Statement]:
    """The decisions that only the current branch has. They are dated last, so that on their own branch they win."""
    here, on_main = state.branches[state.current].holds(), state.branches[MAIN].holds()
    own = [each for each in statements if each.kind == "decision" and each.message in here.keys() - on_main.keys()]
    own.sort(key=lambda each: (here[each.message] or each.at, each.start))
    last = max((each.at for each in (*after, *own)), default=None)
    return [each.model_copy(update={"at": last + timedelta(microseconds=n)}) for n, each in enumerate(own, 1) if last]
