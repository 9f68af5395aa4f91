"""Answering one call."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from habitus.system.files import private_folder
from habitus.system.paths import Paths
from habitus.ui.hook import capture as drops
from habitus.ui.hook import handoff, sessions, start
from habitus.ui.hook.call import Call
from habitus.ui.hook.replies import reply

CAPTURES_PROMPTS = frozenset({"trae"})


def respond(tool: str, event: str, home: str, stdin: bytes) -> str:
    call = Call.parse(Paths(Path(home)), tool, event, stdin)
    answer = reply(call)
    with suppress(Exception):
        if not call.foreign and (call.paths.packs / call.tool).is_dir():
            answer = _serve(call)
    return json.dumps(answer) + "\n"


def _serve(call: Call) -> dict[str, Any]:
    # On a full disk, or in a sandbox that only lets us read, the pack is still delivered.
    with suppress(OSError):
        (private_folder(call.paths.hook_runs) / call.tool).touch(0o600)
    if call.event == "compact":
        sessions.note_compaction(call)
        handoff.ask(call)
    elif call.event == "prompt" and call.tool in CAPTURES_PROMPTS:
        drops.spool_prompt(call)
    elif call.event in ("start", "prompt") and (starting := sessions.as_start(call)):
        return reply(starting, start.context(starting), start.daily_line(starting))
    return reply(call)
