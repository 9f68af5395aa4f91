import json
import os
import sys

import pytest

from habitus.config import Embedding, Settings, default_config, load_settings
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.ingest.reports import Report
from habitus.system.paths import Paths
from tests.support.claude_log import Conversation
from tests.support.in_process import run
from tests.support.records import say


def test_pack_by_kind_and_list_since(habitus):
    say(habitus, "I am a nurse", 0, kind="identity")
    say(habitus, "Sign every commit", 30)
    pack = run("pack", "--kind", "identity").stdout
    assert ("nurse" in pack, "commit" in pack) == (True, False)
    assert [m["text"] for m in json.loads(run("list", "--since", "2026-01-20", "--json").stdout)] == [
        "Sign every commit"
    ]
    run("pack", "--kind", "rule", status=2)


@pytest.mark.parametrize(
    "text", [default_config(), "# mine\r\n[pack]\r\nbudget = 500 # small\r\n", "pack.budget = 500"]
)
def test_config_set_checks_the_value_and_keeps_the_comments(habitus, text):
    (file := habitus.paths.config).write_bytes(text.encode())
    for key, value, named in (("pack.budget", "5", "greater than"), ("pack.budgit", "600", "mean pack.budget")):
        with pytest.raises(HabitusError, match=named):
            run("config", "set", key, value)
    assert file.read_bytes() == text.encode()
    for pair in (("pack.budget", "600"), ("handoff.commit", "true"), ("sources.exclude_tools", "aider, codex")):
        run("config", "set", *pair)
    settings = load_settings(file)
    assert (settings.pack.budget, settings.handoff.commit) == (600, True)
    assert settings.sources.exclude_tools == ["aider", "codex"]
    assert file.read_text().count("#") == text.count("#")
    assert "budget = 600" in run("config").stdout


@pytest.mark.skipif(os.name == "nt", reason="the editor is a shell command")
def test_config_edit_starts_from_the_defaults_and_names_a_mistake(monkeypatch):
    monkeypatch.setenv("VISUAL", "echo 'nonsense = 1' >>")
    with pytest.raises(HabitusError, match="unknown setting"):
        run("config", "edit")
    assert Paths.locate().config.read_text(encoding="utf-8").startswith(default_config())


def test_json_on_stdout_holds_no_control_character(habitus):
    say(habitus, "Use \x9b31m and \u202e always")
    for command in (["pack", "--format", "json"], ["export"]):
        printed = run(*command).stdout
        assert not {"\x9b", "\u202e"} & set(printed)
        assert "\u202e" in json.loads(printed)["memories"][0]["text"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs such folders")
def test_the_general_pack_is_given_in_a_latin_1_or_a_deleted_folder(habitus, home, monkeypatch):
    say(habitus, "Sign every commit")
    (folder := home / os.fsdecode(b"caf\xe9")).mkdir()
    monkeypatch.chdir(folder)
    assert "commit" in run("pack").stdout
    folder.rmdir()
    assert "commit" in run("pack").stdout


def test_uninstall_shows_first_and_takes_the_handoffs_with_the_data(home):
    (log := Conversation(home, "shop", "a")).human("Fix the rounding.")
    run("handoff", "--project", log.cwd)
    Habitus(Paths.locate().home / "users/bob").close()
    handoff = log.cwd / ".habitus/HANDOFF.md"
    assert str(handoff) in run("uninstall", "--data", "--dry-run").stdout
    assert (handoff.exists(), Paths.locate().store.exists()) == (True, True)
    run("uninstall", "--data", "--yes")
    assert (handoff.parent.exists(), Paths.locate().home.exists()) == (False, False)


def test_uninstall_finds_the_edits_that_its_record_lacks(home):
    (home / ".claude").mkdir()
    memory = run("remember", "Never mention zebras").stdout.strip()
    run("connect", "claude-code", "--yes")
    (Paths.locate().state / "connections.json").unlink()
    run("forget", memory)
    assert "zebras" not in (home / ".claude/rules/habitus.md").read_text(encoding="utf-8")
    assert "settings.json" in run("uninstall", "--dry-run").stdout
    run("uninstall", "--yes")
    assert not [file for file in (home / ".claude").rglob("*") if file.is_file() and b"habitus" in file.read_bytes()]


def test_the_demo_takes_the_model_from_the_settings_and_nothing_else(monkeypatch):
    monkeypatch.setenv("HABITUS_EMBEDDING__MODEL", "some/model")
    monkeypatch.setenv("HABITUS_PACK__BUDGET", "50")
    given = []
    monkeypatch.setattr("habitus.ui.cli.demo.load_demo", lambda habitus, *_: given.append(habitus.settings) or Report())
    run("demo")
    assert given == [Settings(embedding=Embedding("some/model"))]
