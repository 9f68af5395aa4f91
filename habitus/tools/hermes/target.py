"""Hermes: a small plug-in that brings the pack.

Other people can write to it on chat channels. So it gets no rule file and no MCP server, which would serve them too.
"""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, OwnFile, YamlEntry
from habitus.targets.wiring import HOOK_TIMEOUT_SECONDS, Wiring
from habitus.text.strings import HANDOFF_OPEN, PACK_OPEN
from habitus.tools.hermes.places import OWN_SCREENS, VARIABLES, hermes_home

_MANIFEST = "name: habitus\nversion: 1.0.0\ndescription: Gives the model your habitus pack.\n"
_PLUGIN = """\
# Written by `habitus connect hermes`.
import json
import os
import subprocess

COMMAND = %s
OWN_SCREENS = %s
MARKS = %s


def context(session_id="", conversation_history=(), platform="", **_):
    sent = [str(each.get("api_content") or each.get("content")) for each in conversation_history]
    if platform not in OWN_SCREENS or any(mark in text for text in sent for mark in MARKS):
        return None
    compacted = any(text.startswith("[CONTEXT COMPACTION") for text in sent)
    folder = os.path.abspath(os.environ.get("TERMINAL_CWD") or ".")
    fields = {"session_id": session_id, "cwd": folder, "source": "compact" if compacted else "startup"}
    try:
        done = subprocess.run(COMMAND, input=json.dumps(fields).encode(), capture_output=True, timeout=%d)
        return {"context": json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]}
    except (OSError, ValueError, KeyError, subprocess.TimeoutExpired):
        return None


def register(ctx):
    ctx.register_hook("pre_llm_call", context)
"""


class Hermes(Target):
    name = "hermes"
    title = "Hermes"
    variables = VARIABLES
    has_rule_file = False
    has_start_hook = True
    shell_variables = ("HERMES_SESSION_ID",)
    session_variable = "HERMES_SESSION_ID"
    project_rules = (".hermes.md",)

    def folders(self, places: Places) -> list[Path]:
        return [hermes_home(places)]

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder = hermes_home(wiring.places)
        values = (wiring.hook_arguments("start"), OWN_SCREENS, (PACK_OPEN, HANDOFF_OPEN))
        return [
            OwnFile(folder / "plugins/habitus/plugin.yaml", _MANIFEST),
            OwnFile(folder / "plugins/habitus/__init__.py", _PLUGIN % (*map(ascii, values), HOOK_TIMEOUT_SECONDS)),
            YamlEntry(folder / "config.yaml", ("plugins", "enabled"), "habitus", is_item=True),
        ]

    def notes(self, wiring: Wiring) -> list[str]:
        return ["It gets the pack at its own screens, and never on a chat channel, where others may write."]

    def memory_files(self, places: Places) -> list[tuple[Path, Path | None]]:
        return [(hermes_home(places) / "memories/USER.md", None)]
