"""The list of commands. A command's module is imported only when it runs or help is shown."""

from __future__ import annotations

from importlib import import_module
from typing import Any

COMMANDS: dict[str, dict[str, str]] = {
    "Start here": {
        "init": "init:init",
        "review": "review:review",
        "polish": "polish:polish",
    },
    "Learn": {
        "sync": "sync:sync",
        "import": "sync:import_",
        "reextract": "sync:reextract",
        "explain": "explain:explain",
        "demo": "demo:demo",
    },
    "Look": {
        "pack": "pack:pack",
        "list": "memories:list_",
        "show": "memories:show",
        "search": "memories:search",
        "why": "why:why",
        "report": "report:report",
        "journal": "journal:journal",
        "fork": "fork:fork",
    },
    "Carry on": {
        "handoff": "handoff:handoff",
        "share": "share:share",
    },
    "Correct": {
        "remember": "verdicts:remember",
        "accept": "verdicts:accept",
        "reject": "verdicts:reject",
        "edit": "verdicts:edit",
        "pin": "verdicts:pin",
        "unpin": "verdicts:unpin",
        "forget": "verdicts:forget",
        "move": "sync:move",
    },
    "Set up": {
        "connect": "connect:connect",
        "disconnect": "connect:disconnect",
        "guard": "guard:guard",
        "space": "space:space",
        "mcp": "mcp:mcp",
        "status": "status:status",
        "doctor": "status:doctor",
        "config": "config:config",
        "daemon": "daemon:daemon",
        "devices": "devices:devices",
        "uninstall": "uninstall:uninstall",
    },
    "Your data": {
        "pause": "privacy:pause",
        "resume": "privacy:resume",
        "purge": "privacy:purge",
        "export": "safekeeping:export",
        "backup": "safekeeping:backup",
        "restore": "safekeeping:restore",
        "key": "safekeeping:key",
    },
}
"""By help panel, each command's `module:name`: a function, or a Typer with commands of its own."""


def command_named(name: str) -> Any:
    module, attribute = next(panel[name] for panel in COMMANDS.values() if name in panel).split(":")
    return getattr(import_module(f"habitus.ui.cli.{module}"), attribute)
