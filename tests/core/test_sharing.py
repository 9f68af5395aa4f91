import pytest

from habitus.errors import HabitusError
from habitus.ingest.cleaning import Cleaner
from tests.support.in_process import run
from tests.support.records import event, say

DECISION = {"kind": "decision", "scope": "project"}
THEIRS = "# Shop\r\n\r\nRun make.\r\n"


@pytest.fixture
def file(home, monkeypatch):
    (home / "shop/.git").mkdir(parents=True)
    (file := home / "shop/AGENTS.md").write_bytes(THEIRS.encode())
    monkeypatch.chdir(file.parent)
    return file


def test_only_the_projects_reviewed_memories_are_shared(habitus, file):
    here = {"project": str(file.parent)}
    habitus.review.accept(say(habitus, "Prices are integer cents", 0, **here, **DECISION).id)
    say(habitus, "Orders are never deleted", 1, **here, **DECISION)
    habitus.review.pin(say(habitus, "Keep answers short", 2, **here).id)
    habitus.review.accept(say(habitus, "I am the lead here", 3, **here, kind="identity", scope="project").id)
    habitus.review.accept(say(habitus, "Posts are Markdown", 4, project="/code/blog", **DECISION).id)
    run("share", "--check", status=1)
    with pytest.raises(HabitusError, match="--yes"):
        run("share")
    assert file.read_bytes() == THEIRS.encode()
    assert "+- Prices are integer cents" in run("share", "--yes").stdout
    text = file.read_bytes().decode()
    assert (text.startswith(THEIRS), text.count("\n- "), text.count("\n") == text.count("\r\n")) == (True, 1, True)
    run("share", "--check")
    for options in ([], ["--for", "codex"]):
        pack = run("pack", *options).stdout
        assert ("Prices" in pack, "Orders" in pack) == (False, True)


def test_two_colleagues_keep_each_others_lines_and_take_out_their_own(home, file, monkeypatch):
    mine = run("remember", "Prices are integer cents", "--project", ".").stdout.strip()
    run("share", "--yes")
    with monkeypatch.context() as colleague:
        colleague.setenv("HABITUS_HOME", str(home / "colleague"))
        run("remember", "Orders are never deleted", "--project", ".")
        run("share", "--yes")
    run("share", "--check")
    assert str(file) in run("forget", mine, status=1).stderr
    run("share", "--yes")
    assert ("Prices" in file.read_text(), "Orders" in file.read_text()) == (False, True)


def test_a_colleagues_block_is_not_this_persons_words(habitus, home, file, monkeypatch):
    with monkeypatch.context() as colleague:
        colleague.setenv("HABITUS_HOME", str(home / "colleague"))
        run("remember", "Always squash before merging", "--project", ".")
        run("share", "--yes")
    assert "squash" not in Cleaner(habitus.settings)(event(file.read_text())).text
    run("import", "--rules")
    assert not [memory for memory in habitus.memories(["candidate"]) if "squash" in memory.text]


def test_a_link_out_of_the_repository_is_not_written_through(home, file):
    file.unlink()
    file.symlink_to(home / "notes.md")
    with pytest.raises(HabitusError, match="link out of the project"):
        run("share", "--yes")
