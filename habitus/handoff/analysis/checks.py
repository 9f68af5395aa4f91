"""Follows the outcome of commands: which checks passed, failed or are still owed, and which errors are open."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from habitus.handoff.analysis.phrases import clipped, sentences
from habitus.handoff.analysis.turns import Call, Said, Turn
from habitus.handoff.contract import Contract, Item, Verification
from habitus.shell.operations import Operation, operations

_FAILURE = re.compile(
    r"(?<![\w.])[1-9]\d*+ (?:failed|failing|failures?|errors?)\b"
    r"|^[ \t]*+(?:FAILED|FAIL|--- FAIL|not ok|npm ERR!|BUILD FAIL|Failed to compile)"
    r"|test result: FAILED|\berror(?: TS\d+|\[E\d+\]):|(?:[Ff]ailures|Failed|# fail):? ++[1-9]|^Traceback \(",
    re.MULTILINE,
)
_SUCCESS = re.compile(r"\b\d++ pass(?:ed|ing)\b|^ok\b|^OK\b|test result: ok|All checks passed|\b0 failures|no offenses")
_BLOCKED = re.compile(
    r"(?i)operation not permitted|command not found|read-only file system|could not resolve host|network is unreachable"
    r"|cannot connect to the docker daemon|is not recognized as"
)
_ERROR_CLASSES = (
    r"\b(?:E(?:CONN[A-Z]+|ACCES|NOENT|ADDRINUSE|TIMEDOUT|PERM|RESOLVE|NOTFOUND|NOSPC)|ERR_[A-Z_]+|TS\d{4,5}|E\d{4})\b",
    r"\b(?:[A-Z][A-Za-z]{1,40}(?:Error|Exception)|AccessDenied|[A-Za-z]{1,20}BackOff|OOMKilled|CONFLICT)\b",
    r"(?i)permission denied|connection refused|timed out|out of memory|segmentation fault|cannot find module"
    r"|address already in use|no space left|deadlock|rate limit",
)
_TELLING = re.compile(r"error|fail|fatal|denied|cannot|panic|refused|rejected|not found|no such", re.IGNORECASE)
_NOISE = re.compile(
    r"\x1b\[[\d;]*m|^(?:(?:Error: )?Exit [Cc]ode:? -?\d+|</?\w+>|Output:|\[… \d+ characters cut …\]"
    r"|(?:Command|Directory|Chunk ID|Wall time|Original token count): .*|Process exited with .*|\s+(?:from|at) \S.*)$",
    re.MULTILINE,
)
_RUNS_ALL = re.compile(r"\b(?:ci|check|verify|tox|nox)$")
_ALL_KINDS = {"test", "types", "lint", "build"}
_CLAIM = r"(?:{test}|{types}|{lint}|{build})[^,;]{0,24}{success}"
_PROSE = (".md", ".mdx", ".txt", ".rst", ".adoc")
_GIVEN_UP = 4
"""An error is over once this many other commands have worked since."""


@dataclass
class _Run:
    """The latest run of one command."""

    operation: Operation
    text: str
    place: Said
    state: str
    output: str = ""
    note: str | None = None
    since: dict[str, bool] = field(default_factory=dict)
    """For a failure: what was done after it, and whether that changed anything."""


class Checks:
    def __init__(self, earlier: Contract | None) -> None:
        self._runs: dict[tuple[str, ...], _Run] = {}
        self._open: list[_Run] = []
        self._fixed: list[tuple[_Run, Said]] = []
        self._kinds_run: set[str] = set()
        self._unchecked_edit: Said | None = None
        for state, items in earlier.verification if earlier else ():
            for item in (item for item in items if item.command and item.at):
                for check in [found for found in operations(item.command) if found.check][:1]:
                    note = "in the conversation before"
                    self._runs[check.words] = _Run(check, item.text, Said("", 0, item.at), state, note=note)

    @property
    def all_pass(self) -> bool:
        return bool(self._runs) and all(run.state == "passed" for run in self._runs.values())

    def ran(self, call: Call, what: str, done: Sequence[Operation], *, known: bool) -> bool:
        """Take in the operations of one call, and return whether it failed."""
        checks, output = [operation for operation in done if operation.check], call.output
        # A pipe or `|| true` hides the exit status, but not the summary.
        failed = bool(call.result and call.result.failed) or bool(checks and _shows_failure(output))
        for operation in done:
            if operation.check:
                self._checked(
                    operation, call, "pending" if not known else "failed" if failed else "passed", len(checks)
                )
            elif operation.kind == "edit" and not all(_is_no_code(path, call) for path in operation.targets):
                self._unchecked_edit, edited = call.place, PurePath(operation.targets[0]).name
                for run in self._runs.values():
                    if run.state == "passed":
                        run.state, run.note = "pending", f"it passed, but {edited} was edited at #{call.place.step}"
        if done and failed and (checks or _lines(output)):
            self._open = [
                *self._open[-20:],
                _Run((checks or done)[-1], clipped(what, 100), call.place, "failed", output),
            ]
        elif done and known and self._open:
            self._worked(done, clipped(what, 100), call.place)
        return failed

    def _checked(self, check: Operation, call: Call, state: str, count: int) -> None:
        run = _Run(check, clipped(check.source.removesuffix(" 2>&1"), 120), call.place, state, call.output)
        if state == "pending":
            run.note = "it was started, but no result is recorded"
        elif state == "failed" and (reason := next(filter(_BLOCKED.search, _lines(call.output)), None)):
            run.state, run.note = "pending", f"blocked by the environment: {_around(_BLOCKED, reason)}"
        elif state == "failed" and count > 1:
            run.note = "one of the checks on its command line failed"
        elif count > 1:
            run.output = ""
        if state != "pending":
            self._unchecked_edit = None
        # A failure stays until its own command, or a wider one, runs again. Any other run gives way to the next.
        self._runs = {
            key: old
            for key, old in list(self._runs.items())[-20:]
            if not (_includes(check, old.operation) or (old.state == "pending" and old.operation.check == check.check))
        }
        self._runs[check.words] = run
        self._kinds_run |= _ALL_KINDS if _RUNS_ALL.search(" ".join(check.words)) else {check.check}

    def _worked(self, done: Sequence[Operation], what: str, place: Said) -> None:
        still_open = []
        for failure in self._open:
            if any(_includes(operation, failure.operation) for operation in done):
                # Another use of the same program ends an error, but does not show what mended it.
                if failure.operation.check or what == failure.text:
                    self._fixed = [*self._fixed[-9:], (failure, place._replace(text=what))]
                continue
            failure.since[clipped(what, 50)] = any(operation.kind not in ("check", "other") for operation in done)
            if failure.operation.check or len(failure.since) < _GIVEN_UP:
                still_open.append(failure)
        self._open = still_open

    def errors(self, since: int) -> list[Item]:
        """The last errors that were mended, with how, and those from step `since` on that are still open."""
        items = []
        for failure, worked in self._fixed:
            changes = [what for what, changed in failure.since.items() if changed][-2:]
            cure = f" after {' and '.join(changes)}" * bool(changes) + f" as `{worked.text}`" * (
                worked.text != failure.text
            )
            items.append(
                failure.place.item(f"{_told(failure)}; it worked{cure or ' on a retry'} (#{worked.step})", kind="fixed")
            )
        for failure in {each.operation.words[:2]: each for each in self._open}.values():
            went_on = failure.since and not failure.operation.check
            note = "other commands have worked since" if went_on else "no fix is recorded"
            items.append(failure.place.item(_told(failure), kind="open", note=note))
        return list({item.text: item for item in items if item.kind == "fixed" or (item.step or 0) >= since}.values())

    def repeats(self, since: int) -> Iterator[Item]:
        """A flag for each class of error that came twice from step `since` on, and is still open."""
        classes = {
            failure.place: _classified(failure.output)[0] for failure in self._open if failure.place.step >= since
        }
        for name, count in Counter(filter(None, classes.values())).items():
            if count > 1:
                last = max((place for place in classes if classes[place] == name), key=lambda place: place.step)
                yield last.item(f"The same class of error {count} times: {name}", kind="repeated_error")

    def trouble(self, turn: Turn) -> str:
        """A sentence on the failure with which the turn's work stands, if any."""
        for failure in self._open[-1:]:
            if failure.place.step > turn.message.step and len(failure.since) < (3 if failure.operation.check else 1):
                return f"`{clipped(failure.text, 70)}` failed: {clipped(_classified(failure.output)[1], 130)}"
        return ""

    def verification(self, turns: Sequence[Turn], worked: Sequence[Turn], *, recent_from: int) -> Verification:
        """A check is also pending, if no run backs it, when `turns` ask for it or the `worked` ones claim it."""
        lists: dict[str, list[Item]] = {"passed": [], "failed": [], "pending": []}
        passed = {run.operation.check: run.place.step for run in self._runs.values() if run.state != "failed"}
        for run in self._runs.values():
            given_up = run.state == "failed" and run.place.step < min(recent_from, passed.get(run.operation.check, 0))
            if not given_up:
                item = run.place.item(run.text, kind=run.state, note=run.note or _summary(run), command=run.text)
                lists[run.state].append(item if item.step else item.model_copy(update={"step": None}))
        lists["pending"] += {item.text: item for item in self._owed(turns, worked)}.values()
        if self._unchecked_edit and not lists["pending"]:
            lists["pending"].append(self._unchecked_edit.item("No check has run since the last edit.", kind="edits"))
        return Verification(**{state: tuple(items) for state, items in lists.items()})

    def _owed(self, turns: Sequence[Turn], worked: Sequence[Turn]) -> Iterator[Item]:
        ran = self._kinds_run
        for turn in turns[-5:]:
            for sentence in turn.own:
                asks = (
                    sentence.has("{done}|{run_check}")
                    and not sentence.has("{prohibition}")
                    and not sentence.is_question
                )
                if asks and sentence.words.named_in("checks", sentence.lower) - ran:
                    yield turn.message.item(
                        clipped(sentence.text), kind="asked", note="asked for, and no run is recorded"
                    )
        for reply in filter(None, (turn.closing for turn in worked)):
            for sentence in sentences(reply.text[-1500:]):
                named = sentence.words.named_in("checks", sentence.lower)
                if sentence.has("{unchecked}"):
                    yield reply.item(clipped(sentence.text), kind="unchecked", note="the assistant's word")
                elif named - ran and sentence.has(_CLAIM) and not sentence.has(r"{hedge}|\bci\b"):
                    yield reply.item(clipped(sentence.text), kind="claim", note="claimed, with no run behind it")


