"""From typed messages to packs: changes of mind, and what people say about their memories."""

import pytest

from tests.support.learning import learn


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We decided to use MongoDB as the database.", "We decided to switch the database from MongoDB to SQLite."),
        ("We decided to use MySQL as the database.", "Let's switch the database from MySQL to PostgreSQL."),
        (
            "We decided to use RabbitMQ as the message queue.",
            "We decided to change the message queue from RabbitMQ to Kafka.",
        ),
        ("We decided to use Jest for the tests.", "We decided to migrate the tests from Jest to Vitest."),
        ("We decided to use Heroku for hosting.", "We decided to move hosting from Heroku to Render."),
        ("Quyết định dùng MongoDB làm database.", "Quyết định chuyển database từ MongoDB sang SQLite."),
        ("我们决定用 MongoDB 做数据库。", "我们决定把数据库从 MongoDB 换成 SQLite。"),
        ("Always start method names with 'p_'.", "From now on, I want you to begin all method names with 'ud_'."),
        ("Always name the default branch 'trunk'.", "From now on name the default branch 'stable'."),
        ("Always answer in French.", "From now on answer in German."),
    ],
)
def test_a_change_of_mind_replaces_the_rule(person, old, new):
    person.says(old, new)
    assert (person.pack(), person.having("superseded")) == ([new], [old])


@pytest.mark.parametrize(
    "both",
    [
        ("Always start method names with 'p_'.", "Always end method names with '_q'."),
        ("Always start method names with 'p_'.", "Always start variable names with 'v_'."),
        ("Always run `ruff` before a commit.", "Always run `mypy` before a commit."),
        ("Never use the word 'delve'.", "Never use the word 'leverage'."),
    ],
)
def test_rules_with_other_literals_may_both_hold(person, both):
    person.says(*both)
    assert set(person.pack()) == set(both)


def test_one_of_two_naming_rules_in_a_sentence_can_change(person):
    person.says("Going forward, start argument names with 'h_' and method names with 'p_'.")
    person.says("Remember how to name your methods? I now want you to name them starting with 'o_' instead.")
    assert set(person.pack()) == {"Start argument names with 'h_'.", "Start method names with 'o_'."}


def test_a_change_keeps_the_scope_of_a_projects_rule(person):
    person.says("In this repo, always use tabs for indentation.", "From now on use spaces for indentation.")
    assert (person.pack(), person.pack("blog")) == (["From now on use spaces for indentation."], [])


def test_a_change_keeps_the_scope_of_a_general_rule(person):
    person.says("Always use tabs for indentation.")
    person.says("I changed my mind, use spaces for indentation instead of tabs.", project="blog")
    assert person.pack("wiki") == ["use spaces for indentation instead of tabs."]


@pytest.mark.parametrize(
    ("said", "line"),
    [
        ("Remember that the staging database is read-only.", "the staging database is read-only."),
        ("nhớ là database staging chỉ được đọc", "database staging chỉ được đọc"),
        ("记住，测试数据库是只读的。", "测试数据库是只读的。"),
    ],
)
def test_remember_that_is_obeyed(person, said, line):
    person.says(said)
    assert person.pack() == [line]


@pytest.mark.parametrize(
    ("rule", "retraction"),
    [
        ("I prefer tabs over spaces.", "Forget that I prefer tabs."),
        ("Never use emojis in commit messages.", "forget what I said about emojis"),
        ("Never use emojis.", "Emojis are fine now."),
        ("Never use lodash.", "You can use lodash now."),
        ("Đừng bao giờ dùng emoji.", "Quên chuyện emoji đi."),
        ("Đừng bao giờ dùng lodash.", "Giờ dùng lodash được rồi."),
        ("永远不要用 emoji。", "忘掉关于 emoji 的规则。"),
        ("永远不要用 lodash。", "现在可以用 lodash 了。"),
    ],
)
def test_a_spoken_forget_retires_the_memory_and_can_be_undone(person, rule, retraction):
    other = "Always write the tests first."
    person.says(rule, other, retraction)
    assert (person.pack(), person.having("candidate")) == ([other], [])
    [retired] = person.habitus.memories(["superseded"])
    person.habitus.review.accept(retired.id)
    assert set(person.pack()) == {rule, other}


@pytest.mark.parametrize("remark", ["The build is fine now.", "tests are fine now", "forget it, fix the build"])
def test_a_remark_on_the_work_retires_nothing(person, remark):
    rules = ("Never break the build.", "Never skip the tests.")
    person.says(*rules, remark)
    assert set(person.pack()) == set(rules)


@pytest.mark.parametrize("words", ["scratch that", "Bỏ câu vừa rồi đi", "当我没说"])
def test_scratch_that_takes_back_the_last_message(person, words):
    talk = person.conversation()
    for text in ("Always use pnpm.", "Never use semicolons.", words):
        talk.human(text)
    learn(person.habitus)
    assert person.pack() == ["Always use pnpm."]


def test_of_two_that_may_contradict_each_other_the_pack_holds_the_newer(person):
    person.says("Always add comments.", "Never add comments to tests.")
    assert person.pack() == ["Never add comments to tests."]
    person.habitus.review.keep(*(memory.id for memory in person.habitus.memories()))
    assert len(person.pack()) == 2
