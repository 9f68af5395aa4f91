import stat
from contextlib import closing

import pytest

from habitus.errors import HabitusError
from habitus.store.db.database import MIGRATIONS
from habitus.store.db.errors import DamagedStoreError
from habitus.store.store import Store
from habitus.system.paths import Paths
from tests.support.records import event, say


def test_a_new_store_is_migrated_private_and_encrypted(habitus):
    say(habitus, "Never use semicolons")
    habitus.store.db.wipe_log()
    assert habitus.store.db.version() == len(MIGRATIONS)
    assert habitus.store.db.value("PRAGMA journal_mode") == "wal"
    for path in [habitus.paths.home, *habitus.paths.home.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path
    assert b"SQLite format" not in habitus.paths.store.read_bytes()


def test_migrations_are_numbered_once_each():
    assert [int(script.name[:4]) for script in MIGRATIONS] == list(range(1, len(MIGRATIONS) + 1))


def test_a_store_from_a_newer_version_is_refused_untouched():
    paths = Paths.locate()
    with closing(Store(paths)) as store:
        store.db.value(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    before = paths.store.read_bytes()
    with pytest.raises(HabitusError, match="newer habitus"):
        Store(paths)
    assert paths.store.read_bytes() == before


@pytest.mark.parametrize("where", [0, 0.5])
def test_damage_is_named_with_its_cure(where):
    paths = Paths.locate()
    with closing(Store(paths)) as store:
        store.journal.add([event(f"message {day} " * 50, day) for day in range(300)])
    data = bytearray(paths.store.read_bytes())
    start = int(len(data) * where)
    data[start : start + 9000] = bytes(range(250)) * 36
    paths.store.write_bytes(data)
    with pytest.raises(DamagedStoreError, match="habitus restore"), closing(Store(paths)) as store:
        store.db.check()
    assert paths.store.read_bytes() == data


def test_a_failed_transaction_leaves_nothing(habitus):
    def fail():
        with habitus.store.db.writing():
            habitus.store.journal.add([event("hello")])
            raise RuntimeError

    with pytest.raises(RuntimeError):
        fail()
    assert list(habitus.store.journal.events()) == []
