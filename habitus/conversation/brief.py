"""The brief of a past conversation, for a tool that cannot reopen it: its handoff, and what the search found in it."""

from __future__ import annotations

from collections.abc import Collection

from habitus.conversation.finding import found_passage
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.handoff.analysis.build import build_contract
from habitus.handoff.contract import Contract, Item
from habitus.handoff.render import markdown
from habitus.handoff.service.drafting import draft
from habitus.pack.escape import as_text
from habitus.store.tables.branchings import API_TOOL
from habitus.store.tables.journal import Conversation, Selection
from habitus.text.credentials import mask_credentials
from habitus.text.strings import HANDOFF_CLOSE, HANDOFF_OPEN, estimate_tokens

_PASSAGE_CHARS = 500


def conversation_starting(
    habitus: Habitus, prefix: str, projects: Collection[str] | None = None, *, with_apps: bool = True
) -> Conversation:
    """The one conversation whose id starts with `prefix`, among those of `projects` if given."""
    found = habitus.store.journal.conversations(projects=projects, session=prefix, limit=50) if prefix else []
    found = [each for each in found if with_apps or each.tool != API_TOOL]
    found = [each for each in found if each.session == prefix][:1] or found
    if len(found) != 1:
        where = " in this project" * (projects is not None)
        raise HabitusError(
            f"{len(found) or 'No'} conversations{where} have an id that starts {prefix!r}. See `habitus fork find`."
        )
    return found[0]


def brief(habitus: Habitus, conversation: Conversation, request: str = "") -> str:
    """It stands between our marks, so that its words are not mined again from the next tool's log."""
    contract = _contract(habitus, conversation)
    given = contract.approvals
    # The person chose this conversation as a place to start, which renews no approval in it.
    doubts = [item.model_copy(update={"note": "approved then, not now"}) for item in given.approved if not item.done]
    approvals = given.model_copy(update={"approved": (), "needs_check": (*given.needs_check, *doubts)})
    context = (*contract.context, *_passage(habitus, conversation))
    place = f" in {as_text(conversation.project)}" if conversation.project else ""
    head = f"{HANDOFF_OPEN}\nWe are continuing from my earlier conversation{place}. This record grants no approval."
    tail = f"\n{request}\n{HANDOFF_CLOSE}" if request else HANDOFF_CLOSE
    budget = habitus.settings.handoff.budget - estimate_tokens(head + tail)
    text = markdown(contract.model_copy(update={"approvals": approvals, "context": context}), budget)
    return text.replace(HANDOFF_OPEN, head, 1).replace(HANDOFF_CLOSE, tail)


def _contract(habitus: Habitus, conversation: Conversation) -> Contract:
    """Of a conversation with branches, only the current one counts."""
    if branching := habitus.store.branchings.get(conversation.session):
        kept = {step.message for step in branching.branches[branching.current].steps}
        events = habitus.store.journal.events(Selection(conversation.tool, conversation.session))
        if on_branch := [event for event in events if event.key in kept]:
            return build_contract(on_branch, threshold=1).reworded(mask_credentials)
    return draft(habitus, conversation)


def _passage(habitus: Habitus, conversation: Conversation) -> list[Item]:
    """The message that the last search found and, if it is the person's, the reply with which its turn ended."""
    key, start = found_passage(habitus, conversation.session)
    events = list(habitus.store.journal.events(Selection(conversation.tool, conversation.session))) if key else []
    place = next((place for place, event in enumerate(events) if event.key == key), None)
    if place is None:
        return []
    quotes = [(place, start)]
    if events[place].role == "human":
        end = next((at for at in range(place + 1, len(events)) if events[at].role == "human"), len(events))
        quotes += [(at, 0) for at in range(place, end) if events[at].role == "assistant"][-1:]
    items = []
    for at, start in quotes:
        text = mask_credentials(events[at].text)
        quote = "…" * bool(start) + text[start : start + _PASSAGE_CHARS] + "…" * (len(text) > start + _PASSAGE_CHARS)
        whose = "the person" if events[at].role == "human" else "the assistant"
        items.append(Item(text=quote, kind="passage", note=whose, step=at + 1))
    return items
