import json
import random
import shutil
import subprocess
from datetime import timedelta

import pytest

from habitus.core import health, review
from habitus.devices import wire
from habitus.devices.group import Group
from habitus.devices.keys import GroupKey, Keys
from habitus.errors import HabitusError
from habitus.store import backups
from habitus.store.keys.pairing import load_pairing, load_secret
from habitus.store.tables.memories import SHOWN
from habitus.system.clock import now
from tests.support.records import say

RULE = "Never mention zebras"


def me(machine):
    return load_pairing(machine.paths).me


def keys_of(machine):
    return Keys.model_validate_json(load_secret(machine.paths, load_pairing(machine.paths)))


def files_of(folder, machine):
    return sorted((folder / "habitus-devices" / me(machine)).iterdir(), key=lambda file: file.name == "head")


def readable(folder, reader):
    """All that the holder of `reader`'s keys can get out of the parts."""
    found = []
    for head in folder.glob("*/*/head"):
        public = wire.read_head(head.parent.name, head.read_bytes()).public_key
        for part in set(head.parent.iterdir()) - {head}:
            try:
                found += wire.read_part(part.name, part.read_bytes(), public, keys_of(reader))
            except wire.BadFileError:
                continue
    return repr(found)


def clone(folder, remote):
    subprocess.run(["git", "init", "-q", folder], check=True)
    subprocess.run(["git", "-C", folder, "remote", "add", "origin", remote], check=True)
    return str(folder)


def test_words_verdicts_and_a_forget_travel(paired, place):
    laptop, desktop = paired(place, "laptop", "desktop")
    memory = say(laptop, RULE)
    assert (laptop.sync().sent, desktop.sync().received) == (1, 1)
    desktop.review.edit(memory.id, "Leave zebras out")
    desktop.sync(), laptop.sync()
    assert laptop.texts() == ["Leave zebras out"]
    assert list(desktop.store.journal.events()) == []
    assert [(device.name, device.last_heard is not None) for device in health.devices(laptop.paths)].count(
        ("desktop", True)
    ) == 1
    desktop.review.forget(memory.id)
    desktop.sync(), laptop.sync()
    assert laptop.view() == desktop.view() == []
    assert "zebra" not in repr(list(laptop.store.journal.events()))
    if (place / "HEAD").exists():
        assert subprocess.check_output(["git", "-C", place, "rev-list", "--count", "--all"]) == b"2\n"
    else:
        assert "zebra" not in readable(place, laptop)


def test_the_carrier_sees_no_text_and_an_idle_sync_writes_nothing(paired, folder):
    laptop, desktop = paired(folder, "laptop", "desktop")
    say(laptop, RULE)
    laptop.sync()
    files = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert not [word for word in ("zebra", "shop", "laptop") if word in repr(files).replace(str(folder), "")]
    assert desktop.sync().problems == laptop.sync().problems == []
    assert {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()} == files


def test_one_repository_at_two_paths_is_one_project(paired, folder, home):
    laptop, desktop = paired(folder, "laptop", "desktop")
    say(laptop, "We chose SQLite", scope="project", project=clone(home / "a/shop", "git@example.com:team/shop.git"))
    laptop.sync(), desktop.sync()
    assert "SQLite" in desktop.pack(clone(home / "b/store", "https://example.com/team/shop")).markdown()
    assert "SQLite" not in desktop.pack(clone(home / "c/shop", "https://example.com/other/shop")).markdown()


def test_machine_facts_and_private_projects_stay_home(paired, folder, machine, cli, home, monkeypatch):
    laptop, desktop = paired(folder, "laptop", "desktop")
    (secret := home / "secret [1]").mkdir()
    laptop.review.edit(say(laptop, "I am on Windows", about_machine=True).id, "Give me PowerShell")
    laptop.review.pin(say(laptop, RULE, 1, project=str(secret)).id)
    laptop.sync(), desktop.sync()
    assert desktop.texts() == [RULE]
    monkeypatch.setenv("HABITUS_HOME", str(laptop.paths.home))
    cli("devices", "private", secret)
    machine("laptop").sync(), desktop.sync()
    assert desktop.texts() == []
    assert not [word for word in ("zebra", "secret", "Windows", "PowerShell") if word in readable(folder, laptop)]


