"""From real logs to a pack, with the real model, index and command."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from habitus.core.facade import Habitus
from habitus.store.index import matches_manifest
from habitus.system.paths import Paths
from tests.support.claude_log import START, Conversation
from tests.support.processes import worker_process

pytestmark = pytest.mark.slow

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
RULE = "From now on never use emojis in commit messages."


def everything(cli):
    return json.loads(cli("list", "--json", "--all").stdout)


def test_from_logs_to_pack_and_back(cli, home):
    paths, log = Paths.locate(), Conversation(home, "shop", "a")
    log.human(f"{RULE} Now fix the rounding, with the token {TOKEN}")
    log.assistant("I always prefer tabs myself.")
    log.human("We decided to use SQLite for the shop.")
    Conversation(home, "blog", "b", START + timedelta(days=1)).human("Never use emojis in commit messages.")
    assert "claude-code" in cli("sync").stderr
    assert worker_process() is None

    rule, decision = memories = everything(cli)
    assert ("emojis" in rule["text"], "rounding" in rule["text"], rule["scope"]) == (True, False, "user")
    assert (rule["evidence"][0]["quote"], len(rule["evidence"])) == (RULE, 2)
    assert (decision["kind"], decision["project"]) == ("decision", str(log.cwd))
    pack = cli("pack", "--project", log.cwd).stdout
    assert ("emojis" in pack, "SQLite" in pack) == (True, True)
    for file in filter(lambda path: path.is_file(), paths.home.rglob("*")):
        assert TOKEN.encode() not in file.read_bytes()
        assert {"packs", "current"} & set(file.parts) or b"emojis" not in file.read_bytes(), file

    log.human(f"This is what it knows:\n{pack}")
    cli("sync")
    assert everything(cli) == memories

    cli("forget", rule["id"])
    log.path.rename(log.path.with_name("renamed.jsonl"))
    cli("edit", decision["id"], "The shop's database is SQLite")
    cli("reextract")
    assert [memory["text"] for memory in everything(cli)] == ["The shop's database is SQLite"]
    assert "emojis" not in cli("journal", "--json").stdout


def test_search_by_meaning_outlasts_a_deleted_or_damaged_index(cli, home):
    index = Paths.locate().index
    for text in ("Keep answers short", "We store orders in PostgreSQL", "I am a nurse"):
        cli("remember", text)
    with Habitus() as habitus:

        def best(query):
            return habitus.search(query, meaning="always").memories[0].text

        assert best("数据库") == "We store orders in PostgreSQL"
        shutil.rmtree(index)
        assert best("trả lời ngắn gọn") == "Keep answers short"
    assert matches_manifest(index)
    for spoil in (lambda: (index / "chroma.sqlite3").write_bytes(b"garbage" * 999), lambda: shutil.rmtree(index)):
        spoil()
        assert not matches_manifest(index)
        cli("sync")
        assert matches_manifest(index)
    assert json.loads(cli("search", "hospital job", "--json").stdout)[0]["text"] == "I am a nurse"


def test_without_the_model_the_journal_is_kept_and_the_next_run_extracts(cli, home, monkeypatch):
    Conversation(home, "shop", "a").human(RULE)
    with monkeypatch.context() as patch:
        patch.setenv("HF_HOME", str(home / "empty-cache"))
        patch.setenv("HF_HUB_OFFLINE", "1")
        failed = cli("sync", check=False)
    assert (failed.returncode, "model" in failed.stderr, "Traceback" in failed.stderr) == (1, True, False)
    assert RULE in cli("journal").stdout
    cli("sync")
    assert "emojis" in cli("pack").stdout


def test_a_headless_prompt_gives_only_a_candidate(cli, home):
    for day in range(6):
        Conversation(home, "shop", str(day), START + timedelta(days=day)).human(
            RULE, promptSource="sdk", entrypoint="sdk-cli"
        )
    cli("sync")
    assert [memory["status"] for memory in everything(cli)] == ["candidate"]


def test_real_logs_give_memories_of_typed_words_alone(habitus, home):
    samples, typed = Path(__file__).parent / "samples", []
    for tool, folder in (("claude-code", ".claude"), ("codex", ".codex")):
        shutil.copytree(samples / tool / folder, home / folder)
        typed += json.loads((samples / tool / "expected.json").read_bytes())["human"]
    habitus.syncing.sync()
    quotes = [statement.quote for statement in habitus.store.statements.all()]
    assert [quote for quote in quotes if not any(quote in message for message in typed)] == []
    assert {len(memory.evidence) for memory in habitus.memories()} == {2}
    assert [
        word for word in ("Da Nang", "pytest", "tiếng Việt", "SQLite", "简洁") if word not in str(habitus.memories())
    ] == []


def test_a_rejection_moves_a_similar_candidate_down(habitus, home):
    for day, text in enumerate(f"I'd rather you didn't touch the {each} files" for each in ("yaml", "json")):
        Conversation(home, "shop", str(day), START + timedelta(days=day)).human(text)
    habitus.syncing.sync()
    first, second = habitus.memories(["candidate", "active"])
    habitus.review.reject(first.id)
    habitus.syncing.sync()
    assert max((m.confidence for m in habitus.store.memories.with_ids([second.id])), default=0) < second.confidence
