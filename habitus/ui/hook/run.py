"""Answers one call of the hook."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from habitus.system.files import private_folder
from habitus.system.paths import Paths
from habitus.targets.hook import Call, Reply
from habitus.targets.hook_failures import clear_failure, record_failure
from habitus.ui.hook import capture, handoff, start
from habitus.ui.hook.call import is_built_in, parse_call


def respond(tool: str, event: str, home: str, stdin: bytes) -> str:
    """The line to print. A failure is recorded, and answered with the reply that lets the tool carry on."""
    call = parse_call(Paths(Path(home)), tool, event, stdin)
    reply = call.hook.reply(call)
    clear_failure(call.paths, tool, event)
    try:
        if (claimed := call.hook.claim(call)) and _is_served(claimed) and not os.environ.get("HABITUS_POLISHING"):
            call = claimed
            clear_failure(call.paths, call.tool, event)
            _note_run(call)
            reply = EVENTS[event](call) if event in EVENTS else reply
    except Exception as error:
        record_failure(call.paths, call.tool, event, error)
    return json.dumps(reply) + "\n"


def _is_served(call: Call) -> bool:
    """A built-in tool is served while it is connected. Any other program is served whenever it asks."""
    return call.paths.tool_packs(call.tool).is_dir() or (call.paths.packs.is_dir() and not is_built_in(call.tool))


def _note_run(call: Call) -> None:
    # On a full disk, or in a sandbox that only lets us read, the pack is still delivered.
    with suppress(OSError):
        (private_folder(call.paths.hook_runs) / Path(call.tool).name).touch(0o600)


def _give_context(call: Call) -> Reply:
    if starting := call.hook.as_start(call):
        return call.hook.reply(starting, start.context(starting), start.daily_line(starting))
    return call.hook.reply(call)


def _prompt(call: Call) -> Reply:
    try:
        from habitus.ui.hook import guard

        guard.note_prompt(call)
    except Exception as error:
        record_failure(call.paths, call.tool, "guard", error)
    if call.hook.captures_prompts:
        capture.save_prompt(call)
    return _give_context(call)


def _subagent(call: Call) -> Reply:
    return call.hook.reply(call, start.subagent_context(call))


def _compact(call: Call) -> Reply:
    call.hook.note_compaction(call)
    handoff.ask(call)
    return call.hook.reply(call)


EVENTS: dict[str, Callable[[Call], Reply]] = {
    "start": _give_context,
    "prompt": _prompt,
    "after-tool": _give_context,
    "subagent": _subagent,
    "compact": _compact,
}
"""What answers each `HookEvent`. One that is not here only lets the tool carry on."""
