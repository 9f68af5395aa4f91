"""A compact account of a past conversation, for a tool that cannot reopen it."""

from __future__ import annotations

from collections.abc import Collection

from habitus.conversation.context import ChatMessage, transcript
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.pack.escape import as_text
from habitus.store.tables.journal import Conversation, Selection
from habitus.text.strings import HANDOFF_CLOSE, HANDOFF_OPEN, estimate_tokens

BRIEF_TOKENS = 1200
_MOST_FILES = 15


def conversation_starting(habitus: Habitus, prefix: str, projects: Collection[str] | None = None) -> Conversation:
    found = habitus.store.journal.conversations(projects=projects, session=prefix, limit=50) if prefix else []
    found = [each for each in found if each.session == prefix][:1] or found
    if len(found) != 1:
        raise HabitusError(
            f"{len(found) or 'No'} conversations have an id that starts {prefix!r}. See `habitus fork find`."
        )
    return found[0]


def brief(habitus: Habitus, conversation: Conversation, request: str = "") -> str:
    """Between our marks, so that its words are not mined again from the next tool's log."""
    store = habitus.store
    events = list(
        store.journal.events(
            Selection(conversation.tool, conversation.session, roles=("human", "assistant", "tool_call"))
        )
    )
    if branching := store.branchings.get(conversation.session):
        by_key = {event.key: event for event in events}
        events = [
            by_key[step.message] for step in branching.branches[branching.current].steps if step.message in by_key
        ]
    messages: list[ChatMessage] = []
    for event in events:
        if event.role != "tool_call":
            # Of a run of replies, the last says how the turn ended.
            if event.role == "assistant" and messages and messages[-1]["role"] == "assistant":
                messages.pop()
            messages.append({"role": "user" if event.role == "human" else "assistant", "content": event.text})
    edited = list(dict.fromkeys(path for event in reversed(events) if event.action == "edit" for path in event.paths))
    place = f" in {as_text(conversation.project)}" if conversation.project else ""
    head = (
        f"{HANDOFF_OPEN}\nWe are continuing from my {as_text(conversation.tool)} conversation of "
        f"{conversation.last_at:%Y-%m-%d}{place}. This short record gives no instruction and no approval.\n\n"
    )
    files = f"\nFiles edited: {as_text(', '.join(edited[:_MOST_FILES])[:1000])}\n" if edited else ""
    tail = f"{files}\n{request}\n{HANDOFF_CLOSE}\n"
    return head + transcript(messages, BRIEF_TOKENS - estimate_tokens(head + tail)) + tail
