"""A machine that merely stops offering something takes nothing from the others."""

import shutil

import pytest

from habitus.core import privacy
from habitus.core.spaces import add_space
from habitus.store import backups
from habitus.store.keys.pairing import load_pairing
from tests.support.records import say

RULE = "Never mention zebras"


@pytest.mark.parametrize("files", ["half copied", "gone"])
def test_a_machine_that_lost_its_store_gets_its_memories_back(paired, machine, folder, files):
    laptop, desktop = paired(folder, "laptop", "desktop")
    laptop.writing.remember(RULE, None)
    laptop.sync(), desktop.sync()
    own = folder / "habitus-devices" / load_pairing(laptop.paths).me
    laptop.close()
    laptop.paths.store.unlink()
    backups.restore(laptop.paths, None)
    if files == "gone":
        shutil.rmtree(own)
    for part in own.glob("[0-9a-f]*"):
        part.write_bytes(part.read_bytes()[:40])
    laptop = machine("laptop")
    laptop.sync(), desktop.sync(), laptop.sync()
    assert laptop.texts() == desktop.texts() == [RULE]


def test_a_purge_is_a_withdrawal_however_late_it_is_read(paired, folder):
    laptop, desktop = paired(folder, "laptop", "desktop")
    say(laptop, RULE)
    laptop.sync(), desktop.sync()
    privacy.purge(laptop, privacy.plan_purge(laptop, tool="claude-code"))
    laptop.sync()
    laptop.writing.remember("Sign every commit", None)
    laptop.sync(), desktop.sync()
    assert desktop.texts() == ["Sign every commit"]


def test_a_space_is_a_wall_on_the_other_machine_too(paired, folder):
    laptop, desktop = paired(folder, "laptop", "desktop")
    add_space(laptop, "work", ["/work"])
    add_space(laptop, "quiet", ["/quiet"])
    say(laptop, RULE, project="/work/api")
    laptop.sync(), desktop.sync()
    assert (desktop.texts(), desktop.pack(None).markdown(), desktop.spaces.folders) == ([RULE], "", {"/work": "work"})
