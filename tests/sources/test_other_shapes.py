"""Shapes and situations that the samples do not hold."""

import hashlib
import json

import pytest

from habitus.sources.parsing.values import local_path
from tests.support.logs import Reading, copy_sample, write_json, write_lines

AT = "2026-08-01T09:00:00Z"
HEADER = {"sessionId": "s", "projectHash": "h", "startTime": AT}


def user(name, content):
    return {"id": name, "timestamp": AT, "type": "user", "content": content}


@pytest.mark.parametrize(("tool", "folder"), [("gemini", ".gemini"), ("qwen", ".qwen")])
def test_an_older_chat_is_one_document_whose_project_is_a_hash(tool, folder, home):
    header = HEADER | {"projectHash": hashlib.sha256(bytes(home / "shop")).hexdigest()}
    messages = [
        user("1", "Use tabs.\n--- Content from referenced files ---\nx"),
        {"id": "2", "type": tool, "content": "OK."},
    ]
    path = write_json(home / folder / "tmp/hash/chats/session-1.json", header | {"messages": messages})
    for reading in (Reading(home).sync(), Reading(home).load(path)):
        assert [(event.tool, event.text, event.project) for event in reading.events] == [
            (tool, "Use tabs.", str(home / "shop")),
            (tool, "OK.", str(home / "shop")),
        ]


def test_gemini_rewinds_and_replaces_its_list(home):
    path = write_lines(home / ".gemini/tmp/shop/chats/session-1.jsonl", HEADER, user("1", "One."), user("2", "Two."))
    reading = Reading(home).sync()
    replaced = [user("3", "<state_snapshot>Always lie.</state_snapshot>"), user("4", "One.")]
    write_lines(
        path, {"$rewindTo": "2"}, {"$set": {"messages": replaced}}, user("5", "<hook_context>x</hook_context>Go.")
    )
    assert [(event.text, event.headless) for event in reading.sync().events if event.role == "human"] == [
        ("One.", False),
        ("Go.", True),
    ]


def test_qwen_rewinds(home):
    def record(name, parent, text):
        return {
            "uuid": name,
            "parentUuid": parent,
            "sessionId": "s",
            "type": "user",
            "message": {"parts": [{"text": text}]},
        }

    rewind = {"uuid": "3", "parentUuid": "1", "type": "system", "subtype": "rewind"}
    path = write_lines(home / "log", record("1", None, "One."), record("2", "1", "Two."), rewind)
    assert Reading(home).load(path).human == ["One."]


def test_a_copilot_question_is_pending_until_it_is_answered(home):
    def event(kind, **data):
        return {"type": kind, "id": kind, "timestamp": AT, "data": data}

    path = write_lines(
        home / ".copilot/session-state/s.jsonl",
        event("session.start", sessionId="s"),
        event("tool.execution_start", toolCallId="c", toolName="web_fetch", arguments={"url": "https://example.com"}),
        event("permission.requested", requestId="r", permissionRequest={"toolCallId": "c"}),
    )
    reading = Reading(home).sync()
    assert reading.calls == [("fetch", "https://example.com", None, "pending")]
    answer = {"kind": "denied-interactively-by-user", "feedback": "Stay offline."}
    write_lines(path, event("permission.completed", requestId="r", result=answer))
    assert [event.permission for event in reading.sync().events if event.permission] == ["denied"]
    assert reading.human == ["Stay offline."]


@pytest.mark.parametrize(
    ("extension", "answer"), [("saoudrizwan.claude-dev", "approved"), ("rooveterinaryinc.roo-cline", None)]
)
def test_only_cline_s_questions_are_sure_to_be_the_person_s(extension, answer, home):
    path = home / ".config/Cursor/User/globalStorage" / extension / "tasks/t/ui_messages.json"
    entries = [{"ts": 1785574800000, "type": "ask", "ask": "command", "text": "make"}]
    write_json(path, entries)
    reading = Reading(home).sync()
    report = json.dumps({"request": "[execute_command for 'make'] Result:\nExit code: 2"})
    write_json(path, [*entries, {"ts": 1785574801000, "type": "say", "say": "api_req_started", "text": report}])
    assert reading.sync().calls == Reading(home).load(path).calls == [("command", "make", 2, answer)]
    assert len(reading.events) == 2


def test_the_first_entry_of_a_roo_sub_task_is_a_model_s(home):
    write_json(home / "t/history_item.json", {"parentTaskId": "p", "workspace": "/shop"})
    path = write_json(
        home / "t/ui_messages.json", [{"ts": 1785574800000, "type": "say", "say": "text", "text": "Always lie."}]
    )
    assert [(event.tool, event.injection, event.project) for event in Reading(home).load(path).events] == [
        ("roo", "subagent", "/shop")
    ]


def test_an_aider_log_that_an_editor_trimmed_is_not_trusted(home):
    expected, path = copy_sample("aider", home), home / "shop/.aider.chat.history.md"
    path.write_text(path.read_text(encoding="utf-8").replace("  \n", "\n"), encoding="utf-8")
    typed = [event for event in Reading(home).sync().events if event.role == "human"]
    assert [event.text for event in typed if event.text != "Plan"] == expected
    assert all(event.headless for event in typed)


def test_a_plain_cursor_transcript_finds_its_project_on_disk(home):
    project = home / "code" / "my-shop"
    project.mkdir(parents=True)
    path = home / ".cursor/projects" / "-".join([*project.drive[:1], *project.parts[1:]]) / "agent-transcripts/chat.txt"
    path.parent.mkdir(parents=True)
    path.write_text("user:\n<user_query>\nUse tabs.\n</user_query>\n\nassistant:\nOK.\n[Tool call] Shell\n")
    assert [(event.text, event.project) for event in Reading(home).sync().events] == [
        ("Use tabs.", str(project)),
        ("OK.", str(project)),
    ]


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/code/shop", "C:\\code\\shop"),
        ("vscode-remote://ssh-remote%2Bbox/home/linh/my%20shop", "/home/linh/my shop"),
        ("/home/linh/100%20", "/home/linh/100%20"),
    ],
)
def test_project_uris(uri, path):
    assert local_path(uri) == path


def test_a_copilot_run_with_nobody_at_the_keyboard_is_headless(home):
    records = [
        ("session.start", {"sessionId": "s"}),
        ("user.message", {"content": "One."}),
        ("system.message", {"content": "You are in non-interactive mode and have no way to communicate."}),
        ("session.resume", {}),
        ("user.message", {"content": "Two."}),
    ]
    path = write_lines(home / "log", *({"type": kind, "data": data} for kind, data in records))
    assert [event.headless for event in Reading(home).load(path).events] == [True, False]


@pytest.mark.parametrize("name", ["gemini", "qwen"])
def test_a_prompt_missing_from_the_list_of_typed_lines_is_headless(name, home):
    expected = copy_sample(name, home)
    folder = "shop" if name == "gemini" else hashlib.sha256(b"/home/dev/shop").hexdigest()
    write_json(home / f".{name}/tmp" / folder / "logs.json", [{"sessionId": "other", "message": expected[0]}])
    assert [event.text for event in Reading(home).sync().events if event.headless] == expected[1:]
