"""A project keeps its memories, whatever happens to its folder."""

import re
import shutil

import pytest

from habitus.ingest.projects import ProjectTracker
from habitus.model import Finding
from habitus.store.db.identifiers import statement_of
from habitus.store.tables.journal import Selection
from habitus.system.projects import project_root
from tests.support.claude_log import Conversation
from tests.support.connected import Machine
from tests.support.importing import configured, git, repository, rollout, typed
from tests.support.logs import write_json, write_lines

DECISION = "We decided to use DuckDB for the reports."
REMOTE = "git@example.com:team/shop.git"


def decide(habitus, home, folder):
    """Say the decision in `folder`, and learn it."""
    rollout(home, "decided", 1, DECISION, cwd=str(folder))
    learn(habitus)


def learn(habitus):
    habitus.syncing.read()
    finding = Finding(
        start=0, end=len(DECISION), text=DECISION, kind="decision", scope="project", strength="active", score=1
    )
    [event] = habitus.store.journal.search("DuckDB", Selection(roles=["human"]))
    habitus.store.admit([statement_of(finding, event, "said", habitus.store.device)])


def holds(habitus, folder):
    habitus.syncing.read()
    habitus.publish()
    return DECISION in habitus.pack(folder).markdown()


def test_the_models_cd_does_not_change_the_project_but_an_excluded_folder_stays_out(home):
    log = Conversation(home, "whole", "a")
    inner = repository(log.cwd / "vendor/lib")
    log.human("First.", cwd=str(inner))
    log.human("Second.", cwd=str(log.cwd / "secret"))
    with configured(exclude_projects=["secret"]) as habitus:
        assert typed(habitus) == ["First."]
        assert [each.project for each in habitus.store.journal.conversations()] == [str(log.cwd)]


@pytest.mark.parametrize("remote", [None, REMOTE])
@pytest.mark.parametrize("synced_between", [True, False])
def test_a_renamed_repository_keeps_its_memories_and_frees_its_path(habitus, home, remote, synced_between):
    draft = repository(home / "draft", remote)
    decide(habitus, home, draft)
    reports = draft.rename(home / "reports")
    assert not synced_between or holds(habitus, reports)
    repository(draft)
    rollout(home, "new", 5, "Begin.", cwd=str(draft))
    habitus.store.logs.rewind()
    assert (holds(habitus, reports), holds(habitus, draft)) == (True, False)
    assert [each.session for each in habitus.store.journal.conversations(projects=[str(draft)])] == ["new"]
    assert DECISION in Machine(home).hook("mytool", "start", cwd=reports)["hookSpecificOutput"]["additionalContext"]


def test_a_rewritten_history_or_a_deleted_twin_moves_nothing(habitus, home):
    shop = repository(home / "shop")
    shutil.copytree(shop, twin := home / "twin")
    rollout(home, "twin", 1, "Begin.", cwd=str(twin))
    rollout(home, "later", 3, "Go on.", cwd=str(shop))
    decide(habitus, home, shop)
    git(shop, "commit", "-q", "--amend", "--allow-empty", "-m", "reworded")
    rollout(home, "again", 4, "Go on.", cwd=str(shop))
    assert (holds(habitus, shop), holds(habitus, twin)) == (True, False)


@pytest.mark.parametrize(
    ("worktree", "meta"),
    [
        (".codex/worktrees/a1b2/other", {"git": {"repository_url": "https://example.com/team/shop"}}),
        (".cursor/worktrees/shop/x7k", {}),
        ("shop.worktrees/search", {}),
    ],
)
def test_a_removed_worktree_belongs_to_its_repository(habitus, home, worktree, meta):
    shop = repository(home / "shop", REMOTE)
    rollout(home, "a", 1, DECISION, cwd=str(home / worktree), **meta)
    rollout(home, "b", 2, "Hello.")
    learn(habitus)
    assert holds(habitus, shop)
    assert habitus.project_of(shop) == str(shop)


def test_the_person_can_move_what_cannot_be_inferred(habitus, home):
    (old := home / "notes").mkdir()
    decide(habitus, home, old)
    new = old.rename(home / "book")
    assert not holds(habitus, new)
    ProjectTracker(habitus).move(str(old), str(new))
    assert (holds(habitus, new), holds(habitus, old)) == (True, False)
    ProjectTracker(habitus).move(str(new), str(new.rename(old)))
    assert holds(habitus, old)


def test_a_cursor_chat_is_not_guessed_into_a_project(habitus, home):
    for name in ("商店", "项目"):
        (home / "code" / name).mkdir(parents=True)
    logs = home / ".cursor/projects" / re.sub(r"[^A-Za-z0-9]+", "-", str(home / "code")).strip("-")
    for chat in ("one", "two"):
        write_lines(logs / f"agent-transcripts/{chat}.jsonl", {"role": "user", "message": {"content": chat}})
    write_json(home / ".cursor/chats/9f/two/meta.json", {"cwd": str(home / "code/商店")})
    with configured(exclude_projects=["项目"]) as excluding:
        assert typed(excluding) == ["two"]
    habitus.syncing.read()
    assert {e.text: e.project for e in habitus.store.journal.events()} == {"one": None, "two": str(home / "code/商店")}


def test_under_wsl_a_windows_folder_is_its_mount(monkeypatch):
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    assert project_root(r"Q:\jobs\shop") == project_root("/mnt/q/jobs/shop")


def test_a_log_that_is_read_after_the_rename_follows_too(habitus, home):
    draft = repository(home / "draft")
    rollout(home, "first", 1, "Begin.", cwd=str(draft))
    habitus.syncing.read()
    reports = draft.rename(home / "reports")
    habitus.syncing.read()
    rollout(home, "late", 2, DECISION, cwd=str(draft))
    learn(habitus)
    assert holds(habitus, reports)
