"""The JavaScript by which a plug-in of ours runs the hook, for tools whose hooks are plug-ins."""

from __future__ import annotations

import json

from habitus.targets.hook import HookEvent
from habitus.targets.wiring import HOOK_TIMEOUT_SECONDS, Wiring

_RUNNER = """\
// Written by `habitus connect %s`.
import { execFile } from "node:child_process"

const COMMANDS = %s

// Gives one field of the hook's reply, by default the text for the model, or "" if there is none or anything fails.
const runHook = (event, fields, wanted = "additionalContext") =>
  new Promise((resolve) => {
    const [command, ...args] = COMMANDS[event]
    const child = execFile(command, args, { timeout: %d, windowsHide: true }, (_error, stdout) => resolve(stdout))
    child.stdin.on("error", () => {}).end(JSON.stringify(fields))
  })
    .then((stdout) => JSON.parse(stdout).hookSpecificOutput[wanted])
    .catch(() => "")

"""

_GUARD_RUNNER = """\
// Gives the reason to refuse a tool call, or "".
const runGuard = async (tool_name, tool_input, fields) =>
  ["bash", "edit", "multiedit", "write", "read", "grep", "patch", "apply_patch"].includes(tool_name)
    ? runHook("guard", { ...fields, tool_name, tool_input }, "permissionDecisionReason")
    : ""

"""


def javascript_plugin(wiring: Wiring, body: str, *events: HookEvent) -> str:
    """A module of `body`, which may call `runHook(event, fields)` for these events."""
    commands = json.dumps({event: wiring.hook_arguments(event) for event in events})
    return _RUNNER % (wiring.tool, commands, HOOK_TIMEOUT_SECONDS * 1000) + body


def guard_plugin(wiring: Wiring, body: str) -> str:
    """A module of `body`, which may call `runHook("prompt", fields)` and `runGuard(tool, arguments, fields)`."""
    commands = json.dumps({"prompt": wiring.hook_arguments("prompt"), "guard": wiring.guard_arguments()})
    return _RUNNER % (wiring.tool, commands, HOOK_TIMEOUT_SECONDS * 1000) + _GUARD_RUNNER + body
