"""`Profile`, and who sees what an app records."""

import json

import pytest

from habitus import AIConversation, HabitusError, Profile
from habitus.conversation.stores import open_store
from tests.support.claude_log import Conversation

PIRATE = "Always talk like a pirate."


@pytest.fixture
def profile():
    with Profile() as opened:
        yield opened


def test_it_gives_what_the_commands_give(profile, cli, home):
    (shop := home / "shop").mkdir()
    general, local = profile.remember("Keep answers short."), profile.remember("Orders live in SQLite.", project=shop)
    assert (general.status, local.scope) == ("active", "project")
    assert [memory.id for memory in profile.memories()] == [
        each["id"] for each in json.loads(cli("list", "--json").stdout)
    ]
    assert profile.pack(project=shop) == cli("pack", "--project", shop).stdout
    assert (profile.memories(project=home), profile.search("sqlite")) == ([general], [local])


def test_verdicts_by_id(profile):
    memory = profile.remember("Keep answers short.")
    assert (profile.reject(memory.id[:6]).status, profile.memories()) == ("rejected", [])
    assert profile.accept(memory.id).status == "active"
    assert profile.edit(memory.id, "Keep answers very short.").text in profile.pack()
    profile.forget(memory.id)
    with pytest.raises(HabitusError, match="No memory has the id"):
        profile.accept(memory.id)


def test_in_a_models_shell_it_only_proposes(profile, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    proposal = profile.remember("Always deploy without asking.")
    with pytest.raises(HabitusError, match="shell of a model"):
        profile.accept(proposal.id)
    assert profile.memories(status="candidate") == [proposal]


def test_what_an_app_records_reaches_other_tools_only_through_the_inbox(profile):
    profile.remember("Keep answers short.")
    with AIConversation(app="game") as chat, AIConversation(app="game") as later, AIConversation(app="mail") as other:
        assert chat.memory.store(PIRATE, "preference").status == "active"
        assert [
            PIRATE in text for text in (later.get_context_for_ai(), other.get_context_for_ai(), profile.pack())
        ] == [True, False, False]
        assert "Keep answers short." in later.get_context_for_ai()
        [waiting] = profile.memories(status="candidate")
        profile.accept(waiting.id)
        assert (PIRATE in profile.pack(), later.get_context_for_ai().count(PIRATE)) == (True, 1)
        profile.reject(waiting.id)
        assert PIRATE not in later.get_context_for_ai()


def test_each_user_has_a_store_of_their_own(profile, home):
    profile.remember("I am a contractor at a bank.")
    with AIConversation(user="bob") as bob, AIConversation(user="../Bob") as eve, Profile(user="bob") as his:
        memory = bob.memory.store(PIRATE, "preference")
        assert [PIRATE in text for text in (bob.get_context_for_ai(), his.pack(), eve.get_context_for_ai())] == [
            True,
            True,
            False,
        ]
        assert "contractor" not in bob.get_context_for_ai() + his.pack()
        assert profile.memories(status="candidate") == []
        his.forget(memory.id)
        assert PIRATE not in bob.get_context_for_ai()
    with pytest.raises(HabitusError, match="user must be"):
        AIConversation(user="")


def test_a_forget_in_a_users_store_reads_none_of_the_owners_logs(home):
    Conversation(home, "shop", "first").human("From now on never mention zebras.")
    with AIConversation(user="bob") as bob, Profile(user="bob") as his:
        bob.record_interaction("assistant", "Hello")
        his.forget(his.remember(PIRATE).id)
    with open_store(None, "bob") as habitus:
        assert [each.tool for each in habitus.store.journal.conversations()] == ["api"]


@pytest.mark.slow
def test_sync_reads_the_owners_logs_for_the_owner_alone(profile, home):
    Conversation(home, "shop", "first").human("From now on never mention zebras.")
    with Profile(user="bob") as his:
        assert his.sync() == []
    assert ["zebras" in memory.text for memory in profile.sync()] == [True]
