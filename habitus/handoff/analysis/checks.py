"""Which checks passed, which failed, and which are still owed."""

from __future__ import annotations

import re
from dataclasses import dataclass

from habitus.handoff.analysis.speech import Moment, Phrase, clipped
from habitus.handoff.contract import Contract, Item, Verification
from habitus.shell.operations import Operation, operations

_FAILURE = re.compile(
    r"(?<![\w.])[1-9]\d*+ (?:failed|failing|failures?|errors?)\b"
    r"|^[ \t]*+(?:FAILED|FAIL|--- FAIL|not ok|npm ERR!|BUILD FAIL)"
    r"|test result: FAILED|\berror(?: TS\d+|\[E\d+\]):|(?:[Ff]ailures|Failed|# fail):? ++[1-9]|^Traceback \(",
    re.MULTILINE,
)
_SUCCESS = re.compile(r"\b\d++ pass(?:ed|ing)\b|^ok\b|^OK\b|test result: ok|All checks passed|^Success", re.MULTILINE)
_SIGNS = {
    "test": r"\d (?:failed|failing)|FAIL",
    "types": r"error TS\d|: error: ",
    "lint": r"\d problems?|\b[EFW]\d{3}\b",
}
_MOST_RUNS = 40
_CATEGORIES = ("test", "types", "lint", "build")


@dataclass
class _Run:
    operation: Operation
    moment: Moment
    state: str
    note: str | None
    """None for the summary in `output`, which is looked for only if the run is listed."""
    output: str = ""


def shows_failure(output: str) -> bool:
    """A pipe or `|| true` hides the exit status, but not the summary."""
    lowered = output.lower()
    return any(sign in lowered for sign in ("fail", "err", "not ok", "traceback")) and bool(_FAILURE.search(output))


class Checks:
    def __init__(self) -> None:
        self._runs: dict[tuple[str, ...], _Run] = {}
        self._owed: dict[str, Item] = {}
        """By category: what was claimed or asked for, and not run since."""
        self._unchecked_edit: Moment | None = None

    def inherit(self, earlier: Contract) -> None:
        for state in ("passed", "failed", "pending"):
            for item in getattr(earlier.verification, state):
                found = [each for each in operations(item.command or "") if each.check]
                if found and item.at:
                    note = "in the conversation before"
                    self._runs[found[0].words] = _Run(found[0], Moment(0, item.at), state, note)

    @property
    def all_pass(self) -> bool:
        return bool(self._runs) and all(run.state == "passed" for run in self._runs.values())

    def ran(self, checks: list[Operation], number: int, output: str, failed: bool | None, moment: Moment) -> None:
        """One of the checks of a command line. `failed` is for the whole line, and None if it is not recorded."""
        operation = checks[number]
        state, note = "failed" if failed else "passed", None
        if failed is None:
            state, note = "pending", "it was started, but no result is recorded"
        elif failed and len(checks) > 1 and number != (blamed := _blamed(checks, output)):
            state, note = "pending", "it shared a command line with a check that failed"
            if blamed is not None and number < blamed and checks[blamed].conditional:
                state, note = "passed", ""
            elif blamed is None:
                state, note = "failed", "one of the checks on its command line failed"
        if state == "passed" and operation.words != next(reversed(self._runs), None):
            self._runs = {key: run for key, run in self._runs.items() if not _includes(operation, run.operation)}
        self._runs.pop(operation.words, None)
        self._runs[operation.words] = _Run(operation, moment, state, note, output)
        if len(self._runs) > _MOST_RUNS:
            sound = (key for key, run in self._runs.items() if run.state != "failed")
            del self._runs[next(sound, next(iter(self._runs)))]
        if failed is not None:
            self._unchecked_edit = None
            for name in (operation.check, "any"):
                self._owed.pop(name, None)

    def edited(self, what: str, moment: Moment) -> None:
        self._unchecked_edit = moment
        for run in self._runs.values():
            if run.state == "passed":
                run.state, run.note = (
                    "pending",
                    f"it passed, but an edit followed at #{moment.step}: {clipped(what, 80)}",
                )

    def hear(self, sentences: list[Phrase], moment: Moment) -> None:
        for sentence in sentences:
            asks = sentence.has("done") or (sentence.has("run_check") and not sentence.negated)
            for name in _CATEGORIES if asks and not sentence.is_question else ():
                if sentence.words.find(name, sentence.lower) and not self._states(name):
                    text = clipped(sentence.text)
                    self._owed[name] = moment.item(text, kind="asked", note=f"asked for, and no {name} run is recorded")

    def read_reply(self, sentences: list[Phrase], moment: Moment) -> None:
        for sentence in sentences:
            admits = sentence.has("unchecked")
            if not admits and not (sentence.has("success") or sentence.has("assurance")):
                continue
            if not admits and (sentence.is_question or sentence.has_beside("hedge", "success")):
                continue
            names = [name for name in _CATEGORIES if sentence.words.find(name, sentence.lower)]
            text = clipped(sentence.text)
            if admits:
                self._owed[names[0] if names else text] = moment.item(
                    text, kind="unchecked", note="the assistant's word"
                )
                continue
            for name in names or ["any"] * sentence.has("assurance"):
                if not self._states(name) or self._states(name) == {"failed"}:
                    self._owed[name] = moment.item(text, kind="claim", note="claimed, with no passing run behind it")

    def verification(self) -> Verification:
        lists: dict[str, list[Item]] = {"passed": [], "failed": [], "pending": []}
        for run in self._runs.values():
            source = clipped(run.operation.source)
            note = _summary(run) if run.note is None else run.note
            item = run.moment.item(source, kind=run.state, note=note or None, command=source)
            lists[run.state].append(item if item.step else item.model_copy(update={"step": None}))
        lists["pending"] += {item.text: item for item in self._owed.values()}.values()
        if self._unchecked_edit and not lists["pending"]:
            lists["pending"].append(self._unchecked_edit.item("No check has run since the last edit.", kind="edits"))
        return Verification(**{state: tuple(items) for state, items in lists.items()})

    def _states(self, name: str) -> set[str]:
        return {run.state for run in self._runs.values() if name in ("any", run.operation.check)}


def _includes(wide: Operation, narrow: Operation) -> bool:
    """`pytest` runs all that `pytest tests/test_cart.py -k total` did."""
    if wide.words[0] != narrow.words[0] or wide.check != narrow.check:
        return False
    if wide.words[0] in ("npm", "pnpm", "yarn", "make") and any(":" in word for word in narrow.words[1:2]):
        return wide.words[1:2] == narrow.words[1:2]
    line = " ".join(narrow.words)
    return all(word[0] == "-" or f" {word}" in line for word in filter(None, wide.words[1:]))


def _blamed(checks: list[Operation], output: str) -> int | None:
    """Which of several checks failed, if the output shows it."""
    shown = {check for check, sign in _SIGNS.items() if re.search(sign, output)}
    found = [number for number, each in enumerate(checks) if each.check in shown]
    return found[0] if len(found) == 1 else None


def _summary(run: _Run) -> str:
    sign, last = _FAILURE if run.state == "failed" else _SUCCESS, run.output.splitlines()[:-6:-1]
    return next((clipped(line.strip("= "), 120) for line in last if sign.search(line)), "")
