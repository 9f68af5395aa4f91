"""`journal`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from habitus.core.facade import Habitus
from habitus.core.queries import SPOKEN, Selection
from habitus.model import Event, Role
from habitus.text.strings import one_line
from habitus.ui.cli.output import complete_tool, local_time, parse_time, say, show, show_json

ToolOption = Annotated[
    str | None, typer.Option("--tool", metavar="TOOL", help="Only this tool.", autocompletion=complete_tool)
]
ProjectOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Only this project.")]
SessionOption = Annotated[
    str | None, typer.Option("--session", "--conversation", metavar="ID", help="Only this conversation.")
]
SinceOption = Annotated[str | None, typer.Option(metavar="DATE", help="From this day or time on, such as 2026-03-01.")]
BeforeOption = Annotated[str | None, typer.Option(metavar="DATE", help="Before this day or time.")]

_LINE_CHARS = 200


def journal(
    tool: ToolOption = None,
    project: ProjectOption = None,
    session: SessionOption = None,
    role: Annotated[
        Role | None, typer.Option(help="Only this role. Without --json, the default is what was said.")
    ] = None,
    since: SinceOption = None,
    before: BeforeOption = None,
    query: Annotated[
        str | None, typer.Option("--search", metavar="WORDS", help="The best matches, best first.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, help="Only the last so many.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Print the redacted record of your conversations."""
    with Habitus() as habitus:
        selection = Selection(
            tool=tool,
            session=session and habitus.queries.full_session(session),
            projects=habitus.roots_of(habitus.project_of(project)) if project else None,
            roles=[role] if role else None if as_json else SPOKEN,
            since=parse_time(since),
            until=parse_time(before),
        )
        if query is None:
            events: Iterable[Event] = habitus.queries.events(selection, last=limit)
        else:
            events = habitus.queries.search_events(query, selection, limit or 20)
        if as_json:
            for event in events:
                fields = {name: getattr(event, name) for name in ("tool", "session", "project", "at", "role", "text")}
                show_json(fields | event.model_dump(exclude={"key", *fields}, exclude_defaults=True), indent=None)
        else:
            _show_lines(events)


def _show_lines(events: Iterable[Event]) -> None:
    conversation = None
    for event in events:
        if conversation != (conversation := (event.tool, event.session)):
            show(one_line(f"# {event.tool} {event.session} {event.project or ''}"))
        text = one_line(event.text[: _LINE_CHARS * 2])
        show(f"{local_time(event.at)}  {event.role:<9}  {text[:_LINE_CHARS]}{'…' * (len(text) > _LINE_CHARS)}")
    if conversation is None:
        say("Nothing in the journal fits. `habitus sync` reads your tools' logs.")
