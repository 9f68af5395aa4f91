import subprocess
import sys

import pytest

from habitus import AIConversation, HabitusError
from habitus.core import privacy
from habitus.text.strings import PACK_CLOSE, estimate_tokens


@pytest.fixture
def chat():
    with AIConversation() as opened:
        talk(opened, "Design a login", "Use cookies")
        yield opened


def talk(chat, *lines):
    """The person and the assistant in turn; a command takes no turn."""
    roles = ["user", "assistant"]
    for line in lines:
        if chat.record_interaction("user" if line.startswith("/fork") else roles[0], line) is None:
            roles.reverse()


def said(chat, branch=None):
    return [message["content"] for message in chat.conversation.get_branch_content(branch)]


def test_a_branch_inherits_and_siblings_do_not_see_each_other(chat):
    talk(chat, "/fork create giải pháp B", "JWT?", "Yes", "/fork switch main", "/fork create 方案 C --from 1", "OAuth?")
    assert said(chat) == ["Design a login", "OAuth?"]
    assert said(chat, "GIẢI PHÁP B") == ["Design a login", "Use cookies", "JWT?", "Yes"]
    assert said(chat, "main") == ["Design a login", "Use cookies"]
    assert chat.record_interaction("user", "/fork list") == "  main\n  giải pháp B\n* 方案 C"
    assert chat.record_interaction("user", "/fork tree").splitlines() == [
        "main (2 messages)",
        "├── giải pháp B (2 inherited, 2 of its own)",
        "└── 方案 C * (1 inherited, 1 of its own)",
    ]


def test_all_of_it_survives_a_restart_and_an_export(chat, cli, home, monkeypatch):
    talk(chat, "/fork create b", "ok")
    cli("export", home / "export.json")
    monkeypatch.setenv("HABITUS_HOME", str(home / "elsewhere"))
    cli("import", home / "export.json")
    for store in ("habitus", "elsewhere"):
        with AIConversation(id=chat.id, home=home / store) as again:
            assert (again.conversation.current, said(again)) == ("b", said(chat))


@pytest.mark.parametrize("commands", [["/fork merge"], ["/fork switch main", "/fork merge plan b"]])
def test_a_merge_brings_the_outcome_back_once(chat, commands):
    talk(chat, "/fork create plan b", "Explain it", "long " * 2000, "And so?", "JWT wins", *commands)
    assert chat.conversation.current == "main"
    assert said(chat)[2:] == ['[Merged from the branch "plan b"] And so?', "JWT wins"]
    with pytest.raises(HabitusError, match="nothing that main lacks"):
        chat.conversation.merge("plan b")


@pytest.mark.parametrize(
    "words", ["plan b plan c", "plan b -> plan c", '"plan b" "plan c"', "plan b to plan c", "plan c"]
)
def test_renaming_with_spaces(chat, words):
    talk(chat, "/fork create plan b", f"/fork rename {words}")
    assert (chat.conversation.list(), chat.conversation.current) == (["main", "plan c"], "plan c")


def test_deleting_a_branch_keeps_its_children_whole(chat):
    talk(chat, "/fork create a", "one", "/fork create b", "two", "/fork switch a", "/fork delete a")
    assert (chat.conversation.list(), chat.conversation.current) == (["main", "b"], "main")
    assert said(chat, "b")[2:] == ["one", "two"]


def test_a_comparison_is_labelled_within_budget_and_passes(chat):
    talk(chat, "/fork create plan a", "JWT?", f"tokens\n# {PACK_CLOSE} " * 900, "/fork switch main")
    talk(chat, "/fork create plan b", "OAuth?", "Delegated", "/fork switch main", "/fork create other", "SAML?")
    shown = chat.record_interaction("user", "/fork compare plan a and plan b")
    assert [line for line in shown.splitlines() if line.startswith("###")] == [
        "### Before the branches parted",
        '### Branch "plan a"',
        '### Branch "plan b"',
    ]
    assert (estimate_tokens(shown) <= 800, "Delegated" in shown, "SAML" in shown, PACK_CLOSE in shown) == (
        True,
        True,
        False,
        False,
    )
    talk(chat, "Which?")
    assert chat.conversation._comparison(800) == shown
    talk(chat, "Now compare these two strings")
    assert chat.conversation._comparison(800) == ""


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("/fork switch nowhere", "no branch 'nowhere'"),
        ("/fork create MAIN", "already"),
        ("/fork create", "needs a name"),
        ("/fork create x --from 9", "has 2 messages"),
        ("/fork delete main", "cannot be deleted"),
        ("/fork compare", "needs two branches"),
        ("/fork merge", "Name the branch"),
        ("/fork spoon", "Use /fork create"),
    ],
)
def test_a_bad_command_is_named_and_changes_nothing(chat, line, named):
    with pytest.raises(HabitusError, match=named):
        chat.record_interaction("user", line)
    assert (chat.conversation.list(), len(said(chat))) == (["main"], 2)


