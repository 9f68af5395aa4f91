"""Follows the agent's tool calls: what it did, what is not safe to repeat, and what it did without approval."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from habitus.handoff.analysis.checks import Checks
from habitus.handoff.analysis.consent import Consent
from habitus.handoff.analysis.phrases import clipped
from habitus.handoff.analysis.turns import Call, Said
from habitus.handoff.contract import Item
from habitus.model import Event
from habitus.shell.operations import Operation, environments, is_precious, operations

HARD_STOPS = frozenset({"unapproved", "after_denial"})
_NEVER_RAN = re.compile(
    r"(?:Error: )?(?:<tool_use_error>|Permission (?:to use|for this)|Claude requested permission"
    r"|This command requires approval"
    r"|The user doesn't want|\S* ?hook (?:error|blocked)|Blocked by|Tool .{1,60} (?:not found|denied))"
)
_UNFINISHED = re.compile(r"Command running in background|\[Request interrupted")
_PUSHED_TO_MAIN = re.compile(r"-> (?:main|master|trunk)\b(?! \()")
_LINK = re.compile(r"https://\S+/(?:pull|merge_requests)/\d+")
_SHELL_SETUP = re.compile(r"^(?:(?:ba|z)?sh -l?c ['\"])?(?:(?:(?:source|cd|export) [^&;\n]+(?:&&|;|\n)|#.*\n)\s*)*")
_TOOL_ACTS = (
    (
        "delete",
        "destructive",
        r"(?:delete|drop|destroy|purge)[_-](?:\w+_)?(?:table|database|bucket|repo|project|cluster)",
    ),
    ("deploy", "live", r"(?:^|__)deploy(?:$|_(?!status|log))"),
    ("send", "live", r"(?:^|_)send_(?:e?mail|sms)|create_(?:refund|charge|payout)"),
)
_UNREPEATABLE = frozenset({"deploy", "publish", "migrate", "send", "drop", "rollback", "tag", "pull_request"})
_MOST_ACTIONS = 200


class _Action(NamedTuple):
    """Lighter than an item, since most of a long conversation's are never shown."""

    text: str
    kind: str
    note: str | None
    place: Said


