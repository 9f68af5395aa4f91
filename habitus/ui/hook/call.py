"""Turns the hook's arguments and input into a `Call`."""

from __future__ import annotations

import json
import os
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from habitus.system.files import decode
from habitus.system.paths import Paths
from habitus.targets.before_tool import text_in
from habitus.targets.hook import Call as Call
from habitus.targets.hook import Hook


def parse_call(paths: Paths, tool: str, event: str, stdin: bytes) -> Call:
    try:
        # Cursor on Windows sends two byte-order marks.
        fields = json.loads(decode(stdin, "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        fields = None
    fields, hook = fields if isinstance(fields, dict) else {}, _hook_of(tool)
    cwd = _text(fields, "cwd", "workspace_roots", "workspaceRoots", "workspacePaths")
    if cwd and os.name == "nt" and cwd[:1] == "/" and cwd[2:3] == ":":
        cwd = cwd[1:]
    return Call(
        paths,
        hook,
        tool,
        event,
        fields,
        session=_text(
            fields, "conversation_id", "conversationId", "session_id", "sessionId", "taskId", "trajectory_id"
        ),
        cwd=cwd or (os.getcwd() if hook.runs_in_project else None),
        transcript=_text(fields, "transcript_path", "transcriptPath"),
        source=_text(fields, "source"),
        prompt=_text(fields, "prompt"),
    )


def is_built_in(tool: str) -> bool:
    """Whether the tool has a folder in `habitus/tools`. Entry points would say too, but take long to read."""
    return tool.replace("-", "_").isidentifier() and find_spec(_package(tool)) is not None


def hook_settings(paths: Paths) -> dict[str, Any]:
    """The counts and exclusions, as they were when the packs were last written."""
    settings: dict[str, Any] = json.loads(paths.hook_settings.read_bytes())
    return settings


def _package(tool: str) -> str:
    return f"habitus.tools.{tool.replace('-', '_')}"


def _hook_of(tool: str) -> Hook:
    module = f"{_package(tool)}.hook"
    hook: Hook = import_module(module).HOOK if is_built_in(tool) and find_spec(module) else Hook()
    return hook


def _text(fields: dict[str, Any], *names: str) -> str | None:
    return text_in(fields, *names) or None
