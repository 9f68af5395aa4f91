"""Asking a model: what it will cost, one request's answer, and the weekly run."""

from __future__ import annotations

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from habitus.context import Context
from habitus.errors import HabitusError
from habitus.polish.models import ADDRESS, NOBODY, OLLAMA, Model, installed_tools, model_named, vendor_of
from habitus.polish.proposals import Proposal, propose
from habitus.polish.replies import read_reply
from habitus.polish.requests import Request, plan
from habitus.polish.waiting import hold, waiting
from habitus.system.clock import microseconds, moment, now
from habitus.text.strings import estimate_tokens

_WEEK = timedelta(days=7)
_WEEKLY_REQUESTS = 3
_LAST_RUN, _PATH = "polish last run", "polish path"


class Cost(NamedTuple):
    requests: int
    projects: int
    quotes: int
    tokens: int
    other_vendors: Counter[str]
    """How many of the quotes were typed to each vendor or tool that is not the one who will get them."""


def cost_of(context: Context, requests: Sequence[Request], model: Model) -> Cost:
    quotes = [quote for request in requests for quote in request.quotes]
    vendors = (vendor_of(quote.statement.tool) for quote in quotes)
    return Cost(
        requests=len(requests),
        projects=len({quote.project for quote in quotes}),
        quotes=len(quotes),
        tokens=sum(estimate_tokens(request.text(context)) for request in requests),
        other_vendors=Counter(vendor for vendor in vendors if model.vendor not in (None, vendor)),
    )


def default_tool(context: Context, requests: Sequence[Request]) -> str | None:
    """The one in the settings, or else the installed tool whose vendor has already seen most of the quotes."""
    settings = context.settings.polish
    if settings.tool == NOBODY:
        raise HabitusError("polish.tool is none. Name a tool with --with, or use --print.")
    if settings.tool or settings.address:
        return settings.tool or ADDRESS
    seen = Counter(vendor_of(quote.statement.tool) for request in requests for quote in request.quotes)
    usable = [name for name in installed_tools(context.places()) if name not in context.settings.sources.exclude_tools]
    return max(usable, key=lambda name: seen[vendor_of(name)], default=OLLAMA if shutil.which(OLLAMA) else None)


def ask(context: Context, model: Model, request: Request) -> Proposal:
    reply = read_reply(model.ask(request.text(context)), model.name)
    return propose(context, request, reply, model.name)


def note_run(context: Context) -> None:
    """Start the week, and keep the person's PATH for the weekly run."""
    context.store.db.set_meta(_LAST_RUN, microseconds(now()))
    context.store.db.set_meta(_PATH, os.environ.get("PATH", ""))


def is_weekly_run_due(context: Context) -> bool:
    """Nothing more is sent while the last result is unread."""
    last = moment(int(context.store.db.meta(_LAST_RUN) or 0))
    return context.settings.polish.weekly and abs(now() - last) >= _WEEK and not waiting(context)


def run_weekly(context: Context) -> None:
    """Send a few requests, and keep the results for the review. A failure, too, uses up the week."""
    settings, db = context.settings.polish, context.store.db
    db.set_meta(_LAST_RUN, microseconds(now()))
    if not settings.tool:
        raise HabitusError("polish.weekly is on, but polish.tool names nobody to ask.")
    model = model_named(settings.tool, settings, context.places(), str(db.meta(_PATH) or "") or None)
    for request in [*islice(plan(context), _WEEKLY_REQUESTS)]:
        hold(context, ask(context, model, request))
