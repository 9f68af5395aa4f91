"""Errors, what fixed each, and those that came twice."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from habitus.handoff.analysis.speech import Moment, clipped
from habitus.handoff.contract import Item

_CLASSES = (
    r"\b(?:E(?:CONN[A-Z]+|ACCES|NOENT|ADDRINUSE|TIMEDOUT|PERM|RESOLVE|NOTFOUND|NOSPC|PIPE|MFILE)"
    r"|ERR_[A-Z_]+|TS\d{4,5}|E\d{4})\b",
    r"\b(?:[A-Z][A-Za-z]{1,40}(?:Error|Exception)|AccessDenied|[A-Za-z]{1,20}BackOff|OOMKilled)\b",
    r"(?i)permission denied|connection refused|command not found|no such file|timed out|out of memory"
    r"|segmentation fault|cannot find module|merge conflict|address already in use|no space left|deadlock|rate limit"
    r"|\b[45]\d\d (?:unauthorized|forbidden|not found|too many requests"
    r"|internal server error|bad gateway|service unavailable)",
)
_TELLING = re.compile(r"error|fail|fatal|denied|cannot|panic|refused|rejected", re.IGNORECASE)
_STATUS_LINE = re.compile(r"(?:Error: )?Exit [Cc]ode:? -?\d+$|</?\w+>$|Command: |Directory: ")
_ASSERTIONS = ("AssertionError", "failed check")
_MOST_LISTED = 40


@dataclass
class _Failure:
    name: str
    line: str
    command: str
    key: tuple[str, ...]
    moment: Moment
    since: dict[str, None] = field(default_factory=dict)
    """What was done after it."""
    fixed_at: int | None = None


class Failures:
    def __init__(self) -> None:
        self._all: list[_Failure] = []
        self._open: list[_Failure] = []

    def failed(self, command: str, key: tuple[str, ...], output: str, moment: Moment, *, is_check: bool) -> str:
        """Returns the error's class."""
        lines = [line.strip() for line in output.splitlines() if line.strip() and not _STATUS_LINE.match(line)]
        name, line = _classified(lines)
        name = name or ("failed check" if is_check else "")
        failure = _Failure(name, clipped(line, 160), command, key, moment)
        self._all.append(failure)
        self._open = [*self._open[-_MOST_LISTED:], failure]
        return name

    def succeeded(self, what: str, key: tuple[str, ...], moment: Moment, *, changes: bool) -> None:
        for failure in self._open:
            if key and failure.key[: len(key)] == key:
                failure.fixed_at = moment.step
            elif key and failure.key[:2] == key[:2] and len(key) > len(failure.key) and changes:
                failure.fixed_at, failure.since[what] = moment.step, None
            elif changes and len(failure.since) < 4:
                failure.since[what] = None
        self._open = [failure for failure in self._open if failure.fixed_at is None]

    def errors(self) -> list[Item]:
        items = []
        for failure in list({(each.command, each.line): each for each in self._all}.values())[-_MOST_LISTED:]:
            named = failure.line if failure.name in failure.line else f"{failure.name}: {failure.line}"
            text = f"`{failure.command}` failed: {named or 'no message is recorded'}"
            if failure.fixed_at:
                cure = f"fixed by {', '.join(failure.since)}" if failure.since else "it worked on a retry"
                items.append(failure.moment.item(f"{text}; {cure} (#{failure.fixed_at})", kind="fixed"))
            else:
                items.append(failure.moment.item(text, kind="open", note="no fix is recorded"))
        return items

    def repeats(self) -> list[Item]:
        groups: dict[str, list[_Failure]] = {}
        for failure in self._all:
            if name := failure.name or re.sub(r"\d+", "N", failure.line):
                groups.setdefault(name.lower(), []).append(failure)
        items = []
        for group in groups.values():
            last = group[-1]
            # Failing tests that differ, and were then fixed, are ordinary work.
            if last.name in _ASSERTIONS and last.fixed_at and len({each.line for each in group}) == len(group):
                continue
            if len(group) > 1:
                text = f"The same class of error {len(group)} times: {last.name or last.line}, last in `{last.command}`"
                items.append(last.moment.item(text, kind="repeated_error", note=last.line if last.name else None))
        return items


def _classified(lines: list[str]) -> tuple[str, str]:
    for pattern in _CLASSES:
        for line in reversed(lines):
            if found := re.search(pattern, line):
                return found[0], line
    return "", next((line for line in lines if _TELLING.search(line)), lines[-1] if lines else "")
