from datetime import timedelta

import pytest

from habitus.core import privacy
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.ingest.cleaning import Cleaner
from habitus.store.backups import back_up_if_due, backups
from habitus.store.db.database import Database
from habitus.store.tables import redated
from habitus.system.clock import now
from habitus.system.paths import Paths
from tests.support.in_process import run
from tests.support.records import event, say

TABS, SPACES, RULE = "Always use tabs for indentation.", "Always use spaces for indentation.", "Never mention zebras"
YEAR = timedelta(days=365)


def active():
    with Habitus() as habitus:
        return sorted(memory.text for memory in habitus.memories())


def say_at(habitus, text, at):
    return say(habitus, text, message=event(text, session=str(at)).model_copy(update={"at": at}))


def everything_in(file, key):
    db = Database(file, key)
    rows = [list(db.rows(f"SELECT * FROM {t}")) for t in db.column("SELECT name FROM sqlite_master WHERE type='table'")]
    db.close()
    return repr(rows)


def test_a_deleted_store_is_noticed_and_its_backups_are_not_rotated_away():
    with Habitus() as habitus:
        say(habitus, RULE)
        good = back_up_if_due(habitus.store, 1, keep=1)
    habitus.paths.store.unlink()
    with pytest.raises(HabitusError, match=r"is missing.*habitus restore"):
        Habitus()
    run("restore", "--empty")
    with Habitus() as habitus:
        say(habitus, TABS)
        back_up_if_due(habitus.store, 1e-12, keep=1)
    run("restore", next(file for file in backups(habitus.paths) if file.name[:20] == good.name[:20]))
    assert active() == [RULE]


@pytest.mark.parametrize("how", [[], ["--empty"]])
def test_a_restore_keeps_what_was_written_since(how):
    memory = run("remember", RULE).stdout.strip()
    run("backup")
    run("edit", memory, "Leave zebras out")
    run("remember", TABS)
    run("restore", *how)
    assert active() == [TABS, "Leave zebras out"]


def test_a_lost_ledger_is_refilled_so_that_a_restore_revives_nothing(home):
    memory = run("remember", RULE).stdout.strip()
    run("backup", home / "copy.db")
    run("forget", memory)
    Paths.locate().ledger.unlink()
    run("restore", home / "copy.db")
    assert active() == []


def test_a_forget_and_a_purge_reach_the_backups(habitus):
    memory, _ = say(habitus, RULE), say(habitus, "Feed the quokka", project="/code/zoo")
    say(habitus, TABS)
    backup = back_up_if_due(habitus.store, 1, keep=1)
    made = backup.stat().st_mtime_ns
    habitus.review.forget(memory.id)
    privacy.purge(habitus, privacy.plan_purge(habitus, project="/code/zoo"))
    assert (backup.stat().st_mtime_ns, list(backup.parent.iterdir())) == (made, [backup])
    held = everything_in(backup, habitus.store.key)
    assert ("zebra" in held, "quokka" in held, "tabs" in held) == (False, False, True)


def test_a_backup_that_cannot_be_cleaned_is_named(habitus):
    memory = say(habitus, RULE)
    (backup := back_up_if_due(habitus.store, 1, keep=1)).write_bytes(b"garbage" * 1000)
    assert str(backup) in run("forget", memory.id, status=1).stderr


def test_what_is_dated_in_the_future_does_not_have_the_last_word(habitus):
    habitus.review.forget(say_at(habitus, RULE, now() + YEAR).id)
    habitus.review.accept(say_at(habitus, TABS, now() + YEAR).id)
    say_at(habitus, SPACES, now())
    say_at(habitus, RULE, now())
    assert active() == [SPACES, RULE]


def test_nor_does_what_was_stored_while_the_clock_itself_was_ahead(monkeypatch):
    with monkeypatch.context() as ahead, Habitus() as habitus:
        for module in ("store.tables.redated", "core.review"):
            ahead.setattr(f"habitus.{module}.now", lambda: now() + YEAR)
        say(habitus, RULE)
        habitus.review.accept(say_at(habitus, TABS, now() + YEAR).id)
    said = now()
    with Habitus() as habitus:
        say_at(habitus, SPACES, said)
    assert active() == [SPACES, RULE]


def test_a_log_from_the_future_is_dated_by_its_file_and_keeps_its_order(habitus):
    clean, written = Cleaner(habitus.settings), now() - timedelta(days=2)
    first, second = (clean(event(text).model_copy(update={"at": now() + YEAR}), written) for text in (TABS, SPACES))
    assert written < first.at < second.at < written + redated.DRIFT


def test_a_store_is_cleaned_of_secrets_that_an_earlier_release_kept():
    rule = "Always log in to staging with admin / Zq81!kfpW"
    with Habitus() as habitus:
        message = event(f"SMTP_PW=Summer2024x. {rule}. Thanks.")
        habitus.review.pin(say(habitus, rule, message=message).id)
        backup = back_up_if_due(habitus.store, 1, keep=1)
        habitus.store.db.drop_meta("redaction")
    old = Database(backup, habitus.store.key)
    old.drop_meta("redaction")
    old.close()
    with Habitus() as habitus:
        habitus.publish()
        [memory] = habitus.memories()
        [said] = habitus.queries.statements_of(memory)
        assert (memory.text, memory.pinned) == ("Always log in to staging with admin / [redacted:password]", True)
        assert habitus.queries.message(message.key).text[said.start : said.end] == memory.text
        assert habitus.search_journal("staging", folder=None)
    for file in (habitus.paths.store, backup):
        assert not [word for word in ("kfpw", "summer") if word in everything_in(file, habitus.store.key).lower()]


def test_a_ledger_that_was_cut_short_reopens_no_pause(habitus):
    privacy.pause(habitus)
    while_paused = habitus.paths.ledger.read_bytes()
    privacy.resume(habitus)
    habitus.paths.ledger.write_bytes(while_paused)
    with Habitus() as again:
        assert privacy.paused_since(again) is None
