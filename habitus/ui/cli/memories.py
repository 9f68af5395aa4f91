"""`list`, `show` and `search`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from habitus.core.facade import SHOWN, Habitus
from habitus.core.search import Meaning
from habitus.memory import Kind, Memory, Status
from habitus.text.strings import one_line
from habitus.ui.cli import output
from habitus.ui.cli.output import (
    JsonFlag,
    existing_folder,
    local_time,
    parse_time,
    place_of,
    say,
    show_json,
    show_table,
)

Id = Annotated[str, typer.Argument(metavar="ID", help="A memory's id, or the start of it.")]
AllFlag = Annotated[bool, typer.Option("--all", help="Candidates and superseded memories too.")]
ProjectOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Leave out other projects' memories.")]


def list_(
    everything: AllFlag = False,
    status: Annotated[
        Status | None,
        typer.Option("--status", metavar="STATUS", help="Only active, candidate, superseded or rejected ones."),
    ] = None,
    kind: Annotated[
        Kind | None, typer.Option("--kind", metavar="KIND", help="Only identity, preference or decision.")
    ] = None,
    project: ProjectOption = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only those said from this day or time on, such as 2026-03-01.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the active memories."""
    start = parse_time(since)
    with Habitus() as habitus:
        memories = habitus.memories([status] if status else SHOWN if everything else ["active"])
        if project:
            label = habitus.project_of(existing_folder(project))
            realms = habitus.realms_of(label)
            memories = [memory for memory in memories if memory.holds_in(label, realms)]
    if start:
        memories = [memory for memory in memories if memory.evidence[-1].at >= start]
    empty = "No memories to list. `habitus sync` reads your tools' logs, and `habitus list --all` shows the candidates."
    _show_all([memory for memory in memories if kind in (None, memory.kind)], as_json, empty)


def search(
    query: Annotated[str, typer.Argument(help="Words, or a question, in any language.")],
    everything: AllFlag = False,
    project: ProjectOption = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most results.")] = 10,
    by_meaning: Annotated[
        bool | None,
        typer.Option(
            "--meaning/--keywords",
            help="Always wait for the model, or never. By default, only if no memory has all the words.",
            show_default=False,
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find memories by keywords and meaning."""
    meaning: Meaning = "if_needed" if by_meaning is None else "always" if by_meaning else "never"
    statuses: Sequence[Status] = SHOWN if everything else ["active"]
    with Habitus() as habitus:
        folder = project and existing_folder(project)
        found = habitus.search(query, statuses=statuses, folder=folder, limit=limit, meaning=meaning)
    if found.note:
        say(found.note)
    _show_all(found.memories, as_json, "No memory matches. `habitus journal --search` looks in past conversations.")


def show(memory_id: Id, as_json: JsonFlag = False) -> None:
    """Show a memory with its evidence and history."""
    with Habitus() as habitus:
        memory = habitus.memory(memory_id)
        related, guarded = habitus.related(memory), habitus.guard.describe(memory)
    if as_json:
        show_json(json.loads(memory.json()) | {"guard": guarded and {"checks": guarded.checks, "on": guarded.is_on}})
        return
    facts = [
        memory.id,
        memory.kind,
        _status(memory),
        f"{memory.importance} importance",
        f"confidence {memory.confidence:.2f}",
    ]
    output.show(f"{one_line(memory.text)}\n\n{', '.join(facts)}\napplies: {memory.project or place_of(memory)}")
    output.show(f"basis: {memory.basis}" + (f"\nworded by: {one_line(memory.worded_by)}" if memory.worded_by else ""))
    if memory.tags:
        output.show(f"tags: {', '.join(memory.tags)}")
    if guarded:
        state, switch = ("on", "off") if guarded.is_on else ("off", "on")
        output.show(f"check ({state}): {'; '.join(guarded.checks)}. `habitus guard {switch} {memory.id}` switches it.")
    for label, other in related:
        output.show(f"{label}: {other.id} {one_line(other.text)}")
    for evidence in memory.evidence:
        output.show(f"\n{local_time(evidence.at)}  {evidence.tool}  {evidence.session}\n> {one_line(evidence.quote)}")


def _status(memory: Memory) -> str:
    return ("pinned" if memory.pinned and memory.status == "active" else memory.status) + "!" * bool(memory.conflicts)


def _show_all(memories: Sequence[Memory], as_json: bool, empty: str) -> None:
    if as_json:
        show_json(memories)
    elif memories:
        rows = [(memory.id, memory.kind, _status(memory), place_of(memory), memory.text) for memory in memories]
        show_table(("id", "kind", "status", "applies", "text"), rows)
        if any(memory.conflicts for memory in memories):
            say("A ! marks a memory that may contradict another; decide in `habitus review`.")
    else:
        say(empty)
