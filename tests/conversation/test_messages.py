"""What `get_ai_context` gives a model: within a budget, and in a shape that the real clients send on."""

import json
import threading

import anthropic
import openai
import pytest

from habitus import AIConversation, HabitusError
from habitus.conversation.session import Session
from habitus.text.strings import estimate_tokens
from tests.clients.mock_model import MockModel

CALL = {"id": "call_1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Huế"}'}}
USE = {"type": "tool_use", "id": "call_1", "name": "weather", "input": {"city": "Huế"}}
RESULT = {"type": "tool_result", "tool_use_id": "call_1", "content": "31 C"}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0K"}}
QUESTION = [{"type": "text", "text": "How warm is it here?"}, PICTURE]


@pytest.fixture
def chat(monkeypatch):
    # Learning needs the model, and has tests of its own.
    monkeypatch.setattr(Session, "learn", lambda self: None)
    with AIConversation() as opened:
        yield opened


def ask_the_weather(chat):
    chat.record_interaction("system", "You are a travel agent.")
    chat.record_interaction("user", QUESTION)
    chat.record_interaction("assistant", None, tool_calls=[CALL])
    chat.record_interaction("tool", "31 C", tool_call_id="call_1")
    chat.record_interaction("assistant", "")


def test_tool_messages_come_back_in_either_shape_and_after_a_restart(chat):
    ask_the_weather(chat)
    system, *messages = chat.get_ai_context()
    assert system["content"].endswith("You are a travel agent.")
    assert messages == [
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "content": "31 C", "tool_call_id": "call_1"},
    ]
    question, *rest = chat.get_ai_context(provider="anthropic")[1:]
    assert question["content"][1]["source"] == {"type": "base64", "media_type": "image/png", "data": "iVBORw0K"}
    assert rest == [{"role": "assistant", "content": [USE]}, {"role": "user", "content": [RESULT]}]
    with AIConversation(id=chat.id) as reopened:
        assert reopened.get_ai_context()[1:] == [{"role": "user", "content": "How warm is it here?"}, *messages[1:]]


def test_blocks_in_anthropics_shape_come_back_in_it(chat):
    recorded = [("user", "Weather?"), ("assistant", [USE]), ("user", [RESULT])]
    for role, content in recorded:
        chat.record_interaction(role, content)
    assert chat.get_ai_context()[1:] == [{"role": role, "content": content} for role, content in recorded]


def test_a_call_without_its_result_and_a_result_without_its_call_are_not_sent_as_such(chat):
    chat.record_interaction("tool", "42")
    chat.record_interaction("assistant", "Looking.", tool_calls=[CALL])
    chat.record_interaction("user", "Never mind")
    assert [tuple(message.values()) for message in chat.get_ai_context()[1:]] == [
        ("user", "[A tool's result] 42"),
        ("assistant", "Looking."),
        ("user", "Never mind"),
    ]


def test_the_real_clients_send_it_and_their_replies_can_be_recorded(chat, home):
    ask_the_weather(chat)
    (script := home / "script.json").write_text(json.dumps([{"text": "Warm."}, {"text": "Very."}]))
    with MockModel(script, home / "requests.jsonl", toolless=True) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        client = openai.OpenAI(base_url=f"{model.url}/v1", api_key="none")
        reply = client.chat.completions.create(model="m", messages=chat.get_ai_context()).choices[0].message
        chat.record_interaction("assistant", reply.content, tool_calls=reply.tool_calls)
        chat.record_interaction("user", "Really?")
        system, *messages = chat.get_ai_context(provider="anthropic")
        other = anthropic.Anthropic(base_url=model.url, api_key="none")
        answer = other.messages.create(model="m", max_tokens=50, system=system["content"], messages=messages)
        chat.record_interaction("assistant", answer.content)
        model.shutdown()
    first, second = (
        json.loads(line)["body"]["messages"] for line in (home / "requests.jsonl").read_bytes().splitlines()
    )
    assert [message["role"] for message in first] == ["system", "user", "assistant", "tool"]
    assert [message["role"] for message in second] == ["user", "assistant", "user", "assistant", "user"]
    assert [message["content"] for message in chat.get_ai_context()[-3:]] == [
        "Warm.",
        "Really?",
        [{"type": "text", "text": "Very."}],
    ]


def test_a_budget_keeps_the_latest_whole_exchanges_and_says_what_is_left_out(chat):
    for number in range(30):
        chat.record_interaction("user", f"Question {number}")
        chat.record_interaction("assistant", "word " * 100)
    system, *messages = chat.get_ai_context(1000)
    assert sum(estimate_tokens(message["content"]) for message in (system, *messages)) <= 1000
    assert (messages[0]["role"], messages[-2]["content"]) == ("user", "Question 29")
    assert f"{60 - len(messages)} earlier messages" in system["content"]
    chat.record_interaction("user", "long " * 5000)
    context = chat.get_ai_context(300)
    assert (len(context), sum(estimate_tokens(message["content"]) for message in context) <= 300) == (2, True)


@pytest.mark.parametrize("content", [7, None, [7], [{"text": "no type"}], [{"type": "text", "text": 7}], {"a": 1}])
def test_content_of_another_shape_is_named_and_not_recorded(chat, content):
    with pytest.raises(HabitusError, match="content must be text"):
        chat.record_interaction("user", content)
    assert chat.conversation.get_branch_content() == []