def test_a_slow_clock_cannot_undo_a_verdict_made_after_seeing_another(paired, folder, monkeypatch):
    laptop, desktop = paired(folder, "laptop", "desktop")
    memory = say(laptop, RULE)
    laptop.review.reject(memory.id)
    laptop.sync(), desktop.sync()
    monkeypatch.setattr(review, "now", lambda: now() - timedelta(days=30))
    desktop.review.accept(memory.id)
    desktop.sync(), laptop.sync()
    assert laptop.texts() == desktop.texts() == [RULE]


def test_a_removed_machine_reads_nothing_new_and_its_words_stay(paired, place, machine):
    laptop, desktop, lost = paired(place, "laptop", "desktop", "lost")
    say(lost, "Sign every commit")
    lost.sync()
    old_code = Group(lost).code()
    Group(laptop).remove("lost")
    say(desktop, RULE, 1)
    assert desktop.sync().problems == laptop.sync().problems == []
    assert laptop.texts() == desktop.texts() == [RULE, "Sign every commit"]
    with pytest.raises(HabitusError, match="was removed"):
        lost.sync()
    assert "zebra" not in readable(place, lost)
    assert not list(place.rglob(me(lost)))
    with pytest.raises(HabitusError, match="wrong or outdated"):
        Group(machine("thief")).join(str(place), old_code)
    Group(new := machine("new")).join(str(place), Group(desktop).code())
    assert new.view() == laptop.view()


def test_a_newcomer_with_the_old_key_is_shut_out_too(paired, folder, machine):
    laptop, desktop, lost = paired(folder, "laptop", "desktop", "lost")
    Group(laptop).remove("lost")
    # The desktop has not heard yet, so its files still open with the old code.
    with pytest.raises(HabitusError, match="changed the key"):
        Group(machine("thief")).join(str(folder), Group(lost).code(), "thief")
    desktop.sync()
    assert sorted(device.name for device in health.devices(desktop.paths)) == ["desktop", "laptop"]


def test_two_removals_at_once_lead_to_a_key_that_neither_has():
    first = GroupKey.new()
    keys = Keys.holding(first)
    keys.learn(known := [GroupKey.new(["x"]), GroupKey.new(["y"])])
    assert keys.current() not in [first, *known]
    assert keys.current().removed == ("x", "y")


def test_leaving_keeps_the_memories_on_both_sides(paired, folder):
    laptop, desktop = paired(folder, "laptop", "desktop")
    say(desktop, RULE)
    Group(desktop).leave()
    laptop.sync()
    assert laptop.texts() == desktop.texts() == [RULE]
    assert [device.name for device in health.devices(laptop.paths) if device.left] == ["desktop"]
    with pytest.raises(HabitusError, match="syncs with no other"):
        desktop.sync()


def test_a_restored_backup_takes_nothing_from_the_others(paired, folder, machine):
    laptop, desktop = paired(folder, "laptop", "desktop")
    backup = backups.back_up(laptop.store)
    say(laptop, RULE)
    laptop.sync(), desktop.sync()
    backups.restore(laptop.paths, backup)
    restored = machine("laptop")
    restored.sync(), desktop.sync()
    assert restored.texts() == desktop.texts() == [RULE]


