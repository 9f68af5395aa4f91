"""`why`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from habitus.core import why as asking
from habitus.core.facade import Habitus
from habitus.text.strings import one_line
from habitus.ui.cli.output import JsonFlag, existing_folder, local_time, show, show_json

_SPEAKERS = {"human": "you", "assistant": "AI"}


def why(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help='Such as "why did we choose SQLite?".')],
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, the current one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a decision of this project, with its reason, what it replaced and the exchange around it."""
    with Habitus() as habitus:
        answer = asking.why(habitus, " ".join(question), existing_folder(project))
    if as_json:
        show_json(answer.plain())
        return
    if not (decision := answer.decision):
        show(answer.no_decision)
        for passage in answer.passages:
            show(f"\n{_heading(passage)}\n{_speech(passage)}")
        return
    waits = ", still waiting for your review" if decision.status in ("candidate", "dormant") else ""
    show(f"{one_line(decision.text)}\n\ndecided: {local_time(answer.at)} (memory {decision.id}{waits})")
    label = "the AI had argued" if answer.reason_by == "assistant" else "reason"
    show(f"{label}: {one_line(answer.reason or 'none stated in so many words')}")
    for earlier in answer.replaced:
        show(f"replaced: {one_line(earlier.text)} ({local_time(earlier.evidence[0].at)})")
    if later := answer.replaced_by:
        show(f"since replaced by: {one_line(later.text)} ({local_time(later.evidence[0].at)})")
    if answer.exchange:
        show("\n".join(["", _heading(answer.exchange[0]), *map(_speech, answer.exchange)]))


def _heading(passage: asking.Passage) -> str:
    return f"{local_time(passage.at)}  {passage.tool}  {passage.session}"


def _speech(passage: asking.Passage) -> str:
    return f"{_SPEAKERS[passage.role]:>3}: {one_line(passage.text)}"