def _shows_failure(output: str) -> bool:
    """The plain search first, which spares most output the slow pattern."""
    lowered = output.lower()
    return any(sign in lowered for sign in ("fail", "err", "not ok", "traceback")) and bool(_FAILURE.search(output))


def _is_no_code(path: str, call: Call) -> bool:
    """Whether an edit cannot change a check's outcome: prose, or a file outside the project."""
    return path.endswith(_PROSE) or (path.startswith("/") and not path.startswith(call.event.project or "/"))


def _includes(wide: Operation, narrow: Operation) -> bool:
    """Whether `wide` runs all that `narrow` did, as `pytest` does for `pytest tests/test_cart.py -k total`."""
    if wide.words[:1] != narrow.words[:1] or wide.check != narrow.check or not wide.words:
        return False
    if not wide.check or any(":" in word for word in narrow.words[1:2]):
        return wide.words[1:2] == narrow.words[1:2]
    line = " ".join(narrow.words)
    return all(word[0] == "-" or f" {word}" in line for word in filter(None, wide.words[1:]))


def _lines(output: str) -> list[str]:
    return [line.strip() for line in _NOISE.sub("", output).splitlines() if line.strip()]


def _around(sign: re.Pattern[str], line: str) -> str:
    """A line of output, cut so that what `sign` finds in it stays."""
    found = sign.search(line)
    start = max(found.end() - 120, 0) if found else 0
    return "…" * bool(start) + clipped(line[start:], 160)


def _classified(output: str) -> tuple[str, str]:
    """The class of an error, if it has one, and the line that tells most about it."""
    lines = _lines(output)
    for sign in (_BLOCKED, *map(re.compile, _ERROR_CLASSES)):
        for line in reversed(lines):
            if found := sign.search(line):
                return "" if found[0] in ("AssertionError", "CONFLICT") else found[0], _around(sign, line)
    said = [line for line in lines if not line.endswith(":")] or lines or ["no message is recorded"]
    telling = next(filter(_TELLING.search, said), said[0])
    return "", _around(_TELLING, telling)


def _told(failure: _Run) -> str:
    return f"`{failure.text}` failed: {_classified(failure.output)[1]}"


def _summary(run: _Run) -> str | None:
    sign = _FAILURE if run.state == "failed" else _SUCCESS
    return next((clipped(line.strip("= "), 100) for line in _lines(run.output)[:-6:-1] if sign.search(line)), None)
