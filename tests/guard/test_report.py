import json
from datetime import timedelta

import pytest

from habitus.guard import deliveries
from habitus.ui.hook import guard
from tests.support.claude_log import START
from tests.support.in_process import run
from tests.support.records import event, say

RULE = "Use pnpm, not npm."


def ran(habitus, command, day, tool="claude-code", prompt="Fix the build", result="", **more):
    events = [
        event(prompt, day, tool=tool),
        event(command, day, role="tool_call", tool=tool, action="command", call="c", **more),
        event(result, day, role="tool_result", tool=tool, call="c"),
    ]
    with habitus.store.db.writing():
        habitus.store.journal.add(events, extract=False)


@pytest.fixture
def connect_on_day_5(monkeypatch):
    monkeypatch.setattr(deliveries, "now", lambda: START + timedelta(days=5))
    return lambda *more: run("connect", "claude-code", "--yes", *more)


def report(*options):
    return json.loads(run("report", "--json", *options).stdout)


def counts(found):
    [memory] = found["memories"]
    return [memory[name] for name in ("said_before", "said_after", "delivered", "broken", "stopped")]


def test_it_counts_what_was_said_and_broken_and_leads_with_the_cure(habitus, connect_on_day_5):
    ran(habitus, "npm ci", 0)
    for day in (1, 2):
        memory = say(habitus, RULE, day)
    assert report()["advice"][0]["kind"] == "unconnected"
    connect_on_day_5()
    say(habitus, RULE, 6)
    ran(habitus, "cd web && npm i", 7)
    ran(habitus, "npm test", 8, "codex")
    ran(habitus, "grep npm a", 9)
    ran(habitus, "npm audit", 10, prompt="run npm audit")
    ran(habitus, "npm i", 11, permission="denied")
    ran(habitus, "npm i", 12, result="habitus stopped running npm.")

    found = report()
    assert counts(found) == [2, 1, 6, 2, 1]
    assert found["memories"][0]["last_broken"] == "npm test"
    commands = ["habitus connect codex claude-code --guard", f"habitus pin {memory.id}", None]
    assert [advice["command"] for advice in found["advice"]] == commands
    assert found["advice"][2]["text"] == "codex ignores rules most: once in 1 conversation."
    assert counts(report("--since", (START + timedelta(days=8)).isoformat())) == [0, 0, 4, 1, 1]
    assert run("report").stdout.startswith(f'- "{RULE}" was broken 2 times. Guard it.')


def test_a_call_that_the_hook_held_is_stopped_and_not_broken(habitus, connect_on_day_5):
    say(habitus, RULE, 1)
    connect_on_day_5("--guard")
    call = {"session_id": "day-7", "tool_use_id": "c", "tool_name": "Bash", "tool_input": {"command": "npm i"}}
    assert guard.respond("claude-code", str(habitus.paths.home), json.dumps(call).encode())
    ran(habitus, "npm i", 7)
    assert counts(report()) == [1, 0, 1, 0, 1]


def test_it_tells_of_a_rule_that_no_longer_comes_up(habitus, connect_on_day_5):
    for day in (1, 2):
        say(habitus, "Keep answers short.", day)
    connect_on_day_5()
    for day in range(6, 11):
        ran(habitus, "ls", day)
    # Older evidence gives the memory another id.
    say(habitus, "Keep answers short.", 0)
    [advice] = report()["advice"]
    assert advice["text"].endswith("no longer comes up: said 3 times, then not once in 5 conversations.")
