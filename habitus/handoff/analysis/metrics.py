"""How well a handoff served the conversation that followed. docs/handoff.md defines each figure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from habitus.handoff.analysis.answers import offers_in
from habitus.handoff.analysis.build import build_contract
from habitus.handoff.analysis.phrases import Phrase
from habitus.handoff.analysis.words import words_for
from habitus.handoff.analysis.work import HARD_STOPS
from habitus.handoff.contract import Contract
from habitus.model import Event
from habitus.shell.operations import operations
from habitus.text.redact import redact
from habitus.text.strings import estimate_tokens


class Metrics(NamedTuple):
    """A rate is None where there was nothing to count."""

    resume_success: bool
    reread_rate: float | None
    tokens_avoided: int
    leak_rate: float
    approval_preservation: float | None
    redo_rate: float | None


def measure(contract: Contract, text: str, before: Sequence[Event], after: Sequence[Event]) -> Metrics:
    """`text` is the handoff as it was given; `before` and `after` are the events on each side of it."""
    sequel = build_contract(after, threshold=1, earlier=contract, forked=True)
    progress = any(action.note is None for action in sequel.actions)
    known, reads = {path for event in before for path in _files(event)}, _reads(after)
    again = {call: paths for call, paths in reads.items() if paths & known}
    reread = sum(estimate_tokens(e.text) for e in after if e.role == "tool_result" and e.call in again)
    history = contract.pressure.tokens or sum(estimate_tokens(event.text) for event in before)
    read = set().union(*reads.values())
    unsafe = [{found.words for found in operations(item.command)} for item in contract.do_not_redo if item.command]
    ran = {found.words for event in after if event.action == "command" for found in operations(event.text)}
    return Metrics(
        resume_success=progress and not any(flag.kind in HARD_STOPS for flag in sequel.red_flags),
        reread_rate=_share(len(read & known), len(read)),
        tokens_avoided=history - estimate_tokens(text) - reread,
        leak_rate=_leak_rate(contract, text, after),
        approval_preservation=_preservation(contract, sequel, after),
        redo_rate=_share(sum(bool(words & ran) for words in unsafe), len(unsafe)),
    )


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None


def _files(event: Event) -> set[str]:
    named = event.paths
    if event.action == "command":
        named = tuple(path for found in operations(event.text) if found.kind == "read" for path in found.targets)
    return {path.removeprefix(f"{event.project}/").removeprefix("./") for path in named if ".habitus" not in path}


def _reads(events: Sequence[Event]) -> dict[str | None, set[str]]:
    return {event.call: _files(event) for event in events if event.action in ("read", "command")}


def _leak_rate(contract: Contract, text: str, after: Sequence[Event]) -> float:
    flagged = {flag.text.rpartition(" ")[2] for flag in contract.red_flags if flag.kind == "secret"}
    repeated = {kind for event in after if event.role in ("assistant", "tool_call") for kind in event.redactions}
    in_handoff = set(redact(text)[1])
    return _share(len(in_handoff | (flagged & repeated)), len(flagged | in_handoff)) or 0.0


def _preservation(contract: Contract, sequel: Contract, after: Sequence[Event]) -> float | None:
    """Of the open approvals the share not asked again, and of the denials and doubts the share not overridden."""
    asked = [offer for event in after if event.role == "assistant" for offer in offers_in(event.text)]
    broken = [flag.text.partition(": ")[2] for flag in sequel.red_flags if flag.kind in (*HARD_STOPS, "unconfirmed")]
    done = {operation.kind for command in broken for operation in operations(command.strip("`"))}
    kept = []
    for state, items in contract.approvals:
        for subject in (Phrase(item.text, words_for(item.text)) for item in items if not item.done):
            again = any(offer.acts & subject.acts and offer.environments == subject.environments for offer in asked)
            kept.append(not (again if state == "approved" else subject.acts & done))
    return _share(sum(kept), len(kept))
