import subprocess

import pytest

from habitus.core.facade import Habitus
from habitus.devices.group import Group
from habitus.store.tables.memories import SHOWN


class Machine(Habitus):
    def sync(self):
        return Group(self).sync()

    def texts(self):
        return sorted(memory.text for memory in self.memories())

    def view(self):
        """Its memories, apart from the paths of projects, which are its own."""
        return [vars(memory) | {"project": None} for memory in self.memories([*SHOWN, "rejected"])]


@pytest.fixture
def machine(home):
    opened = []

    def make(name):
        opened.append(Machine(home / name))
        return opened[-1]

    yield make
    for each in opened:
        each.close()


@pytest.fixture
def folder(home):
    return home / "shared"


@pytest.fixture(params=["folder", "git"])
def place(request, home, folder):
    if request.param == "folder":
        return folder
    subprocess.run(["git", "init", "-q", "--bare", home / "remote"], check=True)
    return home / "remote"


@pytest.fixture
def paired(machine):
    def pair(place, *names):
        first, *others = machines = [machine(name) for name in names]
        Group(first).init(str(place), names[0])
        for other, name in zip(others, names[1:], strict=True):
            Group(other).join(str(place), Group(first).code(), name)
        for each in machines:
            each.sync()
        return machines

    return pair
