"""A new conversation knows the person, a trial stays on its branch, and the final choice is remembered."""

import json
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple

import pytest

from habitus import AIConversation
from tests.clients.mock_model import MockModel


class Script(NamedTuple):
    introduction: list[str]
    profile: list[str]
    design: str
    cookies: str
    branch: str
    trial: list[str]
    compare: str
    choice: str
    topic: str


SCRIPTS = {
    "vi": Script(
        ["Tôi tên là Anh, tôi là lập trình viên full-stack", "Ưa thích mã nguồn gọn nhẹ", "Quyết định dùng Python"],
        ["name: Anh", "role: lập trình viên full-stack", "communication.language: "],
        "Thiết kế hệ thống xác thực",
        "Tôi đề xuất dùng cookie phía máy chủ.",
        "giải pháp B-JWT",
        ["Thử dùng JWT", "JWT không cần lưu phiên.", "Giải thích thêm về JWT", "Token được ký."],
        "So sánh hai giải pháp",
        "Tôi chọn giải pháp JWT",
        "xác thực",
    ),
    "en": Script(
        [
            "My name is Anh, I am a full-stack developer",
            "I prefer lean code",
            "We decided to use Python",
            "Always answer in English",
        ],
        ["name: Anh", "role: full-stack developer", "communication.language: "],
        "Design an authentication system",
        "I suggest a server-side cookie.",
        "plan B-JWT",
        ["Try JWT", "JWT keeps no session.", "Explain more about JWT", "The token is signed."],
        "Compare the two solutions",
        "I choose the JWT solution",
        "authentication",
    ),
    "zh": Script(
        ["我叫安，我是全栈工程师", "我喜欢简洁的代码", "决定使用 Python"],
        ["name: 安", "role: 全栈工程师", "communication.language: "],
        "设计一个认证系统",
        "我建议使用服务端 cookie。",
        "方案 B-JWT",
        ["试试 JWT", "JWT 不需要保存会话。", "再解释一下 JWT", "令牌带有签名。"],
        "比较两个方案",
        "我选择 JWT 方案",
        "认证",
    ),
}


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
@pytest.mark.slow
def test_the_three_cases(script, habitus):
    with AIConversation() as earlier, AIConversation() as chat, AIConversation() as later:
        for sentence in script.introduction:
            earlier.record_interaction("user", sentence)
        known = chat.get_context_for_ai()
        assert [line for line in script.profile if line not in known] == []
        assert f"- [preference] {script.introduction[1]}" in known
        assert any(line.startswith("- [decision] ") and "Python" in line for line in known.splitlines())

        chat.record_interaction("user", script.design)
        chat.record_interaction("assistant", script.cookies)
        chat.record_interaction("user", f"/fork create {script.branch}")
        for role, line in zip(["user", "assistant"] * 2, script.trial, strict=True):
            chat.record_interaction(role, line)
        assert chat.get_context_for_ai() == known
        chat.record_interaction("user", "/fork switch main")
        assert chat.get_ai_context() == [
            {"role": "system", "content": known},
            {"role": "user", "content": script.design},
            {"role": "assistant", "content": script.cookies},
        ]
        chat.record_interaction("user", script.compare)
        system = chat.get_ai_context()[0]["content"]
        assert [part for part in (script.cookies, script.branch, script.trial[1]) if part not in system] == []

        chat.record_interaction("user", script.choice)
        assert f"- [decision] {script.choice}" in later.get_context_for_ai()
        [decision] = [memory for memory in habitus.memories(["active", "candidate"]) if "JWT" in memory.text]
        assert (decision.kind, decision.status, decision.importance) == ("decision", "candidate", "high")
        assert {script.topic, "jwt"} <= set(decision.tags)


@pytest.mark.slow
def test_the_example_chats_with_a_model(home):
    (script := home / "script.json").write_text(json.dumps([{"text": "Noted."}, {"text": "On the side."}]))
    with MockModel(script, home / "requests.jsonl", toolless=True) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        command = [
            sys.executable,
            Path(__file__).parents[2] / "examples/chat.py",
            "--url",
            f"{model.url}/v1",
            "--model",
            "m",
        ]
        typed = "From now on never mention zebras.\n/fork create side\n/fork spoon\nHello\n"
        done = subprocess.run(command, input=typed, capture_output=True, text=True, check=True)
        model.shutdown()
    assert done.stdout == "main> Noted.\nmain> On the branch side.\nside> side> On the side.\nside> "
    system, *messages = json.loads((home / "requests.jsonl").read_bytes().splitlines()[-1])["body"]["messages"]
    assert "zebras" in system["content"]
    assert [message["content"] for message in messages] == ["From now on never mention zebras.", "Noted.", "Hello"]
