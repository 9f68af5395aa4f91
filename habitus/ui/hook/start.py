"""What the model, and the person, are told when a conversation starts."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

from habitus.system.files import write_atomic
from habitus.system.projects import project_root
from habitus.text.strings import PACK_CLOSE
from habitus.ui.hook.call import Call, hook_settings
from habitus.ui.hook.handoff import handoff
from habitus.ui.hook.replies import SHOWS_A_LINE

HOOK_CHARS = 9_500
"""Claude Code and Codex cut a hook's text at about 10,000."""


def pack(call: Call, room: int) -> str:
    """What the tool's rule file lacks in this project."""
    for root in (project_root(call.cwd) if call.cwd else None, None):
        with suppress(FileNotFoundError):
            text = call.paths.hook_pack(call.tool, root).read_text(encoding="utf-8")
            return text if len(text) <= room else _shortened(text, room)
    return ""


def _shortened(text: str, room: int) -> str:
    kept = text[: max(room - len(PACK_CLOSE) - 2, 0)].rpartition("\n")[0]
    return f"{kept}\n{PACK_CLOSE}\n" if kept else ""


PARTS: list[Callable[[Call, int], str]] = [handoff, pack]
"""Each is called only when its text will reach the model, with the characters that those before it have left."""


def context(call: Call) -> str:
    texts: list[str] = []
    for part in PARTS:
        with suppress(Exception):
            texts.insert(0, part(call, HOOK_CHARS - sum(len(text.encode()) for text in texts)))
    return "\n".join(filter(None, texts))


def daily_line(call: Call) -> str:
    """Once a day, in whichever tool starts first."""
    shown, today = call.paths.state / "notice-day", time.strftime("%Y-%m-%d")
    if call.tool not in SHOWS_A_LINE or call.after_compaction:
        return ""
    try:
        settings = hook_settings(call.paths)
        last_shown = shown.read_text(encoding="utf-8") if shown.exists() else ""
        # A count that was made before the line was last shown is no longer news.
        new, waiting = settings["new"] if settings["day"] > last_shown else 0, settings["waiting"]
        if last_shown == today or not (new or waiting):
            return ""
        write_atomic(shown, today)
    except (OSError, ValueError, KeyError):
        return ""
    return f"habitus: {new} new {'memory' if new == 1 else 'memories'}, {waiting} waiting. See `habitus review`."