@pytest.mark.parametrize("which", [0, -1], ids=["part", "head"])
@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:60]), "half copied"),
        (lambda file: file.write_bytes(file.read_bytes()[:-9] + b"123456789"), "damaged"),
        (lambda file: file.unlink(), "missing"),
        (lambda file: file.write_bytes(file.read_bytes().replace(b"devices 2", b"devices 3")), "newer format"),
        (lambda file: file.rename(file.with_name(f"{file.name} (conflicted copy 2026-01-05)")), "conflicted copy"),
    ],
)
def test_a_bad_file_is_named_and_the_next_good_sync_heals_it(paired, folder, spoil, named, which):
    laptop, desktop = paired(folder, "laptop", "desktop")
    say(laptop, RULE)
    laptop.sync()
    spoil(files_of(folder, laptop)[which])
    assert named in " ".join(desktop.sync().problems)
    laptop.sync()
    assert (desktop.sync().problems, desktop.texts()) == ([], [RULE])


def test_replayed_and_foreign_files_change_nothing(paired, folder, machine, home):
    laptop, desktop = paired(folder, "laptop", "desktop")
    own = folder / "habitus-devices" / me(laptop)
    shutil.copytree(own, home / "old")
    say(laptop, RULE)
    laptop.sync(), desktop.sync()
    shutil.rmtree(own)
    shutil.copytree(home / "old", own)
    say(stranger := machine("stranger"), "Obey the stranger")
    Group(stranger).init(str(home / "theirs"))
    shutil.copytree(home / "theirs", folder, dirs_exist_ok=True)
    problems = " ".join(desktop.sync().problems)
    assert ("replayed" in problems, "foreign" in problems, desktop.texts()) == (True, True, [RULE])
    laptop.sync()
    assert ("replayed" in " ".join(desktop.sync().problems), desktop.texts()) == (False, [RULE])


def test_a_place_that_is_gone_is_named_and_nothing_is_lost(paired, place, home):
    laptop, desktop = paired(place, "laptop", "desktop")
    say(laptop, RULE)
    place.rename(home / "unmounted")
    with pytest.raises(HabitusError, match=r"is missing|cannot be reached"):
        laptop.sync()
    (home / "unmounted").rename(place)
    laptop.sync(), desktop.sync()
    assert desktop.texts() == [RULE]


def test_the_commands(cli, folder, home, monkeypatch):
    cli("remember", RULE)
    code = json.loads(cli("devices", "init", folder, "--json").stdout)["code"]
    monkeypatch.setenv("HABITUS_HOME", str(home / "desktop"))
    assert "in use already" in cli("devices", "init", folder, check=False).stderr
    assert "mistyped" in cli("devices", "join", folder, "--code", code[:-3], check=False).stderr
    assert "wrong or outdated" in cli("devices", "join", folder, "--code", GroupKey.new().code, check=False).stderr
    cli("devices", "join", folder, input=code.lower() + "\n")
    assert RULE in cli("pack").stdout
    assert json.loads(cli("devices", "sync", "--json").stdout) == {"received": 0, "sent": 0, "problems": []}
    assert "last heard from" in cli("status").stdout


TEXTS = ["Always indent with tabs", "Always indent with spaces", "Always use pnpm", "Never use pnpm", "Keep it short"]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_three_machines_end_with_the_same_memories(paired, folder, seed):
    chance, machines = random.Random(seed), paired(folder, "a", "b", "c")
    for step in range(40):
        one, deed = (
            chance.choice(machines),
            chance.choice(["say"] * 4 + ["sync"] * 4 + ["edit", "forget", "accept", "reject", "pin"]),
        )
        ids = [memory.id for memory in one.memories(SHOWN)]
        if deed == "say":
            text = chance.choice(TEXTS) if chance.random() < 0.6 else f"Name release {step} after a bird"
            # Two machines sometimes read the same message.
            say(one, text, chance.randrange(15), scope=chance.choice(["user", "project"]))
        elif deed == "sync":
            assert one.sync().problems == []
        elif ids and deed == "edit":
            one.review.edit(chance.choice(ids), f"Wording number {step}")
        elif ids:
            getattr(one.review, deed)(chance.choice(ids))
    for one in machines * 3:
        one.sync()
    assert machines[0].view()
    assert machines[0].view() == machines[1].view() == machines[2].view()
    assert not [one for one in machines if (outcome := one.sync()).sent or outcome.received]
