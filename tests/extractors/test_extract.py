from importlib.resources import files

import pytest

from habitus.config import DEFAULT_MODEL
from habitus.extractors.detect.extract import Extractor, Feedback, Message


def test_only_the_lasting_part_is_kept(find):
    text = "Thanks. ok, from now on never use emojis in commit messages. Now fix the rounding."
    [found] = find(text)
    assert found.text == "from now on never use emojis in commit messages."
    assert text[found.start : found.end] == "ok, from now on never use emojis in commit messages."
    assert (found.kind, found.scope, found.strength) == ("preference", "user", "active")


@pytest.mark.parametrize(
    ("text", "kind", "profile"),
    [
        (
            "Tôi tên là Anh, tôi là lập trình viên full-stack",
            "identity",
            {"name": "Anh", "role": "lập trình viên full-stack"},
        ),
        ("My name is Anh, I'm a full-stack developer", "identity", {"name": "Anh", "role": "full-stack developer"}),
        ("我叫小明，我是全栈工程师", "identity", {"name": "小明", "role": "全栈工程师"}),
        ("Ưa thích mã nguồn gọn nhẹ", "preference", {}),
        ("I prefer lean code", "preference", {}),
        ("我喜欢简洁的代码", "preference", {}),
        ("Quyết định dùng Python", "decision", {}),
        ("Decided to use Python", "decision", {}),
        ("决定使用 Python", "decision", {}),
        ("tu gio luon tra loi bang tieng viet", "preference", {"communication.language": "vi"}),
        ("以后都用 pnpm", "preference", {}),
        ("I told you, we don't use lodash here", None, {}),
    ],
)
def test_a_plain_statement_is_active_at_once(find, text, kind, profile):
    [found] = find(text)
    assert (found.strength, found.kind, found.profile) == ("active", kind or found.kind, profile)


@pytest.mark.parametrize(
    "text",
    [
        *("Thiết kế hệ thống xác thực", "Thử dùng JWT", "So sánh hai giải pháp", "Giải thích đoạn này giúp tôi"),
        *("Design the authentication system", "Try using JWT", "Compare the two solutions"),
        *("设计认证系统", "试试用 JWT", "比较两个方案"),
        *("Should we always use UTC?", "It always crashes when I save.", "Don't change anything yet."),
        *("The header should always be blue.", "Thanks, keep going.", ""),
    ],
)
def test_a_task_a_trial_or_a_question_gives_nothing(find, text):
    assert find(text) == []


@pytest.mark.parametrize(
    ("text", "topic", "tag"),
    [
        ("Tôi chọn giải pháp JWT", "Thiết kế hệ thống xác thực", "xác thực"),
        ("I choose the JWT solution", "Design the authentication system", "authentication"),
        ("我选择 JWT 方案", "设计认证系统", "认证"),
        ("Tôi chọn giải pháp JWT", "Thiết kế hệ thống phân quyền", "phân quyền"),
    ],
)
def test_a_decision_is_tagged_from_its_conversation(find, text, topic, tag):
    [found] = find(text, topic=lambda: topic, previous=(topic,))
    assert (found.kind, found.strength, found.importance, found.tags) == ("decision", "active", "high", ("jwt", tag))


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("Never do that again.", {}),
        ("Always use tabs.", {"headless": True}),
        ("always run the tests before a commit", {"before": "Should I always run the tests before a commit?"}),
        ("Always use the token [redacted:github_token] for pushes.", {}),
        ("Go with the second one", {"before": "1. Redis\n2. Memcached"}),
    ],
)
def test_what_is_unsure_waits_however_often_it_is_said(find, text, context):
    [found] = find(text, **context)
    assert (found.strength, found.habit_forming) == ("candidate", False)


def test_a_picked_option_is_named(find):
    [found] = find("Go with the second one.", before="1. Redis\n2. Memcached")
    assert (found.text, found.kind, found.scope) == ("Go with the second one: Memcached", "decision", "project")


def test_naming_the_project_keeps_a_preference_there(find):
    assert [f.scope for name in ("shop", "blog") for f in find("Never use floats in shop.", project_name=name)] == [
        "project",
        "user",
    ]


def test_a_rule_in_the_middle_of_a_brief_stays_in_the_project(find):
    rule = "Always use the central API client."
    brief = f"Build the orders list. Fetch the orders on mount. {rule} Show a total."
    assert [(f.text, f.scope) for text in (rule, brief) for f in find(text)] == [(rule, "user"), (rule, "project")]


def test_from_now_on_holds_for_the_product_too(find):
    assert [found.strength for found in find("From now on the page size is 50.")] == ["active"]


def test_a_passing_instruction_can_form_a_habit_and_a_task_cannot(find):
    [found] = find("Fix the cart total. Run the linter.", hints=True)
    assert (found.text, found.strength, found.habit_forming) == ("Run the linter.", "hint", True)
    assert [find(text, hints=True) for text in ("continue", "Commit and push.", "Run the tests.")] == [[], [], []]


def test_the_language_is_hinted_once_in_a_conversation(find):
    [found] = find("sửa lỗi đăng nhập giúp tôi", hints=True)
    assert (found.strength, found.profile, found.inferred) == ("hint", {"communication.language": "vi"}, True)
    assert find("sửa lỗi đăng nhập giúp tôi", hints=True, previous=("xin chào",)) == []
    assert find("ログイン画面の不具合を修正して", hints=True) == []


def test_verdicts_move_similar_sentences(find, encoder):
    text = "prices are stored in cents"
    alike, none = encoder.embed(["Prices are stored in cents."]), encoder.embed([])
    [plain] = find(text)
    [raised] = find(text, feedback=Feedback(alike, none))
    assert (plain.strength, raised.strength) == ("candidate", "active")
    assert find(text, feedback=Feedback(none, alike)) == []
    assert find(text, feedback=Feedback(none, encoder.embed(["I live in Oslo."]))) == [plain]


def test_a_message_gives_the_same_alone_and_in_a_batch(extractor):
    messages = [Message(text) for text in ("use rg not grep", "we dropped redis for good", "no mocks please", "hi")]
    assert extractor.extract(messages) == [extractor.extract([message])[0] for message in messages]


def test_what_the_filter_drops_never_loads_the_model():
    extractor = Extractor(lambda: pytest.fail("the model was loaded"), DEFAULT_MODEL)
    assert extractor.extract([Message("continue"), Message("```\nnever\n```")]) == [[], []]


def test_explain_covers_every_piece_in_order(extractor):
    parts = extractor.explain(Message("Never use tabs.\n```\ncode\n```\nWhy is it slow?"))
    assert [(part.text, part.reasons[0]) for part in parts] == [
        ("Never use tabs.", "it is an instruction for always or never"),
        ("```\ncode\n```", "it is inside a code fence or tags"),
        ("Why is it slow?", "it is a question"),
    ]


def test_another_model_falls_back_to_rules_and_similarity(encoder, extractor):
    other = Extractor(lambda: encoder, "some/other-model")
    found = other.extract([Message("Never use tabs."), Message("use fd instead of find"), Message("Fix the build.")])
    assert [[finding.strength for finding in each] for each in found] == [["active"], ["candidate"], []]
    assert "some/other-model" in other.limitation
    assert extractor.limitation is None


def test_the_weights_are_small():
    assert len((files("habitus.extractors.embedding") / "data" / "weights.safetensors").read_bytes()) < 10_000_000
