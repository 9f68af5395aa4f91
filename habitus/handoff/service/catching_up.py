"""Reading just the logs that one project's handoff needs."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pathlib import Path

from habitus.context import Context
from habitus.ingest.importer import Log, LogImporter, enabled_sources
from habitus.system.clock import now
from habitus.system.projects import project_root

_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.){1,2000}+")')
_EDGE_BYTES = 32 << 10


def catch_up(
    context: Context,
    project: str,
    *,
    tool: str | None = None,
    session: str | None = None,
    transcript: Path | None = None,
) -> None:
    """Read the project's latest conversation, or the one whose id starts with `session`, to its last line."""
    if context.paths.paused.exists():
        return
    importer, journal = LogImporter(context, Path(project)), context.store.journal
    importer.read_captured_prompts()
    sources = enabled_sources(context)
    logs = importer.changed_logs([source for source in sources if source.name == tool] or sources)
    if session and (named := [log for log in logs if session in str(log.path) or log.path == transcript]):
        for log in named:
            importer.read(log)
        return
    if transcript and any(context.store.logs.stamp(source.name, transcript) for source in sources):
        return
    root_of, horizon = cache(project_root), 0.0
    for log in reversed(logs):
        if log.modified < horizon:
            break
        folders = _folders_named(log)
        if folders and project not in map(root_of, folders):
            continue
        importer.read(log)
        found = journal.conversations(projects=[project], session=session or "", limit=20)
        if latest := next((each for each in found if tool in (None, each.tool)), None):
            # A log that was last written before this conversation began is neither later nor a part of it.
            horizon = min(latest.first_at, now() - timedelta(days=1)).timestamp()


def _folders_named(log: Log) -> set[str]:
    """The working folders at both ends of a JSON Lines log. Empty if it does not say."""
    folders: set[str] = set()
    if log.path.suffix == ".jsonl":
        with suppress(OSError, ValueError), log.path.open("rb") as file:
            edges = file.read(_EDGE_BYTES)
            file.seek(max(log.size - _EDGE_BYTES, len(edges)))
            folders = set(map(json.loads, set(_CWD.findall(edges + file.read(_EDGE_BYTES)))))
    return {folder for folder in folders if os.path.isabs(folder) and "\0" not in folder}
