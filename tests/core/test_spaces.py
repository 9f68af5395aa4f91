import json
from pathlib import Path

import pytest

from habitus.core import safekeeping
from habitus.core.facade import Habitus
from habitus.core.spaces import suggest_spaces
from habitus.errors import HabitusError
from habitus.store.tables.projects import Checkout
from habitus.system.paths import Paths
from habitus.ui.mcp.memories import _may_read
from tests.support.in_process import run
from tests.support.records import event, say

WORK_RULE, HOME_RULE = "Sign every commit", "Keep answers short"


@pytest.fixture
def projects(home, habitus):
    api, web, blog = folders = [home / name for name in ("work/api", "work/web", "blog")]
    for folder in folders:
        (folder / ".git").mkdir(parents=True)
    say(habitus, WORK_RULE, 0, project=str(api))
    say(habitus, HOME_RULE, 1, project=str(blog))
    habitus.note_projects([str(web)])
    return folders


def told(folder, *options):
    pack = run("pack", "--project", folder, *options).stdout
    return {rule for rule in (WORK_RULE, HOME_RULE) if rule in pack}


def test_what_was_learned_in_a_space_holds_throughout_it_and_nowhere_else(home, projects):
    _, web, blog = projects
    (home / ".codex").mkdir()
    run("connect", "codex", "--yes")
    run("space", "add", "work", home / "work")
    (new := home / "work/new").mkdir()
    assert (told(web), told(new), told(blog)) == ({WORK_RULE, HOME_RULE}, {WORK_RULE, HOME_RULE}, {HOME_RULE})
    assert WORK_RULE not in (home / ".codex/AGENTS.md").read_text(encoding="utf-8")
    assert (told(web, "--for", "codex"), told(blog, "--for", "codex")) == ({WORK_RULE, HOME_RULE}, {HOME_RULE})
    [listed] = json.loads(run("space", "list", "--json").stdout)
    assert (listed["name"], len(listed["projects"]), listed["memories"]) == ("work", 2, 1)
    run("space", "remove", "work")
    assert told(blog) == {WORK_RULE, HOME_RULE}


def test_the_person_can_take_a_memory_out_of_its_space(home, habitus, projects, monkeypatch):
    run("space", "add", "work", home / "work")
    run("edit", habitus.memories()[0].id, "--scope", "user")
    monkeypatch.chdir(projects[0])
    run("remember", "Answer in Vietnamese", "--scope", "user")
    run("remember", "Write in haiku")
    pack = run("pack", "--project", projects[2]).stdout
    assert (WORK_RULE in pack, "Vietnamese" in pack, "haiku" in pack) == (True, True, False)


def test_a_projects_memory_can_be_widened_to_its_space_only(home, habitus, projects):
    run("space", "add", "work", home / "work")
    memory = say(habitus, "We chose SQLite", 2, project=str(projects[0]), kind="decision", scope="project")
    run("edit", memory.id, "--scope", "space")
    assert ["SQLite" in run("pack", "--project", each).stdout for each in projects] == [True, True, False]


def test_a_space_outlives_a_restore_and_an_export(home, habitus, projects, monkeypatch):
    run("backup")
    run("space", "add", "work", home / "work")
    run("restore")
    assert told(projects[2]) == {HOME_RULE}
    run("export", home / "all.json")
    monkeypatch.setenv("HABITUS_HOME", str(home / "elsewhere"))
    monkeypatch.setattr("habitus.core.syncing.Syncing.learn", lambda *_: [])
    monkeypatch.setattr("habitus.core.syncing.Syncing.keep_index", lambda *_: None)
    run("import", home / "all.json")
    assert (told(projects[1]), told(projects[2])) == ({WORK_RULE, HOME_RULE}, {HOME_RULE})


@pytest.mark.parametrize("pattern", ["api", "space:acme", "acme"])
def test_an_excluded_project_or_space_is_in_no_pack(home, habitus, projects, pattern):
    run("space", "add", "acme", home / "work")
    run("config", "set", "sources.exclude_projects", pattern)
    assert told(projects[0]) == told(projects[1]) == {HOME_RULE}
    assert not [file for file in habitus.paths.home.rglob("*.md") if WORK_RULE in file.read_text(encoding="utf-8")]
    run("config", "set", "sources.exclude_projects", "")
    assert WORK_RULE in told(projects[1])


def test_a_private_project_tells_no_other_project(projects):
    run("devices", "private", projects[0])
    assert (told(projects[0]), told(projects[2])) == ({WORK_RULE, HOME_RULE}, {HOME_RULE})


def test_a_private_space_still_holds_throughout_and_cannot_be_removed_by_a_slip(home, projects):
    run("space", "add", "acme", home / "work")
    run("devices", "private", "acme")
    assert WORK_RULE in told(projects[1])
    with pytest.raises(HabitusError, match="excluded or private"):
        run("space", "remove", "acme")


def test_an_mcp_server_keeps_to_its_project_and_space(home, habitus, projects):
    api, web, blog = projects
    assert not _may_read(habitus, web, api)
    run("space", "add", "work", home / "work")
    allowed = [_may_read(habitus, *pair) for pair in ((web, api), (blog, api), (api, blog), (home, blog), (home, api))]
    assert allowed == [True, False, False, True, False]
    assert [len(habitus.search_journal("commit", folder=each)) for each in (web, blog)] == [1, 0]
    assert [len(habitus.search("commit", folder=each, meaning="never").memories) for each in (web, blog)] == [1, 0]


def test_folders_and_remotes_suggest_spaces(home, habitus, projects):
    remotes = {"a": "github.com/birch/a", "b": "github.com/birch/b", "c": "github.com/library/c"}
    habitus.store.projects.put(Checkout(habitus.store.device, f"/code/{n}", remote) for n, remote in remotes.items())
    habitus.note_projects([str(home / "clients/Acme Bank/app")])
    assert {each.name: each.folders for each in suggest_spaces(habitus)} == {
        "acme-bank": [str(home / "clients/Acme Bank")],
        "birch": ["/code/a", "/code/b"],
        "work": [str(home / "work")],
    }


def test_a_decision_from_a_web_chat_can_be_placed_in_a_project(habitus, projects):
    memory = say(habitus, "We chose SQLite", 2, project=None, kind="decision", scope="project", strength="candidate")
    run("edit", memory.id, "--project", projects[2])
    assert ["SQLite" in run("pack", "--project", each).stdout for each in projects] == [False, False, True]


def test_project_packs_are_whole_right_after_a_restore_on_a_new_machine(home, habitus, projects):
    say(habitus, "We chose SQLite", 2, project=str(projects[2]), kind="decision", scope="project")
    safekeeping.save_key(habitus.paths, home / "key")
    safekeeping.restore(Paths(home / "new"), safekeeping.back_up(habitus, home / "copy.db"), home / "key")
    with Habitus(home / "new") as restored:
        assert "(blog)\n- We chose SQLite" in restored.pack(projects[2]).markdown()
    assert any("SQLite" in file.read_text(encoding="utf-8") for file in Path(home, "new/packs").rglob("*.md"))


def test_what_an_application_recorded_is_not_searched_for_other_tools(habitus):
    recorded = [event("refund refund", day, tool="api") for day in range(9)]
    habitus.store.journal.add([*recorded, event("Add a refund button to the orders page")], extract=False)
    assert [e.tool for e in habitus.search_journal("refund", folder=None, limit=2, with_apps=False)] == ["claude-code"]
