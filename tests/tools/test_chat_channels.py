"""Tools that serve chat channels give the pack only where the person alone is present."""

import json
import runpy
import shutil
import subprocess

import pytest

from tests.support.connected import Machine
from tests.support.memories import memory

pytestmark = [pytest.mark.slow, pytest.mark.windows]

BRIEF = "Keep answers short."


@pytest.fixture
def machine(home):
    machine = Machine(home)
    machine.connect("hermes", "openclaw")
    machine.publish(memory(BRIEF))
    assert all(path.is_relative_to(machine.paths.home) for path in machine.holding(BRIEF))
    return machine


def test_hermes(machine, home):
    context = runpy.run_path(str(home / ".hermes/plugins/habitus/__init__.py"))["context"]
    given = context(session_id="s", platform="cli")["context"]
    assert BRIEF in given
    assert context(session_id="s", platform="cli", conversation_history=[{"api_content": given}]) is None
    assert context(session_id="s", platform="telegram") is None


@pytest.mark.skipif(not shutil.which("node"), reason="it needs Node.js")
def test_openclaw(machine, home):
    calls = [{"sessionId": "a", "channel": "webchat"}, {"sessionId": "a", "channel": "telegram"}, {"trigger": "cron"}]
    script = f"""import plugin from "{(home / ".openclaw/extensions/habitus/index.js").as_uri()}"
        plugin.register({{ on: async (_, hook) => {{
          for (const ctx of {json.dumps(calls)}) console.log(JSON.stringify((await hook({{}}, ctx)) ?? null))
        }} }})"""
    done = subprocess.run(["node", "--input-type=module", "-e", script], capture_output=True, text=True, check=True)
    assert [BRIEF in line for line in done.stdout.splitlines()] == [True, False, False]
