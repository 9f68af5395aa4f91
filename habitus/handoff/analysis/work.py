"""What the agent did with its tools, judged against what the person allowed."""

from __future__ import annotations

import re
from collections import deque
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from habitus.handoff.analysis.checks import Checks, shows_failure
from habitus.handoff.analysis.consent import Consent
from habitus.handoff.analysis.failures import Failures
from habitus.handoff.analysis.speech import Moment, clipped
from habitus.handoff.analysis.words import environments
from habitus.handoff.contract import Item
from habitus.model import Event
from habitus.shell.operations import Operation, is_precious, operations

HARD_STOPS = frozenset({"unapproved", "after_denial"})
_NEVER_RAN = re.compile(
    r"(?:Error: )?(?:<tool_use_error>|Permission (?:to use|for this)|Claude requested permission"
    r"|This command requires approval"
    r"|The user doesn't want|\S* ?hook (?:error|blocked)|Blocked by|Tool .{1,60} (?:not found|denied))"
)
_UNFINISHED = re.compile(r"Command running in background|Process running with session|\[Request interrupted")
_TOOL_ACTS = (
    (
        "delete",
        "destructive",
        re.compile(
            r"(?:delete|drop|destroy|purge)[_-](?:\w+_)?"
            r"(?:table|database|bucket|repo|project|branch|cluster)"
        ),
    ),
    ("deploy", "live", re.compile(r"(?:^|__)deploy(?:$|_(?!status|log))")),
    ("send", "live", re.compile(r"(?:^|_)send_(?:e?mail|sms)|create_(?:refund|charge|payout)")),
)
_UNREPEATABLE = frozenset(
    {"deploy", "publish", "migrate", "send", "drop", "rollback", "force_push", "tag", "pull_request"}
)
_MOST_ACTIONS = 200
_MOST_FILES = 100


class _Action(NamedTuple):
    """Lighter than an item, since most of a long conversation's are never shown."""

    text: str
    kind: str
    note: str | None
    moment: Moment


