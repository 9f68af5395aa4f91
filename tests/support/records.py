"""Events and statements made by hand, for tests that need no model."""

from datetime import timedelta

from habitus.model import Event, Finding
from habitus.store.db.identifiers import message_key, statement_of
from tests.support.claude_log import START


def event(text, day=0, *, role="human", session=None, tool="claude-code", project="/code/shop", **more):
    session = session or f"day-{day}"
    key = message_key(tool, f"{session} {day} {role} {text}")
    at = START + timedelta(days=day)
    return Event(key=key, tool=tool, session=session, at=at, role=role, text=text, project=project, **more)


def statement(text, day=0, *, message=None, project="/code/shop", origin="said", device="here", **fields):
    """`message` is the event that it is a part of; by default it is a whole one."""
    message = message or event(text, day, project=project)
    start = max(message.text.find(text), 0)
    values = {"start": start, "end": start + len(text), "kind": "preference", "scope": "user", "strength": "active"}
    return statement_of(Finding(text=text, **values | {"score": 0.8} | fields), message, origin, device)


def say(habitus, text, day=0, *, message=None, project="/code/shop", **fields):
    """Put a message and its statement in the store, as the worker would, and return the memory."""
    message = message or event(text, day, project=project)
    said = statement(text, message=message, device=habitus.store.device, **fields)
    with habitus.store.db.writing():
        habitus.note_projects([message.project] if message.project else [])
        habitus.store.journal.add([message], extract=False)
        habitus.store.admit([said])
        habitus.store.update_memories()
    return habitus.store.memories.holding(said.key)
