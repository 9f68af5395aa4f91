import json
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from habitus import AIConversation
from habitus.conversation.brief import brief, conversation_starting
from habitus.conversation.finding import find_conversations
from habitus.core.spaces import add_space
from habitus.handoff.service.handoffs import Handoffs
from habitus.store.tables.journal import Selection
from habitus.text.strings import HANDOFF_CLOSE, estimate_tokens
from tests.support.claude_log import START, Conversation
from tests.support.records import say
from tests.support.scripted import perform

TOPICS = {
    "shop": ["Customers are billed twice when the webhook fires again", "Use an idempotency key for each payment"],
    "blog": ["Add a dark mode toggle to the navbar", "The code blocks are unreadable on black"],
    "infra": ["磁盘又满了，日志目录有 80G", "配置 logrotate，每天清理一次"],
}


@pytest.fixture
def logs(habitus, home):
    logs = {name: Conversation(home, name, "a", START + timedelta(days=day)) for day, name in enumerate(TOPICS)}
    for name, log in logs.items():
        for message in TOPICS[name]:
            log.human(message)
            log.tool("Edit", {"file_path": f"{log.cwd}/main.py"}, "ok")
            log.assistant("Done. " * 3000)
    habitus.syncing.read()
    return logs


@pytest.fixture
def launched(home, monkeypatch, cli):
    """Runs `fork start` with stand-ins for the tools, which print how they were called."""
    (home / "bin").mkdir()
    for name in ("claude", "codex"):
        (home / "bin" / name).write_text(
            f"#!{sys.executable}\nimport json, os, sys\nprint(json.dumps([os.getcwd(), *sys.argv[1:]]))"
        )
        (home / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "bin"))
    return lambda *arguments: json.loads(cli("fork", "start", *arguments).stdout)


@pytest.mark.slow
def test_it_finds_by_meaning_across_languages_and_says_why(habitus, logs, home, cli):
    assert habitus.store.passages.ids() == []
    for query, name in (
        ("stop duplicate charges", "shop"),
        ("disk is full of old logs", "infra"),
        ("night theme", "blog"),
    ):
        best = find_conversations(habitus, query, home).matches[0]
        assert (best.id, best.why[0].startswith("close in meaning")) == (logs[name].id, True)
    best = json.loads(cli("fork", "find", "idempotency", "--json", cwd=logs["shop"].cwd).stdout)[0]
    assert (best["id"], {"has the words idempotency", "in this project"} <= set(best["why"])) == (logs["shop"].id, True)
    here = find_conversations(habitus, "dark mode", logs["shop"].cwd, only_here=True).matches
    assert logs["blog"].id not in [match.id for match in here]

    message = next(habitus.store.journal.events(Selection(roles=["human"])))
    indexed = len(habitus.store.passages.ids())
    habitus.review.forget(say(habitus, message.text, message=message).id)
    assert len(habitus.store.passages.ids()) == indexed - 1


def test_a_search_can_be_held_to_a_project_or_a_space(habitus, logs):
    def found(**held):
        matches = find_conversations(
            habitus, "logrotate idempotency navbar", logs["shop"].cwd, by_meaning=False, **held
        )
        return {Path(match.project).name for match in matches.matches}

    assert (found(), found(only_here=True)) == (set(TOPICS), {"shop"})
    add_space(habitus, "work", [logs["shop"].cwd, logs["blog"].cwd])
    add_space(habitus, "home", [logs["infra"].cwd])
    assert (found(only_here=True), found(space="home")) == ({"shop", "blog"}, {"infra"})


def test_an_apps_chat_is_given_to_another_tool_only_if_the_person_picks_it(habitus, logs):
    shop = logs["shop"]
    with AIConversation(project=shop.cwd) as chat:
        chat.record_interaction("user", "Where is my parcel?")
    assert Handoffs(habitus).conversation(shop.cwd).session == shop.id
    for with_apps, ids in ((True, [chat.id]), (False, [])):
        found = find_conversations(habitus, "parcel", shop.cwd, by_meaning=False, with_apps=with_apps)
        assert [match.id for match in found.matches] == ids


def test_the_brief_is_compact_and_names_the_edits(habitus, logs):
    text = brief(habitus, conversation_starting(habitus, logs["shop"].id[:8]))
    assert estimate_tokens(text) <= habitus.settings.handoff.budget
    assert [part for part in (*TOPICS["shop"], "main.py", HANDOFF_CLOSE) if part not in text] == []


def test_the_brief_keeps_what_was_searched_for_and_drops_small_talk(habitus, home):
    talk = Conversation(home, "shop", "long")
    lines = [
        "U Customers are billed twice. Find out why. Do not touch the legacy/ folder.",
        "R hooks.py",
        "A I ruled out a database lock. The retry sends no idempotency key, so each one is a new charge.",
        "E hooks.py",
        "$! pytest => 1 failed",
        "A Shall I deploy to staging?",
        "U yes",
        *(line for n in range(14) for line in (f"U What is {n} times nine?", f"A That makes {n * 9}.")),
    ]
    for line in lines:
        perform(talk, line)
    habitus.syncing.read()
    [match] = find_conversations(habitus, "idempotency key", talk.cwd, by_meaning=False).matches
    text = brief(habitus, conversation_starting(habitus, match.id))
    wanted = ("SEARCH: I ruled out a database lock. The retry sends no idempotency key", "legacy/", "FAILED: pytest")
    assert [part for part in wanted if part not in text] == []
    assert (text.count("times nine"), "- APPROVED" in text) == (1, False)


def test_its_own_tool_forks_it_and_another_gets_a_brief(logs, launched):
    log = logs["shop"]
    assert launched(log.id[:8]) == [str(log.cwd), "--fork-session", "--resume", log.id]
    folder, prompt = launched(log.id, "--in", "codex")
    assert (folder, TOPICS["shop"][0] in prompt) == (str(log.cwd), True)
    log.path.unlink()
    assert launched(log.id) == [folder, prompt]


def test_for_an_editor_the_brief_is_printed(logs, cli):
    done = cli("fork", "start", logs["blog"].id, "--in", "windsurf")
    assert (TOPICS["blog"][0] in done.stdout, "paste" in done.stderr) == (True, True)
    assert "No conversations" in cli("fork", "start", "zzz", check=False).stderr
