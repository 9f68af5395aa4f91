"""What is new since the first format: machines on different releases, and polished lines."""

import pytest

from habitus.core.writing import written_statement
from habitus.devices import wire
from habitus.model import Verdict
from habitus.system.clock import microseconds, now
from tests.support.records import say, statement

RULE, LINE = "Never mention zebras", "Keep zebras out of every reply."


def test_an_older_machine_is_named_and_catches_up_once_upgraded(paired, folder, monkeypatch):
    def older():
        with monkeypatch.context() as patch:
            patch.setattr(wire, "VERSION", 1)
            return desktop.sync()

    with monkeypatch.context() as patch:
        patch.setattr(wire, "VERSION", 1)
        laptop, desktop = paired(folder, "laptop", "desktop")
        say(laptop, "Sign every commit")
        laptop.sync(), desktop.sync()
    say(laptop, RULE, 1), say(desktop, "Write in haiku", 2)
    laptop.sync()
    assert "Upgrade habitus on this machine" in older().problems[0]
    assert "Upgrade habitus on desktop" in laptop.sync().problems[0]
    assert desktop.texts() == ["Sign every commit", "Write in haiku"]
    assert (desktop.sync().problems, laptop.sync().problems) == ([], [])
    assert laptop.texts() == desktop.texts() == [RULE, "Sign every commit", "Write in haiku"]


@pytest.mark.parametrize("stays_home", [False, True])
def test_a_polished_line_travels_only_with_all_that_it_cites(paired, folder, stays_home):
    laptop, desktop = paired(folder, "laptop", "desktop")
    store = laptop.store
    said = store.statements.of_memory(say(laptop, RULE).id)[0]
    quoted = statement("ugh, zebras again", 1, origin="quoted", device=store.device, about_machine=stays_home)
    words = written_statement(laptop, LINE, "edited", project=None).model_copy(update={"worded_by": "codex"})
    targets = tuple(each.span for each in (said, quoted, words))
    when = {"at": now(), "clock": microseconds(now()), "device": store.device}
    store.admit([quoted, words])
    store.record([Verdict(id="1", ruling="polish", targets=targets, value=words.key, run="1", **when)])
    store.update_memories()
    laptop.sync(), desktop.sync()
    assert laptop.texts() == [LINE]
    arrived = {each.key for each in desktop.store.statements.all()}
    assert arrived == ({said.key} if stays_home else {said.key, quoted.key, words.key})
    assert desktop.texts() == [RULE if stays_home else LINE]
