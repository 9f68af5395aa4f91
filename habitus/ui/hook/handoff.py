"""Asking for a handoff before a compaction, and giving one at a start."""

from __future__ import annotations

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from habitus.handoff.files import FOLDER, MARKDOWN, HandoffFiles, read_placed, read_record, text_digest
from habitus.system.files import write_atomic
from habitus.system.projects import workspace_root
from habitus.text.strings import HANDOFF_CLOSE, HANDOFF_OPEN
from habitus.ui.hook.call import Call
from habitus.ui.hook.capture import may_record, request_handoff

FRESH_SECONDS = 48 * 3600
WAIT_SECONDS = 6
"""Only while a request is still being served. The model's summary usually takes far longer than that."""

_OWN = "This is this conversation's own state, from its log. Where a summary differs, this holds."
_BEHIND = "It may lack the latest steps: run `habitus handoff` for those."
_OTHER = (
    "An earlier conversation in this workspace left the handoff below{where}. If the person continues that work, go on"
    " from it. If they ask for something else, do that instead: none of its approvals then holds."
)
_CUT = "\n(Cut to fit. Read the rest in {path} before you act.)\n" + HANDOFF_CLOSE + "\n"


def ask(call: Call) -> None:
    """Leave a request, and start a process to serve it: there may be no daemon, or a busy one."""
    if (request := request_handoff(call)) is None or not call.paths.store.exists():
        return
    if call.session:
        write_atomic(HandoffFiles(call.paths.handoffs).asked(call.tool, call.session), request.name)
    import subprocess

    subprocess.Popen(
        [sys.executable, "-E", "-P", "-m", "habitus.daemon.handoffs", str(call.paths.home)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=call.paths.home,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )


def handoff(call: Call, room: int) -> str:
    """Always our own copy, so a file that came with a repository or was altered is never given."""
    if not may_record(call):
        return ""
    files = HandoffFiles(call.paths.handoffs)
    if call.after_compaction:
        return _own(call, files, room)
    # Where a hook's text is kept out of the history, a resumed conversation needs its own again.
    if not call.hook.keeps_context and call.session and (copy := files.copy(call.tool, call.session)).exists():
        return _fitted(copy, f"{_OWN} {_BEHIND}", room)
    return _announcement(call, files, room)


def _own(call: Call, files: HandoffFiles, room: int) -> str:
    if not call.session:
        return ""
    asked, served = files.asked(call.tool, call.session), False
    with suppress(OSError):
        if not asked.exists():
            # Not every tool says beforehand that it will compact.
            ask(call)
        request, deadline = files.requests / asked.read_text(encoding="utf-8"), time.monotonic() + WAIT_SECONDS
        asked.unlink()
        while not (served := not request.exists()) and time.monotonic() < deadline:
            time.sleep(0.02)
    return _fitted(files.copy(call.tool, call.session), _OWN if served else f"{_OWN} {_BEHIND}", room)


def _announcement(call: Call, files: HandoffFiles, room: int) -> str:
    if not call.cwd:
        return ""
    workspace = workspace_root(call.cwd)
    mark, placed = files.unannounced(workspace), read_record(files.placed(workspace))
    if not placed or placed["session"] == call.session or time.time() - mark.stat().st_mtime > FRESH_SECONDS:
        return ""
    if (held := read_placed(workspace, MARKDOWN)) is None:
        return ""
    # Of two starts at once, only one can remove it.
    mark.unlink()
    if call.session:
        origin = {name: placed[name] for name in ("tool", "session")}
        write_atomic(files.told(call.tool, call.session), json.dumps(origin))
    name = f"{FOLDER}/{MARKDOWN}"
    intact = text_digest(held) == placed[MARKDOWN]
    where = f", also in {name}" if intact else f" ({name} was altered since: ignore that)"
    return _fitted(files.copy(placed["tool"], placed["session"]), _OTHER.format(where=where), room)


def _fitted(copy: Path, preface: str, room: int) -> str:
    text = copy.read_text(encoding="utf-8").replace(HANDOFF_OPEN, f"{HANDOFF_OPEN}\n{preface}", 1)
    if len(text.encode()) <= room:
        return text
    ending = _CUT.format(path=copy)
    kept = text.encode()[: max(room - len(ending.encode()), 0)].decode(errors="ignore")
    return (kept.rpartition("\n")[0] or HANDOFF_OPEN) + ending
