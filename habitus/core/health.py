"""How things stand, for `status` and the TUI's overview. Nothing here changes anything."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import Field

from habitus.context import Context
from habitus.core.privacy import paused_since
from habitus.ingest.exclusions import EXCLUDED, TRACKED
from habitus.ingest.importer import roots_of
from habitus.ingest.settings_check import check_sources
from habitus.model import Record
from habitus.sources.registry import all_sources, broken_plugins
from habitus.store.backups import backups, made_at
from habitus.store.db.locks import is_held
from habitus.store.keys.key import key_location
from habitus.store.keys.pairing import load_pairing
from habitus.store.tables.logs import LogState
from habitus.system.paths import Paths
from habitus.version import VERSION

DAEMON_LOCK = "daemon"
_UNEXPLAINED_BYTES = 1_000
_SILENT_BYTES = 20_000


class DaemonState(Record):
    running: bool = False
    pid: int | None = None
    started_at: datetime | None = None
    problems: dict[str, str] = Field(default_factory=dict)
    """By the job that met each."""
    suggestions: int = 0


class ToolStatus(Record):
    found: bool
    excluded: bool
    files: int
    last_read: datetime | None
    messages: int
    skipped: dict[str, int]
    connected: bool
    hook_last_ran: datetime | None
    limitation: str | None


class DeviceStatus(Record):
    id: str
    name: str
    this_machine: bool
    last_heard: datetime | None
    left: bool


class Status(Record):
    version: str
    home: str
    key: str
    paused_since: datetime | None
    daemon: DaemonState
    memories: dict[str, int]
    backlog: int
    last_backup: datetime | None
    tools: dict[str, ToolStatus]
    devices: list[DeviceStatus]
    warnings: list[str]


def daemon_file(paths: Paths) -> Path:
    return paths.state / "daemon.json"


def daemon_state(paths: Paths) -> DaemonState:
    if not is_held(paths, DAEMON_LOCK):
        return DaemonState()
    with suppress(OSError, ValueError):
        return DaemonState.model_validate_json(daemon_file(paths).read_bytes())
    return DaemonState(running=True)


def devices(paths: Paths) -> list[DeviceStatus]:
    pairing = load_pairing(paths)
    return (
        [
            DeviceStatus(
                id=key, name=member.name, this_machine=key == pairing.me, last_heard=member.heard, left=member.left
            )
            for key, member in pairing.members.items()
        ]
        if pairing
        else []
    )


def status(context: Context) -> Status:
    store, paths = context.store, context.paths
    tools, warnings = _tools(context)
    daemon, paused = daemon_state(paths), paused_since(context)
    if not daemon.running:
        warnings.append("The daemon is not running, so only `habitus sync` reads logs. Run `habitus daemon install`.")
    warnings += daemon.problems.values()
    if store.polishing.waiting():
        warnings.append("A result of `habitus polish` waits for you in `habitus review`.")
    if paused:
        warnings.append("habitus is paused. `habitus resume` ends the pause.")
    for event in filter(None, map(store.journal.get, store.backlog.set_aside()[:20])):
        warnings.append(
            f"A message made the extractor fail and was set aside ({event.tool}, conversation {event.session}, "
            f"{event.at:%Y-%m-%d %H:%M} UTC). `habitus reextract` tries it again."
        )
    counts = store.memories.counts()
    return Status(
        version=VERSION,
        home=str(paths.home),
        key=key_location(paths),
        paused_since=paused,
        daemon=daemon,
        memories={name: counts.get(name, 0) for name in ("active", "candidate", "superseded", "rejected")},
        backlog=len(store.backlog),
        last_backup=max(map(made_at, backups(paths)), default=None),
        tools=tools,
        devices=devices(paths),
        warnings=warnings,
    )


def _tools(context: Context) -> tuple[dict[str, ToolStatus], list[str]]:
    sources, connections, places = all_sources(), context.connections.states(), context.places()
    logs, typed = context.store.logs.by_source(), context.store.journal.typed_by_tool()
    settings = context.settings.sources
    tools = {}
    warnings = [f"The source plug-in {name} is broken: {why}" for name, why in broken_plugins().items()]
    for name in dict.fromkeys([*sources, *connections, *typed]):
        source, connection, states = sources.get(name), connections.get(name), logs.get(name, {})
        has_logs = source is not None and any(map(os.path.exists, roots_of(source, context, places)))
        skipped = sum((Counter(state.skipped) for state in states.values()), Counter[str]())
        skipped.update(state.problem for state in states.values() if state.problem)
        tools[name] = ToolStatus(
            found=has_logs or name in typed or bool(connection and connection.found),
            excluded=name in settings.exclude_tools,
            files=len(states),
            last_read=max((state.read_at for state in states.values() if state.read_at), default=None),
            messages=typed.get(name, 0),
            skipped=dict(skipped),
            connected=bool(connection and connection.connected),
            hook_last_ran=connection.hook_last_ran if connection else None,
            limitation=source.limitation if source else None,
        )
        warnings += [f"{name}: {warning}" for warning in log_warnings(name, states)]
        if connection:
            warnings += [f"{name}: {each}" for each in (*connection.problems, connection.awaiting) if each]
    warnings += [line for lines in check_sources(context) for line in lines]
    return tools, warnings


def log_warnings(tool: str, states: dict[Path, LogState]) -> list[str]:
    """The tool's logs that could not be read, and whether its format seems to have changed."""
    failed = {path: state.problem for path, state in states.items() if state.problem not in (None, EXCLUDED, TRACKED)}
    warnings = [f"{path}: {problem}" for path, problem in list(failed.items())[:5]]
    # Only the latest log tells whether the format of today is understood.
    # An editor's database grows without any chat.
    chats = [path for path, state in states.items() if not state.problem and path.suffix != ".vscdb"]
    if source := all_sources().get(tool):
        chats = [path for path in chats if not source.is_prompt_list(path)]
    path = max(chats, key=lambda path: states[path].modified, default=None)
    if path and _is_silent(states[path]):
        warnings.append(f"{path} has grown but gives no typed message. The format may have changed; upgrade habitus.")
    return warnings


def _is_silent(state: LogState) -> bool:
    if state.prompts:
        return state.silent_bytes > _SILENT_BYTES
    return state.replies > 0 or state.size > _UNEXPLAINED_BYTES
