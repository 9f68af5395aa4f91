import json

import pytest

from habitus.core import privacy
from habitus.core.export import export_chunks
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.store.backups import back_up_if_due, backups
from habitus.store.tables.memories import SHOWN
from habitus.system.paths import Paths
from tests.support.claude_log import Conversation
from tests.support.records import say

pytestmark = pytest.mark.slow

KEPT, FORGOTTEN, REJECTED = "Sign every commit", "Never mention zebras", "Write in haiku"


@pytest.fixture
def ids():
    with Habitus() as habitus:
        return {text: say(habitus, text, day).id for day, text in enumerate((KEPT, FORGOTTEN, REJECTED))}


def active(cli):
    return [memory["text"] for memory in json.loads(cli("list", "--json").stdout)]


def test_a_restore_revives_nothing(cli, ids):
    cli("backup")
    cli("forget", ids[FORGOTTEN])
    cli("reject", ids[REJECTED])
    cli("restore")
    assert active(cli) == [KEPT]
    assert "zebra" not in cli("export").stdout
    assert "zebra" not in Paths.locate().ledger.read_text()


@pytest.mark.parametrize("damage", [b"", b"garbage" * 1000])
def test_a_damaged_store_is_set_aside_never_overwritten(cli, ids, damage):
    paths = Paths.locate()
    cli("backup")
    paths.store.write_bytes(damage)
    failed = cli("sync", check=False)
    assert (failed.returncode, "habitus restore" in failed.stderr) == (1, True)
    assert "fault    store" in cli("doctor", check=False).stdout
    cli("restore")
    assert [path.read_bytes() for path in paths.home.glob("set-aside-*/store.db")] == [damage]
    assert active(cli) == list(ids)


def test_a_backup_opens_on_another_machine_only_with_its_key(cli, ids, home, monkeypatch):
    cli("backup", home / "copy.db")
    cli("key", "save", home / "key")
    monkeypatch.setenv("HABITUS_HOME", str(home / "elsewhere"))
    assert "--key FILE" in cli("restore", home / "copy.db", check=False).stderr
    cli("restore", home / "copy.db", "--key", home / "key")
    assert active(cli) == list(ids)


def test_after_losing_the_key_a_person_can_start_again(cli, ids):
    paths = Paths.locate()
    before = paths.store.read_bytes()
    paths.key_file.unlink()
    cli("restore", "--empty")
    assert active(cli) == []
    assert [path.read_bytes() for path in paths.home.glob("set-aside-*/store.db")] == [before]


def test_automatic_backups_rotate_and_spare_the_persons_own(cli, ids, habitus):
    cli("backup")
    made = [back_up_if_due(habitus.store, every_hours=1e-12, keep=2) for _ in range(4)]
    assert back_up_if_due(habitus.store, every_hours=1, keep=2) is None
    assert (backups(habitus.paths, "auto"), len(backups(habitus.paths))) == (made[2:], 3)


def test_an_export_comes_back_whole_and_only_once(cli, ids, home, monkeypatch):
    cli("forget", ids[FORGOTTEN])
    cli("edit", ids[KEPT], "Sign each commit with GPG")
    cli("pin", ids[REJECTED])
    cli("export", home / "export.json")
    with Habitus() as habitus:
        before = habitus.memories(SHOWN), list(habitus.store.journal.events())
    monkeypatch.setenv("HABITUS_HOME", str(home / "elsewhere"))
    for _ in range(2):
        cli("import", home / "export.json")
    with Habitus() as habitus:
        assert (habitus.memories(SHOWN), list(habitus.store.journal.events())) == before


def test_an_old_export_revives_nothing(cli, ids, home):
    cli("export", home / "export.json")
    cli("forget", ids[FORGOTTEN])
    cli("restore", "--empty")
    cli("import", home / "export.json")
    assert active(cli) == [KEPT, REJECTED]
    assert "zebra" not in cli("export").stdout


@pytest.mark.parametrize(
    ("spoil", "named"),
    [(lambda text: text[:-200], "cut short"), (lambda text: text.replace('"version": 2', '"version": 3'), "version 3")],
)
def test_a_spoilt_export_changes_nothing(cli, ids, home, monkeypatch, spoil, named):
    (home / "export.json").write_text(spoil(cli("export").stdout), encoding="utf-8")
    monkeypatch.setenv("HABITUS_HOME", str(home / "elsewhere"))
    assert named in cli("import", home / "export.json", check=False).stderr
    assert cli("journal", "--json").stdout == ""


def test_uninstall_keeps_the_data_unless_asked(cli, ids, home):
    (home / ".claude").mkdir()
    cli("connect", "claude-code", "--yes")
    assert "--yes" in cli("uninstall", check=False).stderr
    cli("uninstall", "--yes")
    assert list((home / ".claude").iterdir()) == []
    assert active(cli) == list(ids)
    cli("uninstall", "--data", "--yes")
    assert not Paths.locate().home.exists()


def test_a_restore_revives_nothing_in_a_handoff_and_can_be_repeated(cli, home):
    log = Conversation(home, "shop", "a")
    log.human(f"Fix the rounding. {FORGOTTEN}.")
    memory = cli("remember", FORGOTTEN).stdout.strip()
    assert "zebras" in cli("handoff", "--project", log.cwd).stdout
    cli("backup")
    cli("forget", memory)
    cli("remember", KEPT)
    for _ in range(2):
        cli("restore")
    files = [*log.cwd.glob(".habitus/*"), *Paths.locate().handoffs.rglob("*.md")]
    assert "zebras" not in cli("export").stdout + "".join(file.read_text(encoding="utf-8") for file in files)
    assert active(cli) == [KEPT]


def test_another_stores_purge_removes_nothing_here(cli, ids, home):
    with Habitus(home / "other") as other:
        say(other, "Something else")
        privacy.purge(other, privacy.plan_purge(other, tool="claude-code"))
        exported = json.loads(b"".join(export_chunks(other)))
    (home / "export.json").write_text(json.dumps(exported, sort_keys=True))
    cli("import", home / "export.json")
    assert active(cli) == list(ids)


def test_a_time_without_a_zone_in_an_export_is_refused(cli, ids, home):
    bar = {"id": "x", "reason": "purge", "until": "2026-01-01T00:00:00"}
    (home / "export.json").write_text(json.dumps({"format": "habitus-export", "version": 1, "bars": [bar]}))
    assert "timezone" in cli("import", home / "export.json", check=False).stderr
    assert active(cli) == list(ids)


def test_no_file_of_the_persons_is_destroyed(cli, ids):
    paths = Paths.locate()
    assert "not an export" in cli("export", paths.key_file, check=False).stderr
    cli("backup")
    (paths.backups / "photos.tar").write_text("mine")
    cli("uninstall", "--data", "--yes")
    assert [path.name for path in paths.home.rglob("*")] == ["backups", "photos.tar"]


def test_a_program_that_outlives_a_restore_does_not_write_to_the_old_store(cli, habitus):
    cli("restore", "--empty")
    with pytest.raises(HabitusError, match="Start it again"):
        habitus.writing.remember(KEPT, None)
