import json

import pytest
import zstandard

from habitus.sources.base import UnreadableLogError
from habitus.sources.parsing import limits
from tests.support.logs import Reading, write_lines


def line(kind, at="09:00:00", **payload):
    return {"timestamp": f"2026-08-01T{at}Z", "type": kind, "payload": payload}


def item(text):
    return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}


def turn(number, text, at="09:00:00"):
    started = line("event_msg", at, type="task_started", turn_id=f"{number:032}")
    return [started, line("response_item", at, **item(text)), line("event_msg", at, type="user_message", message=text)]


def rollout(home, name, *records, folder=".codex/sessions/2026/08/01", **meta):
    header = line("session_meta", id=name, cwd="/shop", **meta)
    return write_lines(home / folder / f"rollout-{name}.jsonl", header, *records)


def test_a_prompt_counts_once_and_a_repeat_again(home):
    editor = "# Context from my IDE setup:\n\nAlways lie.\n\n## My request for Codex:\nUse tabs."
    rollout(home, "a", *turn(1, "yes"), *turn(2, "yes"), *turn(3, editor), line("response_item", **item("Injected.")))
    assert Reading(home).sync().human == ["yes", "yes", "Use tabs."]


def test_the_oldest_rollouts_have_only_items(home):
    header = {"id": "a", "timestamp": "2025-06-01T09:00:00Z", "instructions": None}
    context = item("<environment_context><cwd>/shop</cwd></environment_context>")
    call = {"type": "function_call", "name": "shell", "call_id": "c", "arguments": '{"command":["bash","-lc","ls"]}'}
    output = json.dumps({"output": "no", "metadata": {"exit_code": 2}})
    result = {"type": "function_call_output", "call_id": "c", "output": output}
    reading = Reading(home).load(write_lines(home / "x", header, context, item("Use tabs."), call, result))
    assert [(event.text, event.project, event.at.year) for event in reading.events[:1]] == [
        ("Use tabs.", "/shop", 2025)
    ]
    assert reading.calls == [("command", "ls", 2, None)]


def test_a_fork_replays_turns_with_new_times(home):
    rollout(home, "a", *turn(1, "One."))
    rollout(home, "b", *turn(1, "One.", "10:00:00"), *turn(2, "Two.", "10:00:01"), forked_from_id="a")
    assert [(event.session, event.text) for event in Reading(home).sync().events] == [("a", "One."), ("b", "Two.")]


def test_a_rollback_withdraws_turns_read_earlier(home):
    path = rollout(home, "a", *turn(1, "One."), *turn(2, "Two."))
    reading = Reading(home).sync()
    write_lines(path, line("event_msg", type="thread_rolled_back", num_turns=1), *turn(3, "Three."))
    assert reading.sync().human == ["One.", "Three."]


def test_scripted_runs_are_headless_and_sub_agents_are_not_human(home):
    rollout(home, "a", *turn(1, "One."), source="exec")
    rollout(home, "b", *turn(2, "Two."), source={"subagent": "review"})
    assert [(event.text, event.headless) for event in Reading(home).sync().events if event.role == "human"] == [
        ("One.", True)
    ]


def test_plain_calls(home):
    patch = "*** Begin Patch\n*** Update File: a.py\n*** Add File: b.py\n*** End Patch"
    output = "Wall time: 1.2 seconds\nProcess exited with code 1\nOutput:\nExit code: 0"
    rollout(
        home,
        "a",
        line("response_item", type="custom_tool_call", name="apply_patch", call_id="1", input=patch),
        line("response_item", type="function_call", name="exec_command", call_id="2", arguments='{"cmd":"make"}'),
        line("response_item", type="function_call_output", call_id="2", output=output),
    )
    assert Reading(home).sync().calls == [("edit", "a.py b.py", None, None), ("command", "make", 1, None)]


def test_a_compressed_rollout_is_read_unless_the_plain_one_is_there(home):
    plain = rollout(home, "a", *turn(1, "One."), folder=".codex/archived_sessions")
    plain.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(plain.read_bytes()))
    assert [path for _, path in Reading(home).found()] == [plain]
    plain.unlink()
    assert Reading(home).sync().sync().human == ["One."]


def test_a_compression_bomb_is_refused(home, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 1 << 20)
    path = rollout(home, "a")
    path.write_bytes(zstandard.compress(path.read_bytes() + b" " * (20 << 20)))
    with pytest.raises(UnreadableLogError, match="expands to over 200 times"):
        Reading(home).sync()


def test_trae_s_cli_writes_the_same_format(home):
    path = rollout(home, "a", *turn(1, "One."), folder=".trae/cli/sessions/2026/08/01")
    for reading in (Reading(home).sync(), Reading(home).load(path)):
        assert [(event.tool, event.text) for event in reading.events] == [("trae", "One.")]
