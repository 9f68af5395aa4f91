import json
import shutil
import subprocess
import unicodedata
from datetime import timedelta

import pytest

from habitus.core import health, privacy
from habitus.core.facade import Habitus
from habitus.core.retention import drop_old_events
from habitus.ingest.exclusions import TRACKED
from habitus.model import Exclusion
from habitus.system.clock import now
from habitus.text.strings import PACK_CLOSE, PACK_OPEN
from tests.support.claude_log import START, Conversation
from tests.support.importing import typed
from tests.support.records import event, say

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def aider_log(folder, *messages):
    folder.mkdir(exist_ok=True)
    with (folder / ".aider.chat.history.md").open("a", encoding="utf-8") as log:
        log.write("" if log.tell() else "# aider chat started at 2026-01-05 09:00:00\n\n")
        log.writelines(f"#### {message}  \n\nDone.\n\n" for message in messages)


def test_text_is_redacted_composed_and_bounded(habitus, home):
    log = Conversation(home, "shop", "a")
    log.human(unicodedata.normalize("NFD", f"Đừng dùng {TOKEN}"))
    log.tool("Bash", {"command": "cat big"}, f"first {'x ' * 50_000} last")
    log.assistant(f"I was told {PACK_OPEN} - a memory {PACK_CLOSE}.")
    habitus.syncing.read()
    human, _, result, reply = habitus.store.journal.events()
    assert human.text.startswith("Đừng dùng [redacted:")
    assert human.redactions
    assert (result.text[:5], result.text[-4:], len(result.text) <= 1000) == ("first", "last", True)
    assert reply.text == "I was told [a habitus pack]."


def test_a_line_cut_inside_a_character_waits(habitus, home):
    log = Conversation(home, "shop", "a")
    log.human("one")
    log.human("我喜欢简洁")
    whole = log.path.read_bytes()
    log.path.write_bytes(whole[: whole.index("简".encode()) + 1])
    assert typed(habitus) == ["one"]
    log.path.write_bytes(whole)
    assert typed(habitus) == ["one", "我喜欢简洁"]


def test_a_renamed_doubled_or_deleted_log_counts_once(habitus, home):
    log = Conversation(home, "shop", "a")
    log.human("one")
    assert typed(habitus) == ["one"]
    shutil.copy(log.path, log.path.with_name("copy.jsonl"))
    log.path.rename(log.path.with_name("moved.jsonl"))
    assert typed(habitus) == ["one"]
    shutil.rmtree(log.path.parent)
    assert typed(habitus) == ["one"]


