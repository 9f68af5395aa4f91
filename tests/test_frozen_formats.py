"""What each release stored must open whole. Fields may be added; none may change or go."""

import json
import shutil
from pathlib import Path

import pytest

from habitus import AIConversation
from habitus.core.facade import Habitus
from habitus.devices import wire
from habitus.devices.group import Group
from habitus.handoff.service.handoffs import Handoffs
from habitus.store.tables.memories import SHOWN


@pytest.fixture(params=sorted((Path(__file__).parent / "frozen").glob("*/")), ids=lambda folder: folder.name)
def frozen(request, home):
    return Path(shutil.copytree(request.param, home / "frozen"))


def expected(frozen):
    return json.loads((frozen / "expected.json").read_bytes())


def assert_holds(found, wanted):
    assert len(found) == len(wanted) > 0
    for now, then in zip(found, wanted, strict=True):
        assert {name: now[name] for name in then} == then


def assert_same_words(found, frozen):
    """Where the memories are folded anew, a better reconciler may group them differently."""

    def words(memories):
        judged = {(m["text"], m["status"], m["scope"], m["pinned"]) for m in memories if m["confidence"] == 1}
        return judged, {(said["quote"], said["at"]) for memory in memories for said in memory["evidence"]}

    def polished(memories):
        return {(m["text"], m["status"]) for m in memories if m.get("worded_by")}

    assert words(found) == words(expected(frozen)["memories"])
    assert polished(found) == polished(expected(frozen)["memories"])


def assert_whole(cli, frozen):
    assert_same_words(json.loads(cli("list", "--all", "--json").stdout), frozen)
    assert_holds(list(map(json.loads, cli("journal", "--json").stdout.splitlines())), expected(frozen)["journal"])
    with Habitus() as habitus, AIConversation(id="chat") as chat:
        assert [handoff.tool for handoff in Handoffs(habitus).latest()] == ["codex"]
        assert habitus.spaces.folders == expected(frozen).get("spaces", {})
        assert sorted(bar.reason for bar in habitus.store.exclusions()) == ["pause", "purge"]
        assert (chat.conversation.current, len(chat.conversation.get_branch_content())) == ("giải pháp B", 2)


def test_the_store(cli, frozen, monkeypatch):
    monkeypatch.setenv("HABITUS_HOME", str(frozen / "store"))
    assert_whole(cli, frozen)
    assert_holds(json.loads(cli("list", "--all", "--json").stdout), expected(frozen)["memories"])
    assert "Sign each commit with GPG" in cli("search", "--keywords", "gpg").stdout


@pytest.mark.slow
def test_the_export(cli, frozen):
    cli("import", frozen / "export.json")
    assert_whole(cli, frozen)


@pytest.mark.slow
def test_the_device_folder(frozen, habitus):
    is_current = next(frozen.rglob("head")).read_bytes().startswith(b"habitus-devices %d\n" % wire.VERSION)
    problems = Group(habitus).join(str(frozen / "devices"), expected(frozen)["code"]).problems
    assert ["Upgrade habitus on laptop" in problem for problem in problems] == ([] if is_current else [True])
    habitus.syncing.learn()
    found = [json.loads(memory.json()) for memory in habitus.memories(SHOWN)]
    assert_same_words(found, frozen)
    assert habitus.spaces.folders == expected(frozen).get("spaces", {})
    assert habitus.store.db.value("SELECT count(*) FROM arrived_handoffs") == 1
