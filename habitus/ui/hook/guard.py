"""The before-tool hook: `python -m habitus.ui.hook.guard TOOL HOME`.

It runs before every command and edit, so it has an entry of its own that imports little. It always exits 0: another
status would deny the call.
"""

from __future__ import annotations

import os
import sys

from habitus.guard.records import GuardFiles, Permissions
from habitus.guard.rulebook import reason
from habitus.guard.steps import steps_of_call
from habitus.system.quick_json import dumps, loads
from habitus.targets.before_tool import is_injected, protocol_of, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from habitus.targets.hook import Call


def respond(tool: str, home: str, stdin: bytes) -> str:
    """What to print. A failure is recorded for `doctor`, and lets the call go on."""
    try:
        return _verdict(tool, GuardFiles(home), stdin) or protocol_of(tool).silence
    except Exception as error:
        from pathlib import Path

        from habitus.system.paths import Paths
        from habitus.targets.hook_failures import record_failure

        record_failure(Paths(Path(home)), tool, "guard", error)
        return protocol_of(tool).silence


def note_prompt(call: Call) -> None:
    """Work out what the person's new prompt allows. The ordinary hook calls this."""
    files = GuardFiles(call.paths.home)
    if call.session and call.prompt and not is_injected(call.prompt) and (rulebook := files.rulebook()):
        before = files.permissions(call.session) or Permissions()
        reply = protocol_of(call.tool).last_said(call.transcript or "", "assistant")
        files.save_permissions(call.session, before.after(call.prompt, rulebook, reply))


def _verdict(tool: str, files: GuardFiles, stdin: bytes) -> str:
    fields = loads(stdin.decode(errors="replace"))
    if not isinstance(fields, dict) or not (protocol := protocol_of(tool).for_call(fields)).claims(fields):
        return ""
    action, subject, named_folder = protocol.action(fields)
    if not subject or not (rulebook := files.rulebook()):
        return ""
    opened = protocol.opened_folder(fields)
    here = text_in(fields, "cwd") or opened or os.getcwd()
    stops = rulebook.stops(steps_of_call(action, subject, os.path.join(here, named_folder)), opened or here)
    if not stops:
        return ""
    session = text_in(fields, "conversation_id", "session_id", "sessionId")
    permissions = files.permissions(session) if session else None
    if permissions is None:
        # The guard was connected after this conversation's last prompt.
        transcript = text_in(fields, "transcript_path", "transcriptPath")
        prompt = protocol.last_said(transcript, "user")
        permissions = Permissions().after(prompt, rulebook, "")
    if not (stops := [stop for stop in stops if stop.check.what not in permissions.allowed]):
        return ""
    files.note_stops(stops, tool, session, text_in(fields, "tool_use_id"))
    if stops[0].answer == "ask" and protocol.can_ask:
        return dumps(protocol.stop("ask", reason(stops, to_person=True)))
    if session and stops[0].answer == "ask":
        permissions.waiting += [stop.check.what for stop in stops]
        files.save_permissions(session, permissions)
    return dumps(protocol.stop("deny", reason(stops)))


if __name__ == "__main__":
    try:
        sys.stdout.write(respond(sys.argv[1], sys.argv[2], sys.stdin.buffer.read()))
        sys.stdout.flush()
    finally:
        os._exit(0)
