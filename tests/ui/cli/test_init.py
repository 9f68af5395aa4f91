import json
import re
import signal
import sys
from datetime import timedelta

import pytest

from tests.support.claude_log import START, Conversation
from tests.support.reviewing import put, texts
from tests.support.terminal import Terminal

pytestmark = pytest.mark.slow

RULE = "Never commit without asking me first."


@pytest.fixture(autouse=True)
def ask_no_model(home, monkeypatch):
    """The developer's own AI tool may be on the PATH."""
    monkeypatch.setenv("HABITUS_POLISH__TOOL", "none")


@pytest.fixture
def claude(home):
    (folder := home / ".claude").mkdir()
    return folder


@pytest.fixture
def learned(habitus):
    """A memory, and nothing that needs the model."""
    put(habitus, RULE)
    habitus.store.db.set_meta("model", habitus.settings.embedding.model)


def test_without_a_terminal_it_reads_but_connects_and_installs_nothing(cli, learned, home, claude):
    Conversation(home, "shop", "one").assistant("Hello.")
    done = cli("init")
    assert "Hello." in cli("journal").stdout
    notice = done.stderr[: done.stderr.index("Your profile")]
    assert "~/.claude/projects" in notice
    assert "sends that to its own model" in notice
    assert RULE in done.stdout
    assert "[Y/n" not in done.stderr
    assert [path.name for path in claude.iterdir()] == ["projects"]
    assert not (home / ".config").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the service manager is the real one")
def test_yes_does_it_all_and_again_changes_nothing(cli, learned, claude):
    try:
        cli("init", "--yes")
        first, settings = json.loads(cli("status", "--json").stdout), (claude / "settings.json").read_bytes()
        assert (first["daemon"]["running"], first["tools"]["claude-code"]["connected"]) == (True, True)
        assert "connected already" in cli("init", "--yes").stderr
        assert json.loads(cli("status", "--json").stdout)["daemon"]["pid"] == first["daemon"]["pid"]
        assert (claude / "settings.json").read_bytes() == settings
    finally:
        cli("daemon", "uninstall")


def test_the_bare_command_asks_before_it_reads(habitus, home):
    Conversation(home, "shop", "one").human(RULE)
    with Terminal() as terminal:
        terminal.expect("Read them?", "n\n")
        assert terminal.exit_code() == 0
    assert habitus.store.journal.newest() is None


def test_the_newest_messages_come_first_and_an_interrupted_run_goes_on(habitus, home):
    old = Conversation(home, "shop", "old")
    old.human("I prefer pytest over unittest.")
    Conversation(home, "shop", "new", START + timedelta(days=9)).human(RULE)
    # A test run that a shell put in the background passes on that SIGINT is ignored.
    interruptible = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    hurried = f"{interruptible}; from habitus.core import first_look; first_look.MOST_SECONDS = 0"
    with Terminal("init", setup=hurried) as terminal:
        terminal.expect("Read them?", "\n")
        shown = terminal.expect("Look at the likeliest now?")
        assert (RULE in shown, "so far" in shown, "pytest" in shown) == (True, True, False)
        # Our line keeps the worker, and its model, for the second run.
        assert habitus.worker.is_warm()
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect("goes on from there")
        assert terminal.exit_code() == 130

    put(habitus, "Water the ferns.", strength="candidate", score=0.99)
    with Terminal("init") as terminal:
        terminal.expect("Read them?", "\n")
        assert "pytest" in terminal.expect("Look at the likeliest now?", "\n")
        terminal.expect("Are they right?", "c")
        terminal.expect("Water the ferns.", "aq")
        terminal.expect("Connect Claude Code?", "d\n")
        assert "settings.json" in terminal.expect("Connect Claude Code?", "y\n")
        terminal.expect("Add it to claude-code?", "y\n")
        terminal.expect("Save a copy now?", "y\n")
        terminal.expect("To which file or folder?", f"{home}\n")
        terminal.expect("Install it?", "n\n")
        assert terminal.exit_code() == 0
    assert (home / "habitus.key").read_text().strip() == habitus.store.key
    assert len(list(habitus.store.journal.events())) == 2 + 3
    assert {RULE, "Water the ferns."} < texts(habitus)
    assert habitus.connections.connected() == ["claude-code"]


def test_the_bare_command_opens_the_review_once_there_are_memories(habitus, monkeypatch):
    put(habitus, RULE)
    monkeypatch.setenv("NO_COLOR", "1")
    with Terminal() as terminal:
        terminal.expect(RULE, "q")
        assert terminal.exit_code() == 0
    assert not re.search(rb"[\[;][34]8;[25];", terminal.raw)


def test_the_review_names_the_alternative_in_a_script(cli):
    done = cli("review", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "habitus list" in done.stderr
