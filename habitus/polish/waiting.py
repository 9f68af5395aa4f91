"""Proposals that wait for the person's yes, and replies that come back by hand or through MCP."""

from __future__ import annotations

from collections.abc import Collection

from habitus.context import Context
from habitus.errors import HabitusError
from habitus.polish.proposals import Part, Proposal, apply, new_run, propose
from habitus.polish.quotes import quotes_of
from habitus.polish.replies import Reply
from habitus.polish.requests import Request, line_id, open_projects, plan, present_lines


def hand_out(context: Context, project: str | None) -> Request | None:
    """The next request, for someone else to carry. Which quotes it held is noted, since more may be said meanwhile."""
    if request := next(plan(context, project), None):
        context.store.polishing.note_handed_out(request.projects, [quote.id for quote in request.quotes])
    return request


def proposal_for(context: Context, reply: Reply, worded_by: str, project: str | None = None) -> Proposal:
    """Check a reply against the request that it answers, which is known by the ids that it cites."""
    cited = {*reply.drop, *reply.cited}
    allowed = [each for each in open_projects(context) if project in (None, each)]
    for projects, ids in context.store.polishing.handed_out():
        if cited & set(ids) and (wanted := [each for each in projects if each in allowed]):
            quotes = [quote for each in wanted for quote in quotes_of(context, each, every=True) if quote.id in ids]
            if quotes:
                return propose(context, Request(quotes), reply, worded_by)
    for request in plan(context, project):
        if cited & {*(quote.id for quote in request.quotes), *map(line_id, present_lines(context, request.projects))}:
            return propose(context, request, reply, worded_by)
    raise HabitusError(
        "The reply cites no quote of an open request, so nothing was changed. `habitus polish --print` gives one."
    )


def hold(context: Context, proposal: Proposal) -> None:
    """Keep it for `habitus review`. Its quotes are not sent again meanwhile."""
    name = new_run()
    with context.store.db.writing():
        context.store.polishing.note_read(proposal.read, name)
        if proposal.parts:
            context.store.polishing.hold(name, proposal.model_dump_json())


def waiting(context: Context) -> dict[str, Proposal]:
    """By name, oldest first."""
    return {name: Proposal.model_validate_json(body) for name, body in context.store.polishing.waiting().items()}


def decide(context: Context, name: str, chosen: Collection[Part]) -> None:
    """Apply the chosen parts of a waiting proposal, and let the rest go."""
    with context.store.db.writing():
        if proposal := waiting(context).get(name):
            apply(context, proposal, name, chosen)
            context.store.polishing.release(name)
