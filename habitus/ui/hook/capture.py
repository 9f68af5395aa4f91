"""The small files that a hook leaves for habitus to pick up."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping
from pathlib import Path

from habitus.handoff.files import HandoffFiles
from habitus.system.files import write_atomic
from habitus.system.projects import matches_any, project_root
from habitus.targets.hook import Call
from habitus.ui.hook.call import hook_settings


def request_handoff(call: Call) -> Path | None:
    """Leave a request for this conversation's handoff, and return its file."""
    request = {"tool": call.tool, "session": call.session, "cwd": call.cwd, "transcript": call.transcript}
    return _leave(HandoffFiles(call.paths.handoffs).requests, ".json", request) if may_record(call) else None


def save_prompt(call: Call) -> None:
    """Save the prompt, redacted, as a line of the feed. For a tool whose own history cannot be read."""
    if not (call.prompt and may_record(call)):
        return
    from datetime import UTC, datetime

    from habitus.text.redact import redact

    message = {
        "tool": call.tool,
        "session": call.session or "unknown",
        "at": datetime.now(UTC).isoformat(),
        "role": "human",
        "text": redact(call.prompt.encode(errors="replace").decode())[0],
        "project": call.cwd,
    }
    _leave(call.paths.captured_prompts, ".jsonl", message)


def may_record(call: Call) -> bool:
    """Whether no pause or exclusion covers the call. Raises if the exclusions cannot be read."""
    settings = hook_settings(call.paths)
    if call.paths.paused.exists() or call.tool in settings["exclude_tools"]:
        return False
    folders = [call.cwd, project_root(call.cwd)] if call.cwd else []
    return not any(matches_any(folder, settings["exclude_folders"]) for folder in folders)


def _leave(folder: Path, suffix: str, content: Mapping[str, object]) -> Path:
    path = folder / f"{time.time_ns()}-{os.getpid()}{suffix}"
    write_atomic(path, json.dumps(content) + "\n")
    return path
