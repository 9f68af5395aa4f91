"""Whether a call starts a conversation, for tools whose start event does not say.

Theirs is not fired after a compaction, or is fired on every prompt, so their prompt event is hooked as well and
a mark is kept for each conversation.
"""

from __future__ import annotations

import mmap
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from habitus.system.files import write_atomic
from habitus.ui.hook.call import Call

TRACKED = frozenset({"gemini", "copilot", "copilot-cli", "cursor", "cline"})
COMPACTED = "compacted"


def note_compaction(call: Call) -> None:
    if call.tool in TRACKED and call.session:
        write_atomic(_mark(call), COMPACTED)


def as_start(call: Call) -> Call | None:
    """The call, with its true `source`, if the model should now be given its context."""
    if call.tool not in TRACKED or not call.session:
        return call if call.event == "start" and call.tool != "gemini" else None
    mark = _mark(call)
    state = mark.read_text(encoding="utf-8") if mark.exists() else ""
    if call.tool == "gemini" and call.event == "start":
        # Text given here joins a headless prompt, which the next resume then drops. The first prompt carries it.
        if state != COMPACTED:
            mark.unlink(missing_ok=True)
        return None
    # A mark holds how much of Gemini's transcript was searched: nothing else tells of its automatic compression.
    searched, compressed = _search(call.transcript, state) if call.tool == "gemini" else (0, False)
    with suppress(OSError):
        write_atomic(mark, str(searched))
    if state == COMPACTED or compressed:
        return call._replace(source="compact")
    return call if not state or call.source in ("resume", "clear", "compact") else None


def _mark(call: Call) -> Path:
    return call.paths.hook_sessions / sha256(ascii((call.tool, call.session)).encode()).hexdigest()[:24]


def _search(transcript: str | None, state: str) -> tuple[int, bool]:
    try:
        with open(transcript or "", "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return len(data), state.isdigit() and data.find(b"<state_snapshot>", int(state)) >= 0
    except (OSError, ValueError):
        return 0, False