class Work:
    def __init__(self, consent: Consent) -> None:
        self.checks, self.failures = Checks(), Failures()
        self.flags: dict[str, Item] = {}
        self.finished: dict[str, Item] = {}
        self.edited: dict[str, Moment] = {}
        self.read: dict[str, Moment] = {}
        self.fetched: dict[str, Moment] = {}
        self.calls = self.results = 0
        self._consent = consent
        self._actions: deque[_Action] = deque(maxlen=_MOST_ACTIONS)
        self._count = 0
        self._made: set[str] = set()

    def take(self, call: Event, results: list[Event], moment: Moment, *, is_last: bool = False) -> None:
        """One tool call, with whatever results it got."""
        self.calls += 1
        outcome = next((result for result in reversed(results) if result.permission != "pending"), None)
        self.results += outcome is not None
        if call.action in ("read", "search") and not (outcome and outcome.permission == "denied"):
            for path in call.paths:
                self.read[_relative(path, call)] = moment
            return
        paths = tuple(_relative(path, call) for path in call.paths)
        what = _described(call, paths)
        answers = {event.permission for event in (call, *results)}
        if "denied" in answers:
            self._consent.prompted("denied", what, moment)
        elif "pending" in answers and outcome is None:
            self._consent.prompted("needs_check", what, moment)
        elif not (outcome and outcome.failed and outcome.exit_code is None and _NEVER_RAN.match(outcome.text)):
            found = _operations(call, what, paths)
            if (
                is_last
                and outcome is None
                and self.results
                and "approved" not in answers
                and any(o.risk for o in found)
            ):
                self._consent.prompted("needs_check", what, moment)
                self._flag("unknown_outcome", f"Started, with no result recorded: `{clipped(what)}`", moment)
                return
            if "approved" in answers:
                self._consent.prompted("approved", what, moment)
            self._ran(call, what, found, outcome, moment)

    def actions(self) -> list[Item]:
        hidden = self._count - len(self._actions)
        shown = [each.moment.item(each.text, kind=each.kind, note=each.note) for each in self._actions]
        return [Item(text=f"{hidden} earlier actions are in the journal.", kind="folded")] * bool(hidden) + shown

    def _ran(self, call: Event, what: str, found: list[Operation], outcome: Event | None, moment: Moment) -> None:
        output = outcome.text if outcome else ""
        checks = [operation for operation in found if operation.check]
        check_failed = bool(checks) and shows_failure(output)
        failed = bool(outcome and outcome.failed) or check_failed
        known = outcome is not None and not _UNFINISHED.match(output)
        if call.action == "edit" and failed:
            return
        label = clipped(what, 200) if call.action == "edit" else f"`{clipped(what, 200)}`"
        numbers = count()
        for operation in found:
            if operation.kind in ("read", "fetch"):
                seen = self.read if operation.kind == "read" else self.fetched
                seen.update((_relative(target, call), moment) for target in operation.targets)
            elif operation.check:
                self.checks.ran(checks, next(numbers), output, failed if known else None, moment)
            elif not (operation.conditional and check_failed and outcome and outcome.failed):
                self._weigh(operation, call, moment, "it failed" if failed else "" if known else "outcome not recorded")
        doing = [operation for operation in found if operation.kind not in ("read", "fetch")]
        if not doing:
            return
        key = (checks or doing)[-1].words
        note = None if known else "outcome not recorded"
        if failed:
            name = self.failures.failed(clipped(what, 160), key, output, moment, is_check=bool(checks))
            status = f"exit {outcome.exit_code}" if outcome and outcome.exit_code else "failed"
            note = ", ".join(filter(None, [status, name]))
        elif known:
            self.failures.succeeded(clipped(label, 100), key, moment, changes=len(checks) < len(doing))
        if self._actions and (self._actions[-1].text, self._actions[-1].note) == (label, note):
            self._actions.pop()
        else:
            self._count += 1
        kind = next((operation.kind for operation in doing if operation.risk), doing[-1].kind)
        self._actions.append(_Action(label, kind, note, moment))

    def _weigh(self, operation: Operation, call: Event, moment: Moment, trouble: str) -> None:
        if operation.kind in ("edit", "delete"):
            targets = tuple(_relative(target, call) for target in operation.targets)
            own = operation.kind == "delete" and bool(targets) and self._made.issuperset(t.rstrip("/") for t in targets)
            if own or targets != operation.targets:
                operation = replace(operation, targets=targets, risk="" if own else operation.risk)
        if operation.words[:1] == ("mkdir",):
            self._made.update(
                _relative(word, call).rstrip("/") for word in operation.words[1:] if not is_precious(word)
            )
        standing, decision = self._consent.judge(operation, moment, checks_pass=self.checks.all_pass)
        source, risk = clipped(operation.source, 300), "live" if operation.risk == "guarded" else operation.risk
        name = "Destructive command" if risk == "destructive" else "Live operation"
        if standing == "denied" and decision:
            note = f"denied at #{decision.moment.step}: {clipped(decision.subject.text, 120)}"
            self._flag("after_denial", f"Done after it was denied: `{source}`", moment, note, trouble)
        elif risk and standing == "unapproved":
            self._flag("unapproved", f"{name} with no approval: `{source}`", moment, trouble)
        elif risk and decision and (standing == "conditional" or operation.risk != "guarded"):
            how = "its condition is not confirmed, see" if standing == "conditional" else "approved at"
            self._flag(risk, f"{name}: `{source}`", moment, f"{how} #{decision.moment.step}", trouble)
        if operation.kind == "edit":
            self.checks.edited(", ".join(operation.targets) or source, moment)
            for path in operation.targets:
                if call.name and call.name.lower() in ("write", "write_file", "create") and path not in self.read:
                    self._made.add(path)
                self.edited.pop(path, None)
                self.edited[path] = moment
        elif operation.kind != "other" and trouble != "it failed":
            if risk or operation.kind in _UNREPEATABLE:
                note = "; ".join(filter(None, [trouble or "done", "not safe to repeat"]))
                self.finished[source] = moment.item(f"`{source}`", kind="unsafe", note=note, command=source)
            elif operation.kind in ("commit", "push", "merge", "install", "rebase"):
                self.finished[source] = moment.item(
                    f"`{clipped(source, 120)}`", kind="finished", note=trouble or "done"
                )

    def files(self) -> tuple[str, ...]:
        return tuple(self.edited)[-_MOST_FILES:]

    def _flag(self, kind: str, text: str, moment: Moment, *notes: str) -> None:
        self.flags[text] = moment.item(text, kind=kind, note="; ".join(filter(None, notes)) or None)


def _relative(path: str, call: Event) -> str:
    path = path.replace("\\", "/").removeprefix("./")
    return path.removeprefix(call.project.replace("\\", "/").rstrip("/") + "/") if call.project else path


def _described(call: Event, paths: tuple[str, ...]) -> str:
    if call.action == "command":
        return call.text.strip()
    return f"edit {', '.join(paths)}" if call.action == "edit" and paths else clipped(f"{call.name} {call.text}", 300)


def _operations(call: Event, what: str, paths: tuple[str, ...]) -> list[Operation]:
    if call.action == "command":
        return list(operations(what))
    if call.action == "edit":
        return [Operation("edit", what, targets=paths)]
    if call.action == "fetch":
        return [Operation("fetch", what, targets=(clipped(call.text, 160),))]
    name = (call.name or "").lower()
    for kind, risk, pattern in _TOOL_ACTS:
        if pattern.search(name):
            return [Operation(kind, what, risk, environments(what), (what,), words=tuple(what.split()))]
    if name.startswith("mcp") and "habitus" not in name:
        return [Operation("fetch", what, targets=(call.name or "",))]
    return []
