"""`report`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import typer

from habitus.core.facade import Habitus
from habitus.guard.report import Report, build_report
from habitus.text.strings import one_line
from habitus.ui.cli.output import JsonFlag, counted, parse_time, say, show, show_json, show_table

_MOST_ADVICE, _MOST_ROWS = 8, 20


def report(
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Count only from this day or time on, such as 2026-03-01.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show whether the memories help: which are still repeated or broken, and what to do about it."""
    start = parse_time(since)
    with Habitus() as habitus:
        found = build_report(habitus, start)
    if as_json:
        show_json(asdict(found))
    elif found.memories:
        _show(found)
    else:
        say("There are no memories yet. Run `habitus sync`.")


def _show(found: Report) -> None:
    for advice in found.advice[:_MOST_ADVICE]:
        show(f"- {one_line(advice.text)}" + (f"\n    {advice.command}" if advice.command else ""))
    if not found.advice:
        show("Nothing needs doing: the logs show no rule that is still repeated or broken.")
    show("")
    rows = [
        (m.id, m.said_before, m.said_after, m.delivered, *((m.broken, m.stopped) if m.check else "--"), m.text)
        for m in found.memories[:_MOST_ROWS]
    ]
    show_table(("id", "said before", "after", "delivered", "broken", "stopped", "text"), rows)
    if found.tools:
        show("")
        rows_of_tools = [
            (t.tool, t.conversations, t.broken, t.stopped, "on" if t.guarded else "off") for t in found.tools
        ]
        show_table(("tool", "conversations", "broken", "stopped", "guard"), rows_of_tools)
    rest = len(found.memories) - _MOST_ROWS
    say(
        "\nBefore and after it first reached a tool. Delivered counts conversations. A - marks a rule with no check."
        + (f" --json has {counted(rest, 'more memory', 'more memories')}." if rest > 0 else "")
    )
