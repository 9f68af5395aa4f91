"""How full a conversation is depends on the true size of its model's window."""

import pytest

from habitus.handoff.analysis.pressure import pressure_of
from tests.support.logs import Reading, write_json, write_lines


@pytest.mark.parametrize(
    ("model", "variables", "share"),
    [
        ("claude-sonnet-4-5", {}, 0.85),
        ("claude-opus-4-20250514", {}, 0.85),
        ("claude-opus-4-7", {}, 0.17),
        ("claude-sonnet-5", {}, 0.17),
        ("claude-fable-5", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, 0.85),
    ],
)
def test_claude(home, model, variables, share):
    reply = {"model": model, "content": [{"type": "text", "text": "Done."}], "usage": {"input_tokens": 170_000}}
    write_lines(home / ".claude/projects/shop/a.jsonl", {"type": "assistant", "message": reply})
    assert pressure_of(Reading(home, **variables).sync().events).share == share


def test_vs_code_gives_its_own(home):
    request = {"requestId": "r", "message": {"text": "Hi."}, "modelId": "gpt-5-mini", "promptTokens": 100_000}
    selected = {"selectedModel": {"metadata": {"maxInputTokens": 127_805}}}
    chat = write_json(
        home / "chat.json", {"creationDate": 1785574800000, "requests": [request], "inputState": selected}
    )
    assert pressure_of(Reading(home).load(chat).events).window == 127_805
