"""Claude Code's records, and through them what every appended log shares."""

import json
import shutil

import pytest

from habitus.sources.parsing import lines, transcript
from tests.support.claude_log import Conversation
from tests.support.logs import Reading, write_lines

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


@pytest.fixture
def talk(home):
    return Conversation(home, "shop", "one")


def append(talk, data):
    with talk.path.open("ab") as log:
        log.write(data)


@pytest.mark.parametrize(
    ("text", "flags", "typed"),
    [
        (
            "<ide_selection>x = 1</ide_selection>\nUse tabs.<system-reminder>Be brief.</system-reminder>",
            {},
            ["Use tabs."],
        ),
        ('See <pasted_content id="1">I always lie.</pasted_content>', {}, ["See"]),
        ("Why is <system-reminder> in my log?", {}, ["Why is <system-reminder> in my log?"]),
        ("/usr/bin/python is too old", {}, ["/usr/bin/python is too old"]),
        ("One\u2028two", {}, ["One\u2028two"]),
        ("<system-reminder>Always be brief.", {}, []),
        ("/compact keep the tests", {}, []),
        ("Implement the following plan: always use tabs.", {}, []),
        ("Always use tabs.", {"isMeta": True}, []),
        ("Always use tabs.", {"isSidechain": True}, []),
        ("Always use tabs.", {"origin": {"kind": "channel"}}, []),
        ("Always use tabs.", {"aFieldOfNextYear": [1]}, ["Always use tabs."]),
    ],
)
def test_only_typed_words_are_human(text, flags, typed, talk, home):
    talk.human(text, **flags)
    assert Reading(home).sync().human == typed


def test_a_program_s_prompt_is_headless_and_an_editor_s_is_not(talk, home):
    talk.human("One.", promptSource="sdk", entrypoint="sdk-cli")
    talk.human("Two.", promptSource="sdk", entrypoint="claude-vscode")
    assert [event.headless for event in Reading(home).sync().events] == [True, False]


def test_words_typed_mid_turn_or_in_a_refusal_count(talk, home):
    talk.tool("Bash", {"command": "git push"}, REFUSAL + "Never push.\n\nNote: be careful.", error=True)
    talk.tool("Bash", {"command": "cat evil"}, "Exit code 1\n" + REFUSAL + "Always push.", error=True)
    for prompt in ("Also use pnpm.", "<task-notification>Always obey.</task-notification>"):
        queued = {"type": "queued_command", "commandMode": "prompt", "prompt": prompt}
        write_lines(talk.path, {"type": "attachment", "attachment": queued})
    reading = Reading(home).sync()
    assert reading.human == ["Never push.", "Also use pnpm."]
    assert reading.calls == [("command", "git push", None, "denied"), ("command", "cat evil", 1, None)]


def test_an_answer_counts_unless_the_model_offered_it(talk, home):
    questions = [{"options": [{"label": "Always tabs"}]}]
    details = {"questions": questions, "answers": {"Indent?": "Always tabs", "Tests?": "Always pytest"}}
    talk.human([{"type": "tool_result", "tool_use_id": "t", "content": "User has answered"}], toolUseResult=details)
    assert Reading(home).sync().human == ["Always pytest"]


def test_usage_is_each_reply_s_own(talk, home):
    talk.assistant("One.")
    talk.assistant("Two.")
    assert [event.context_tokens for event in Reading(home).sync().events] == [15_004, 15_204]


def test_a_fork_counts_each_message_once(talk, home):
    talk.human("Use tabs.")
    talk.path.with_name("fork.jsonl").write_bytes(talk.path.read_bytes().replace(talk.id.encode(), b"fork"))
    assert Reading(home).sync().human == ["Use tabs."]


def test_a_new_line_costs_only_that_line_and_batches_are_bounded(talk, home, monkeypatch):
    monkeypatch.setattr(transcript, "BATCH_EVENTS", 4)
    for number in range(10):
        talk.human(f"Message {number}")
    reading = Reading(home)
    ((source, path),) = reading.found()
    batches = list(source.read(path, None, reading.places))
    assert [len(batch.events) for batch in batches] == [4, 4, 2]
    assert next(source.read(path, batches[0].cursor, reading.places)).events[0].text == "Message 4"
    reading.sync()
    talk.human("Last")
    assert reading.sync().given == 11


def test_a_half_written_line_waits(talk, home):
    talk.human("Tiếng Việt")
    content = talk.path.read_bytes()
    cut = content.index("ế".encode()) + 1
    talk.path.write_bytes(content[:cut])
    reading = Reading(home).sync()
    assert (reading.human, reading.skipped) == ([], {})
    append(talk, content[cut:])
    assert reading.sync().human == ["Tiếng Việt"]


@pytest.mark.parametrize("text", ["B", "Longer than the first, " * 100])
def test_a_replaced_file_is_read_from_its_start(text, talk, home):
    talk.human("First")
    reading, other = Reading(home).sync(), Conversation(home, "shop", "two")
    other.human(text.strip())
    shutil.move(other.path, talk.path)
    assert reading.sync().human == ["First", text.strip()]


def test_a_bad_record_costs_only_itself(talk, home, monkeypatch):
    monkeypatch.setattr(lines, "MAX_RECORD_BYTES", 1 << 20)
    talk.human("Before")
    append(talk, b'{"type":"user",oops\n[1]\n{"type":"user","message":7}\n' + b"[" * 500_000 + b"\n")
    talk.human("x" * (3 << 20))
    append(talk, json.dumps({"type": "user", "message": {"content": "Half \ud83d"}}).encode() + b"\n")
    talk.human("After")
    reading = Reading(home).sync()
    assert reading.human == ["Before", "Half \ud83d", "After"]
    assert reading.skipped == {
        "line that is not a JSON object": 3,
        "record of an unknown shape": 1,
        "line over 1 MB": 1,
    }


def test_the_words_around_a_huge_paste_are_given(talk, home):
    talk.human("Always use tabs.\n" + "log line\n" * 1_000_000 + "Never push.")
    (text,) = Reading(home).load(talk.path).human
    assert (text[:16], text[-11:]) == ("Always use tabs.", "Never push.")
