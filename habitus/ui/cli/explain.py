"""`explain`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from habitus.core.facade import Habitus
from habitus.text.strings import one_line
from habitus.ui.cli.output import JsonFlag, say, show, show_json

_OUTCOMES = {"active": "active", "candidate": "candidate", "hint": "kept only if repeated"}


def explain(
    text: Annotated[str, typer.Argument(help="A message, or - to read it from stdin.")],
    before: Annotated[str, typer.Option(help="What the assistant had just said.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Show what would be made of a message, and why. Nothing is stored."""
    with Habitus() as habitus:
        answer = habitus.explain(sys.stdin.read() if text == "-" else text, before)
    if answer["note"]:
        say(answer["note"])
    if as_json:
        shown = ("text", "kind", "scope", "strength", "importance", "tags", "profile")
        show_json(
            [p | {"finding": p["finding"] and {name: p["finding"][name] for name in shown}} for p in answer["parts"]]
        )
        return
    for part in answer["parts"]:
        score = "" if part["score"] is None else f" (score {part['score']:.2f})"
        show(f"> {one_line(part['text'])[:400]}")
        if finding := part["finding"]:
            show(
                f"  {_OUTCOMES[finding['strength']]}{score}: [{finding['kind']}, {finding['scope']}] {finding['text']}"
            )
        else:
            show(f"  nothing{score}")
        for reason in part["reasons"]:
            show(f"  - {reason}")
    if not answer["parts"]:
        say("There are no words in it.")
