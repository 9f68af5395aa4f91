import json
import subprocess
import sys

import pytest

from habitus import __version__
from tests.support.records import event, say


def listed(cli, *flags):
    return json.loads(cli("list", "--json", *flags).stdout)


def test_remember_edit_pin_reject_and_accept_by_id_prefix(cli):
    short = cli("remember", "Keep answers short").stdout.strip()[:4]
    assert "Keep answers short" in cli("pack").stdout
    cli("edit", short, "Keep answers under five lines")
    cli("pin", short)
    [memory] = listed(cli)
    assert (memory["text"], memory["pinned"]) == ("Keep answers under five lines", True)
    assert "> Keep answers short" in cli("show", short).stdout
    cli("reject", short)
    assert (listed(cli, "--all"), cli("pack").stdout) == ([], "")
    cli("accept", short)
    assert [memory["status"] for memory in listed(cli)] == ["active"]


def test_a_decision_stays_in_its_project(cli, home):
    for name in ("shop/.git", "shop/src", "blog"):
        (home / name).mkdir(parents=True)
    cli("remember", "We decided to use SQLite", cwd=home / "shop/src")
    assert "SQLite" in cli("pack", "--project", home / "shop").stdout
    assert "SQLite" not in cli("pack", cwd=home / "blog").stdout


def test_the_json_fields_of_the_contract(cli, habitus):
    say(habitus, "Sign every commit")
    [memory] = listed(cli)
    assert {"id", "kind", "text", "scope", "project", "status", "importance", "tags", "confidence"} < memory.keys()
    when = "2026-01-05T09:00:00Z"
    assert memory["evidence"] == [{"tool": "claude-code", "session": "day-0", "quote": "Sign every commit", "at": when}]
    line = {"tool": "claude-code", "session": "day-0", "project": "/code/shop", "at": when, "role": "human"}
    assert json.loads(cli("journal", "--json").stdout) == line | {"text": "Sign every commit"}
    assert json.loads(cli("search", "signing", "--json").stdout) == [memory]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["show", "zzz"], "No memory has the id"),
        (["forget", ""], "No memory has the id"),
        (["remember", "  "], "needs some words"),
        (["remember", "word " * 100], "at most 300"),
        (["import", "nowhere.jsonl"], "does not exist"),
        (["pack", "--project", "nowhere"], "not a folder"),
        (["journal", "--since", "yesterday"], "not a date"),
        (["purge"], "Say what to purge"),
        (["purge", "--project", "blgo", "--yes"], "not a folder"),
        (["purge", "--tool", "codex"], "--yes"),
        (["restore", "nowhere.db"], "No such file"),
    ],
)
def test_a_mistake_gets_one_line(cli, arguments, named):
    done = cli(*arguments, check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert named in done.stderr


def test_escapes_and_markup_are_shown_as_text(cli, habitus):
    memory = say(habitus, "Use [bold]x[/bold] \x1b[31mred\x9b")
    for arguments in (["list"], ["list", "--json"], ["show", memory.id], ["journal"], ["pack"], ["search", "bold"]):
        printed = cli(*arguments).stdout
        assert "bold" in printed
        assert not {"\x1b", "\x9b"} & set(printed)


def test_a_closed_pipe_ends_quietly(habitus):
    habitus.store.journal.add([event("words " * 100, day) for day in range(1000)], extract=False)
    command = [sys.executable, "-m", "habitus", "journal", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_with_no_logs_sync_says_where_it_looked(cli, home):
    assert str(home / ".claude/projects") in cli("sync").stderr


def test_the_version(cli):
    assert cli("--version").stdout == f"habitus {__version__}\n"


@pytest.mark.parametrize("command", ["pack", "list", "status"])
def test_quick_commands_load_no_model(habitus, command):
    say(habitus, "Sign every commit")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "habitus", command], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "habitus.store.store" in imported
    assert not imported & {"torch", "chromadb", "numpy"}