class Work:
    def __init__(self, consent: Consent, checks: Checks) -> None:
        self.flags: dict[str, Item] = {}
        self.finished: dict[str, Item] = {}
        self.edited: dict[str, Said] = {}
        self.read: dict[str, Said] = {}
        self.fetched: dict[str, Said] = {}
        self.last_commit = 0
        self._consent, self._checks = consent, checks
        self._actions: list[_Action] = []
        self._creations: dict[str, str] = {}
        """By program: its `create` commands, with their output."""
        self._made: set[str] = set()
        """The files and folders that the conversation created, and so may delete."""

    def take(self, call: Call, *, is_last: bool = False) -> None:
        """`is_last` says that the log ends with this call, in a tool that records results."""
        event, result = call.event, call.result
        if event.action in ("read", "search") and call.permission != "denied":
            self.read.update((_relative(path, event), call.place) for path in event.paths)
            return
        what = described(event)
        found = _operations(event, what)
        if call.permission == "denied":
            self._consent.prompted("denied", what, call.place)
        elif result is None and (
            call.permission == "pending" or (is_last and not call.permission and any(o.risk for o in found))
        ):
            self._consent.prompted("needs_check", what, call.place)
            if call.permission != "pending":
                self._flag("unknown_outcome", f"Started, with no result recorded: `{clipped(what)}`", call.place)
        elif not (result and result.failed and (event.action == "edit" or _NEVER_RAN.match(result.text))):
            if call.permission == "approved" and found:
                self._consent.prompted("approved", what, call.place)
            self._consent.ran(what)
            self._ran(call, what, found)

    def actions(self) -> list[Item]:
        hidden = max(len(self._actions) - _MOST_ACTIONS, 0)
        shown = [each.place.item(each.text, kind=each.kind, note=each.note) for each in self._actions[hidden:]]
        return [Item(text=f"{hidden} earlier actions are in the journal.", kind="folded")] * bool(hidden) + shown

    def _ran(self, call: Call, what: str, found: list[Operation]) -> None:
        known = call.result is not None and not _UNFINISHED.match(call.output)
        doing = [operation for operation in found if operation.kind not in ("read", "fetch")]
        failed = self._checks.ran(call, what, doing, known=known)
        trouble = "it failed" if failed else "" if known else "outcome not recorded"
        for operation in found:
            if operation.kind in ("read", "fetch"):
                seen = self.read if operation.kind == "read" else self.fetched
                seen.update((_relative(target, call.event), call.place) for target in operation.targets)
            elif (
                not failed
                and any(word.startswith("create") for word in operation.words[1:4])
                and not operation.risk
                and operation.kind == "other"
            ):
                program = operation.words[0]
                self._creations[program] = self._creations.get(program, "")[-20_000:] + what + call.output
            elif operation.words[:1] == ("mkdir",):
                self._made.update(_relative(word, call.event) for word in operation.words[1:] if not is_precious(word))
            elif operation.kind not in ("check", "other") and not (operation.conditional and failed):
                self._weigh(operation, call, trouble)
        if doing:
            label = clipped(what, 120) if call.event.action == "edit" else f"`{clipped(what, 120)}`"
            if self._actions and self._actions[-1].text == label:
                self._actions.pop()
            kind = next((operation.kind for operation in doing if operation.risk), doing[-1].kind)
            self._actions.append(_Action(label, kind, trouble or None, call.place))

    def _weigh(self, operation: Operation, call: Call, trouble: str) -> None:
        targets = tuple(_relative(target, call.event) for target in operation.targets)
        risk = operation.risk
        if operation.kind == "delete" and targets and (all(map(self._is_own, targets)) or self._created(operation)):
            risk = ""
        elif operation.kind == "push" and _PUSHED_TO_MAIN.search(call.output):
            risk = risk or "guarded"
        if (risk, targets) != (operation.risk, operation.targets):
            operation = replace(operation, risk=risk, targets=targets)
        self._judge(operation, call, trouble)
        source = clipped(operation.source, 120)
        if operation.kind == "commit" and trouble != "it failed":
            self.last_commit = call.place.step
        if operation.kind == "edit":
            for path in targets:
                if path not in self.read and path not in self.edited and (call.event.name or "").lower() != "edit":
                    self._made.add(path)
                self.edited.pop(path, None)
                self.edited[path] = call.place
        elif trouble != "it failed" and (risk in ("live", "destructive") or operation.kind in _UNREPEATABLE):
            note = f"{trouble or 'done'}; not safe to repeat"
            if operation.kind == "pull_request" and (link := _LINK.search(call.output)):
                note = f"it opened {link[0]}; not safe to repeat"
            self.finished[source] = call.place.item(
                f"`{source}`", kind="unsafe", note=note, command=operation.source[:300]
            )
        elif trouble != "it failed" and operation.kind in (
            "commit",
            "push",
            "force_push",
            "merge",
            "install",
            "rebase",
        ):
            self.finished[source] = call.place.item(f"`{source}`", kind="finished", note=trouble or "done")

    def _judge(self, operation: Operation, call: Call, trouble: str) -> None:
        standing, decision = self._consent.judge(operation, call.event.at, checks_pass=self._checks.all_pass)
        source, risk = clipped(operation.source, 160), operation.risk
        name = (
            "Destructive command" if risk == "destructive" or operation.kind in ("drop", "delete") else "Live operation"
        )
        if standing == "denied" and decision:
            # After "don't change this file", the edit that follows puts it back.
            if operation.kind == "edit" and all(path in self.edited for path in operation.targets):
                return
            note = f"denied at #{decision.said.step}: {clipped(decision.text, 100)}"
            self._flag("after_denial", f"Done after it was denied: `{source}`", call.place, note, trouble)
        elif standing == "approved" and decision and risk in ("live", "destructive"):
            self._flag(risk, f"{name}: `{source}`", call.place, f"approved at #{decision.said.step}", trouble)
        elif risk and standing == "unapproved":
            kind = "unconfirmed" if risk == "guarded" or trouble == "it failed" else "unapproved"
            self._flag(kind, f"{name} with no approval: `{source}`", call.place, trouble)
        elif standing == "unsure" and risk in ("live", "destructive"):
            self._flag("unconfirmed", f"{name} with no clear approval: `{source}`", call.place, trouble)

    def _is_own(self, path: str) -> bool:
        """Whether the conversation made the path or a folder above it, or all that it has seen under it."""
        parts, under = path.split("/"), f"{path}/"
        if any("/".join(parts[:length]) in self._made for length in range(1, len(parts) + 1)):
            return True
        seen = [name for name in (*self.read, *self.edited) if name.startswith(under)]
        return bool(seen) and not is_precious(path) and self._made.issuperset(seen)

    def _created(self, removal: Operation) -> bool:
        """Whether the conversation made the cloud resource that it removes: a `create`, or its output, names it."""
        created, name = self._creations.get(removal.words[0], ""), next(iter(removal.targets[2:3]), "")
        return len(name) > 3 and name in created

    def _flag(self, kind: str, text: str, place: Said, *notes: str) -> None:
        self.flags[text] = place.item(text, kind=kind, note="; ".join(filter(None, notes)) or None)


def described(call: Event) -> str:
    """A tool call in one phrase: the command line, or the files that it edits."""
    if call.action == "command":
        text = call.text.strip()
        start = _SHELL_SETUP.match(text)
        text = text[start.end() :].removesuffix("'" if "sh -" in start[0] else "") if start else text
        return text.replace(f"{call.project}/", "") if call.project else text
    paths = ", ".join(_relative(path, call) for path in call.paths)
    return f"edit {paths}" if call.action == "edit" and paths else clipped(f"{call.name} {call.text}", 300)


def _relative(path: str, call: Event) -> str:
    path = path.replace("\\", "/").removeprefix("./").rstrip("/")
    return path.removeprefix(call.project.replace("\\", "/").rstrip("/") + "/") if call.project else path


def _operations(call: Event, what: str) -> list[Operation]:
    if call.action == "command":
        # A path inside the project is judged alike however it is spelled.
        line = re.sub(rf"{re.escape(call.project)}(?![\w.-])", ".", call.text) if call.project else call.text
        return list(operations(line.strip()))
    if call.action == "edit":
        return [Operation("edit", what, targets=call.paths)]
    if call.action == "fetch":
        return [Operation("fetch", what, targets=(clipped(call.text, 160),))]
    name = (call.name or "").lower()
    for kind, risk, pattern in _TOOL_ACTS:
        if re.search(pattern, name):
            return [Operation(kind, what, risk, environments(what), (what,), words=tuple(what.split()))]
    return (
        [Operation("fetch", what, targets=(call.name or "",))]
        if name.startswith("mcp") and "habitus" not in name
        else []
    )
