"""What the model, and the person, are told when a conversation starts."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

from habitus.system.files import write_atomic
from habitus.system.git import remote_of
from habitus.system.projects import project_root
from habitus.system.spaces import Spaces
from habitus.targets.hook import Call
from habitus.targets.hook_failures import record_failure
from habitus.text.strings import PACK_CLOSE
from habitus.ui.hook.call import hook_settings
from habitus.ui.hook.handoff import handoff

HOOK_CHARS = 9_500
"""Claude Code and Codex cut a hook's text at about 10,000."""


def pack(call: Call, room: int) -> str:
    """What the tool's rule file lacks in this project. A tool that is not connected gets the whole pack."""
    tool = call.tool if call.paths.tool_packs(call.tool).is_dir() else None
    root = project_root(call.cwd) if call.cwd else None
    # A new clone, or a renamed one, is known only by its remote until a conversation there has been read.
    names = [root, remote_of(root), _space_of(call, root)] if root else []
    for name in (*filter(None, names), None):
        with suppress(FileNotFoundError):
            return _fitted(call.paths.hook_pack(tool, name).read_text(encoding="utf-8"), room)
    return ""


def _space_of(call: Call, root: str) -> str | None:
    try:
        return Spaces(hook_settings(call.paths).get("spaces")).realm(root)
    except (OSError, ValueError):
        return None


def _fitted(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    kept = text[: max(room - len(PACK_CLOSE) - 2, 0)].rpartition("\n")[0]
    return f"{kept}\n{PACK_CLOSE}\n" if kept else ""


PARTS: list[Callable[[Call, int], str]] = [handoff, pack]
"""Each is called only when its text will reach the model, with the characters that those before it have left."""


def context(call: Call) -> str:
    """The text for the model. A part that fails costs only itself."""
    texts: list[str] = []
    for part in PARTS:
        try:
            texts.insert(0, part(call, HOOK_CHARS - sum(len(text.encode()) for text in texts)))
        except FileNotFoundError:
            continue  # That part has nothing to give.
        except Exception as error:
            record_failure(call.paths, call.tool, call.event, error)
    return "\n".join(filter(None, texts))


def subagent_context(call: Call) -> str:
    """The pack for a sub-agent. It gets no handoff: its task is the one that its parent gives it."""
    local = pack(call, HOOK_CHARS)
    general = call.paths.tool_packs(call.tool) / "user.md"
    if call.hook.subagent_has_rules(call) or not general.exists():
        return local
    return _fitted(general.read_text(encoding="utf-8"), HOOK_CHARS - len(local)) + local


def daily_line(call: Call) -> str:
    """The line that tells the person what is new: once a day, in whichever tool starts first."""
    shown, today = call.paths.state / "notice-day", time.strftime("%Y-%m-%d")
    if not call.hook.shows_notices or call.after_compaction:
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
