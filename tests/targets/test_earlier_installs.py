"""What an earlier release wrote into tools' settings and services, and what plug-ins import, still works."""

import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests.support.connected import Machine
from tests.support.memories import memory

pytestmark = [pytest.mark.slow, pytest.mark.windows]

INSTALLED = json.loads((Path(__file__).parent / "installed/0.1.0.json").read_text(encoding="utf-8"))
DECISION = "We chose PostgreSQL."
PLUGIN_NAMES = {
    "habitus.model": "Event",
    "habitus.places": "Places",
    "habitus.sources.base": "Batch Cursor Source UnreadableLogError",
    "habitus.targets.base": "Target",
    "habitus.targets.edits": "Edit JsonDefault JsonEntry JsonItem OwnFile PackBlock TomlTable YamlItem",
    "habitus.targets.wiring": "HookEvent Wiring",
}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="these files were written for a POSIX system")


@pytest.fixture
def machine(home):
    machine = Machine(home)
    for name, text in INSTALLED["files"].items():
        machine.write(name, text.replace("{home}", str(home)).replace("{python}", sys.executable))
    return machine


@posix_only
@pytest.mark.parametrize(
    ("file", "event"),
    [
        (".claude/settings.json", "start"),
        (".codex/hooks.json", "start"),
        (".gemini/settings.json", "prompt"),
        (".qwen/settings.json", "start"),
        (".copilot/hooks/habitus.json", "start"),
        (".cursor/hooks.json", "start"),
        (".trae/hooks.json", "start"),
        ("Documents/Cline/Hooks/TaskStart", "start"),
    ],
)
def test_an_installed_hook_gives_the_project(machine, home, file, event):
    assert machine.publish(memory(DECISION, home / "shop")) == []
    [command] = re.findall(rf'{re.escape(sys.executable)}[^"\n]* {event} [^"\n]*', machine.read(file))
    stdin = json.dumps({"session_id": "s", "cwd": str(home / "shop")})
    assert (
        DECISION in subprocess.run(command, shell=True, input=stdin, capture_output=True, text=True, check=True).stdout
    )


@posix_only
def test_its_connections_can_be_renewed_and_undone(machine):
    machine.connect(*machine.connections.connected())
    assert not any(state.problems for state in machine.connections.states().values())
    assert (machine.connections.disconnect_all(), machine.theirs()) == ([], {})


def test_the_command_of_an_installed_service_is_still_understood():
    command = [sys.executable, *INSTALLED["service"][1:], "--env=HABITUS_PACK__BUDGET=600", "--help"]
    assert "daemon run" in subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.parametrize("module", PLUGIN_NAMES)
def test_what_plug_ins_import_stays(module):
    assert set(PLUGIN_NAMES[module].split()) <= vars(import_module(module)).keys()
