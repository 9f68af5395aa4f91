"""`status` and `doctor`."""

from __future__ import annotations

import typer

from habitus.core import health
from habitus.core.facade import Habitus
from habitus.system.paths import Paths
from habitus.ui.cli.output import JsonFlag, counted, local_time, show, show_json, show_table


def status(as_json: JsonFlag = False) -> None:
    """Show what has been read from each tool, what is connected, and anything that is wrong."""
    with Habitus() as habitus:
        state = health.status(habitus)
    if as_json:
        show_json(state)
        return
    key = "in the keyring" if state.key == "keyring" else "in a file beside it, since there is no keyring"
    show(f"Store:    {state.home} (its key is {key})")
    show(f"Memories: {state.memories['active']} active, {state.memories['candidate']} to review")
    if state.backlog:
        show(f"Backlog:  {counted(state.backlog, 'message')} not yet extracted from")
    show(f"Daemon:   {f'running as process {state.daemon.pid}' if state.daemon.running else 'not running'}")
    if state.daemon.suggestions:
        show(f"Pruning:  {counted(state.daemon.suggestions, 'suggestion')} in `habitus review`")
    for device in state.devices:
        if not device.this_machine:
            news = "left" if device.left else "last heard from"
            show(f"Device:   {device.name}, {news} {local_time(device.last_heard)}")
    show(f"Backup:   {local_time(state.last_backup)}\n")
    found = {name: tool for name, tool in state.tools.items() if tool.found or tool.connected}
    if found:
        show_table(
            ("tool", "files", "typed", "last read", "connected", "hook last ran"), map(_row, found, found.values())
        )
    for name, tool in found.items():
        for reason, count in tool.skipped.items():
            show(f"{name}: skipped {count}: {reason}")
        if tool.limitation:
            show(f"{name}: {tool.limitation}")
    show(f"Not found: {', '.join(name for name in state.tools if name not in found and name != 'feed') or 'none'}")
    for warning in state.warnings:
        show(f"\nWarning: {warning}")


def doctor(as_json: JsonFlag = False) -> None:
    """Check the key, store, index, model, service and connections. Exits 1 on a fault."""
    from habitus.daemon.doctor import examine

    checks = []
    for check in examine(Paths.locate()):
        checks.append(check)
        if not as_json:
            show(f"{check.result:<8} {check.name:<12} {check.detail}")
    if as_json:
        show_json(checks)
    raise typer.Exit(any(check.result == "fault" for check in checks))


def _row(name: str, tool: health.ToolStatus) -> tuple[object, ...]:
    last_read = "excluded" if tool.excluded else local_time(tool.last_read)
    hook = local_time(tool.hook_last_ran) if tool.connected else ""
    return name, tool.files, tool.messages, last_read, "yes" if tool.connected else "no", hook
