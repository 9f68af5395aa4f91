"""Keeps a project's observed facts in line with its latest conversations."""

from __future__ import annotations

from habitus.extractors.compare.meaning import meaning_of
from habitus.extractors.history.observed import LEAST_CONVERSATIONS, Observation, observations
from habitus.model import Event
from habitus.store.db.identifiers import statement_of
from habitus.store.store import Store
from habitus.store.tables.journal import Conversation, Selection

_CONVERSATIONS, _EVENTS = 10, 120
"""How far back it looks: so many conversations, and so many calls and results of each."""


def observe(store: Store, root: str) -> None:
    latest = store.journal.conversations(projects=[root], limit=_CONVERSATIONS)
    calls = [_succeeded(store, each) for each in reversed(latest)] if len(latest) >= LEAST_CONVERSATIONS else []
    wanted = [
        statement_of(fact.finding, call, "said", store.device).model_copy(update={"quote": _quote(fact, root)})
        for fact in observations(calls, root)
        if not _person_has_spoken(store, fact, root)
        for call in fact.events[:1]
    ]
    with store.db.writing():
        held = [s for s in store.statements.observed_in(root) if s.device == store.device and not s.profile]
        texts, judged = {statement.text for statement in wanted}, store.judged(held)
        store.statements.remove([s.key for s in held if s.text not in texts and s not in judged])
        store.admit((s for s in wanted if s.text not in {each.text for each in held}), link=False)


def _quote(fact: Observation, root: str) -> str:
    where = f"the project is at {root}" if fact.finding.about_machine else f"`{fact.value}` succeeded"
    return f"In {len(fact.events)} or more conversations, {where}."


def _succeeded(store: Store, conversation: Conversation) -> list[Event]:
    selection = Selection(conversation.tool, conversation.session, roles=("tool_call", "tool_result"))
    events = list(store.journal.events(selection, last=_EVENTS))
    good = {
        e.call for e in events if e.role == "tool_result" and not (e.failed or e.exit_code or e.permission == "denied")
    }
    return [event for event in events if event.action == "command" and event.role == "tool_call" and event.call in good]


def _person_has_spoken(store: Store, fact: Observation, root: str) -> bool:
    """Whether a memory in their own words is on the same topic. It wins, be it the same or not."""
    topics = [key for key in meaning_of(fact.finding.text).keys if key.startswith("topic:")]
    project = store.projects.roots().get(root, root)
    memories = (store.memories.holding(s.key) for s in store.statements.on_topics(topics) if s.basis != "observed")
    return any(m and m.status == "active" and (m.scope == "user" or m.project == project) for m in memories)
