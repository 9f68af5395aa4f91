"""The JavaScript by which a plug-in of ours runs the hook, for tools whose hooks are plug-ins."""

from __future__ import annotations

import json

from habitus.targets.hook import HookEvent
from habitus.targets.wiring import HOOK_TIMEOUT_SECONDS, Wiring

_RUNNER = """\
// Written by `habitus connect %s`.
import { execFile } from "node:child_process"

const COMMANDS = %s

// Gives the text for the model, or "" if there is none or anything fails.
const runHook = (event, fields) =>
  new Promise((resolve) => {
    const [command, ...args] = COMMANDS[event]
    const child = execFile(command, args, { timeout: %d, windowsHide: true }, (_error, stdout) => resolve(stdout))
    child.stdin.on("error", () => {}).end(JSON.stringify(fields))
  })
    .then((stdout) => JSON.parse(stdout).hookSpecificOutput.additionalContext)
    .catch(() => "")

"""


def javascript_plugin(wiring: Wiring, body: str, *events: HookEvent) -> str:
    """A module of `body`, which may call `runHook(event, fields)` for these events."""
    commands = json.dumps({event: wiring.hook_arguments(event) for event in events})
    return _RUNNER % (wiring.tool, commands, HOOK_TIMEOUT_SECONDS * 1000) + body