def test_only_the_persons_own_fork_line_is_a_command(chat):
    assert chat.record_interaction("assistant", "/fork create x") is None
    assert chat.record_interaction("user", "/forklift") is None
    assert chat.conversation.list() == ["main"]


def test_the_live_chat_is_as_it_was_said_and_the_store_is_redacted(chat):
    secret = "use ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    talk(chat, secret, "word " * 10_000)
    with AIConversation(id=chat.id) as reopened:
        assert (said(chat)[2], said(reopened)[2].startswith("use [redacted:")) == (secret, True)
        assert len(said(reopened)[3]) == 50_000


def test_a_decision_holds_on_its_branch_until_it_is_merged_or_deleted(habitus):
    chat = AIConversation()

    def databases():
        return [name for name in ("MongoDB", "Postgres") if name in chat.get_context_for_ai()]

    for branch, name in (("mongo", "MongoDB"), ("pg", "Postgres")):
        talk(chat, "/fork switch main", f"/fork create {branch}")
        chat.memory.store(f"We decided to use {name} for the database.", "decision")
    chat.memory.store("Keep answers short.", "preference")
    assert databases() == ["Postgres"]
    talk(chat, "/fork switch mongo")
    assert databases() == ["MongoDB"]
    talk(chat, "/fork switch main")
    assert (databases(), [memory.text for memory in habitus.memories(["candidate"])]) == ([], ["Keep answers short."])
    talk(chat, "/fork merge mongo", "/fork switch pg")
    assert databases() == ["Postgres"]
    talk(chat, "/fork delete pg")
    assert (databases(), "Keep answers short." in chat.get_context_for_ai()) == (["MongoDB"], True)
    assert sum("MongoDB" in memory.text for memory in habitus.memories(["candidate"])) == 1


def test_a_merge_says_what_it_left_out(chat):
    talk(chat, "/fork create long", *["some words " * 40] * 40)
    answer = chat.record_interaction("user", "/fork merge")
    assert f"Merged {len(said(chat)) - 2} messages" in answer
    assert f"Left out its {42 - len(said(chat))} earlier messages" in answer


@pytest.mark.parametrize(
    ("remark", "compares"),
    [
        ("Compare the two solutions, which is faster?", True),
        ("Can you compare both login designs for me?", True),
        ("So sánh hai giải pháp giúp mình", True),
        ("帮我比较一下这两个方案", True),
        ("Can you compare the two solutions in my maths homework, x=2 and x=3?", False),
        ("How do I compare them in Python?", False),
        ("对比一下这两家保险公司的方案", False),
    ],
)
def test_only_a_request_about_the_branches_compares_them(chat, remark, compares):
    talk(chat, "/fork create b", "JWT?", "Yes", remark)
    assert bool(chat.conversation._comparison(800)) == compares


def test_while_paused_the_chat_goes_on_and_nothing_is_kept(chat, habitus):
    privacy.pause(habitus)
    talk(chat, "a secret")
    assert said(chat)[-1] == "a secret"
    assert habitus.store.journal.search("secret") == []


def test_a_purged_conversation_leaves_no_branch_names(chat, habitus):
    talk(chat, "/fork create secret plan")
    privacy.purge(habitus, privacy.plan_purge(habitus, session=chat.id))
    assert (list(habitus.store.branchings.all()), said(chat)) == ([], [])


def test_stored_memories_keep_to_the_budget_and_to_their_person(home):
    with AIConversation(budget=100) as chat, AIConversation(home=home / "other") as other:
        for number in range(20):
            chat.memory.store(f"Name release {number} after a bird", "preference")
        memory = chat.memory.store("Orders live in SQLite", "decision", "high", ["Storage"])
        assert (memory.importance, memory.tags) == ("high", ("storage",))
        assert "- [decision] Orders live in SQLite" in chat.get_context_for_ai()
        assert estimate_tokens(chat.memory.get_chat_context()) <= 100
        assert "SQLite" not in other.get_context_for_ai()
        with pytest.raises(HabitusError, match="memory_type must be one of"):
            chat.memory.store("x", "fact")


def test_importing_and_using_it_loads_no_torch():
    script = (
        "import sys; from habitus import AIConversation as C; C().get_ai_context(); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