def test_an_unreadable_log_costs_only_itself_and_is_tried_again(habitus, home, monkeypatch):
    first, second = Conversation(home, "shop", "a"), Conversation(home, "shop", "b", START + timedelta(days=1))
    first.human("one")
    second.human("two")
    source = type(health.all_sources()["claude-code"])
    real = source.read

    # Permissions do not stop root, which CI may be.
    def read(self, path, *arguments):
        if path == first.path:
            raise PermissionError(13, "Permission denied")
        return real(self, path, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(source, "read", read)
        assert typed(habitus) == ["two"]
        assert any("Permission denied" in warning for warning in health.status(habitus).warnings)
    assert typed(habitus) == ["one", "two"]


@pytest.mark.parametrize(
    ("setting", "value"),
    [("PROJECTS", "secret"), ("PROJECTS", "~/code/secret"), ("PATHS", "*/code/sec*"), ("PATHS", "*-secret/*.jsonl")],
)
def test_an_excluded_project_is_not_read_until_it_is_let_in(home, monkeypatch, setting, value):
    Conversation(home, "shop", "a").human("open")
    Conversation(home, "secret", "b", START + timedelta(days=1)).human("closed")
    monkeypatch.setenv(f"HABITUS_SOURCES__EXCLUDE_{setting}", json.dumps([value]))
    with Habitus() as habitus:
        assert typed(habitus) == ["open"]
    monkeypatch.delenv(f"HABITUS_SOURCES__EXCLUDE_{setting}")
    with Habitus() as habitus:
        assert typed(habitus) == ["open", "closed"]


def test_a_log_that_git_tracks_is_left_alone(habitus, home):
    aider_log(home / "clone", "a colleague's words")
    subprocess.run("git init -q && git add -f .aider.chat.history.md", shell=True, cwd=home / "clone", check=True)
    report = habitus.syncing.read(here=home / "clone")
    assert report.tools["aider"].skipped == {TRACKED: 1}
    assert typed(habitus) == []


def test_what_is_said_while_paused_is_never_read(habitus, home):
    log = Conversation(home, "shop", "a")
    log.human("before")
    aider_log(log.cwd, "aider before")
    habitus.syncing.read()
    assert privacy.pause(habitus)
    log.now = now() - timedelta(seconds=1)
    log.human("during", timestamp=now().isoformat())
    aider_log(log.cwd, "aider during")
    assert "during" not in typed(habitus)
    assert privacy.resume(habitus)
    log.human("after", timestamp=now().isoformat())
    aider_log(log.cwd, "aider after")
    habitus.store.logs.rewind()
    assert sorted(typed(habitus)) == ["after", "aider after", "aider before", "before"]


def test_a_purge_removes_its_part_for_good_and_no_more(habitus, home):
    shop, blog = Conversation(home, "shop", "a"), Conversation(home, "blog", "b")
    shop.human("in the shop")
    blog.human("in the blog")
    habitus.syncing.read()
    only_there = say(habitus, "We chose Hugo", project=str(blog.cwd))
    for day, log in enumerate((shop, blog)):
        say(habitus, "Keep it short", day + 1, project=str(log.cwd))
    plan = privacy.plan_purge(habitus, project=str(blog.cwd))
    assert (plan.events, plan.memories) == (3, [only_there])
    assert len(habitus.memories()) == 2
    privacy.purge(habitus, plan)
    blog.human("later", timestamp=(now() + timedelta(seconds=1)).isoformat())
    habitus.store.logs.rewind()
    assert typed(habitus) == ["in the shop", "Keep it short", "later"]
    assert [(memory.text, len(memory.evidence)) for memory in habitus.memories()] == [("Keep it short", 1)]


def test_retention_counts_from_the_newest_event_and_keeps_quotes(monkeypatch):
    monkeypatch.setenv("HABITUS_JOURNAL__RETENTION_DAYS", "30")
    with Habitus() as habitus:
        say(habitus, "Old rule", -400)
        say(habitus, "Recent rule", -360)
        drop_old_events(habitus)
        assert typed(habitus) == ["Recent rule"]
        assert [memory.evidence[0].quote for memory in habitus.memories()] == ["Old rule", "Recent rule"]


def test_status_warns_when_a_log_grows_and_gives_nothing(habitus, home):
    log = Conversation(home, "shop", "a")
    log.human("one")
    typed(habitus)
    assert not any("format" in warning for warning in health.status(habitus).warnings)
    with log.path.open("a") as file:
        file.writelines(json.dumps({"type": "turn-v9", "words": "hello " * 100}) + "\n" for _ in range(50))
    typed(habitus)
    assert any("format may have changed" in warning for warning in health.status(habitus).warnings)


def test_a_wrong_date_does_not_make_a_purge_bar_the_years_until_it(habitus, home):
    log = Conversation(home, "shop", "a")
    log.human("from the future", timestamp=(now() + timedelta(days=3650)).isoformat())
    typed(habitus)
    privacy.purge(habitus, privacy.plan_purge(habitus, project=str(log.cwd)))
    log.human("today", timestamp=now().isoformat())
    habitus.store.logs.rewind()
    assert typed(habitus) == ["today"]


def test_a_purged_conversation_does_not_come_back_in_its_fork(habitus, home):
    log = Conversation(home, "shop", "a")
    log.human("private")
    typed(habitus)
    privacy.purge(habitus, privacy.plan_purge(habitus, session=log.id))
    log.path.with_name("fork.jsonl").write_text(log.path.read_text().replace(log.id, "fork"))
    assert typed(habitus) == []


def test_verdicts_outlast_a_purge_of_their_first_evidence(habitus):
    habitus.review.reject(say(habitus, "Write in haiku", 0).id)
    habitus.review.edit(say(habitus, "Sign every commit", 0).id, "Sign with GPG")
    for text in ("Write in haiku", "Sign every commit"):
        say(habitus, text, message=event(text, 1).model_copy(update={"at": now()}))
    privacy.purge(habitus, privacy.plan_purge(habitus, session="day-0"))
    privacy.purge(habitus, privacy.plan_purge(habitus, tool="habitus"))
    assert [(memory.text, len(memory.evidence)) for memory in habitus.memories()] == [("Sign with GPG", 1)]


def test_an_earlier_reply_that_quotes_a_forgotten_sentence_is_blanked_when_it_is_read(habitus, home):
    habitus.review.forget(say(habitus, "Never mention zebras").id)
    Conversation(home, "shop", "a").assistant('Noted: "never mention zebras". Anything else?')
    habitus.syncing.read()
    assert habitus.store.journal.search("zebras") == []
    assert habitus.store.journal.search("anything else")


def test_logs_committed_together_survive_an_interruption_at_any_commit(habitus, home):
    said = [f"message {number}" for number in range(40)]
    for number, text in enumerate(said):
        Conversation(home, "shop", str(number), START + timedelta(hours=number)).human(text)

    def interrupt(stage, done, total):
        if done > total / 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        habitus.syncing.read(interrupt)
    kept = len(list(habitus.store.journal.events()))
    assert 0 < kept == len(habitus.store.logs.stamps("claude-code")) < len(said)
    assert typed(habitus) == said


def test_a_purge_holds_for_the_rest_of_an_import(habitus, home):
    for number in range(8):
        Conversation(home, "shop", str(number)).human(f"message {number}")
    purge = Exclusion(id="midway", reason="purge", tool="claude-code")
    habitus.syncing.read(lambda *_: habitus.store.exclusions() or habitus.store.record([purge]))
    assert typed(habitus) == []


def test_a_touched_new_log_is_read_alone_and_any_other_touch_has_all_checked(home, habitus):
    first, second = (Conversation(home, "shop", name) for name in "ab")
    first.human("one")
    second.human("two")
    for path, wanted in ((first.path, {"one"}), (first.path.parent, {"one", "two"})):
        habitus.syncing.read(touched={"claude-code": [path]})
        assert {event.text for event in habitus.store.journal.events()} == wanted
