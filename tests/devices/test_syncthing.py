"""Through two real Syncthing instances on loopback. Set TEST_SYNCTHING=1 to run it."""

import os
import socket
import subprocess
from xml.etree import ElementTree

import pytest

from habitus.devices.group import Group
from habitus.errors import HabitusError
from tests.support.processes import eventually
from tests.support.records import say

pytestmark = pytest.mark.slow

CONFIG = """<configuration version="36">
<folder id="habitus" path="{folder}" rescanIntervalS="1" fsWatcherEnabled="false">
  <device id="{me}"/><device id="{peer}"/><minDiskFree unit="%">0</minDiskFree>
</folder>
<device id="{me}"/><device id="{peer}"><address>tcp://127.0.0.1:{peer_port}</address></device>
<gui enabled="false"/>
<options>
  <listenAddress>tcp://127.0.0.1:{port}</listenAddress><reconnectionIntervalS>5</reconnectionIntervalS>
  <globalAnnounceEnabled>false</globalAnnounceEnabled><localAnnounceEnabled>false</localAnnounceEnabled>
  <relaysEnabled>false</relaysEnabled><natEnabled>false</natEnabled><stunKeepaliveStartS>0</stunKeepaliveStartS>
  <urAccepted>-1</urAccepted><crashReportingEnabled>false</crashReportingEnabled>
  <autoUpgradeIntervalH>0</autoUpgradeIntervalH><startBrowser>false</startBrowser>
</options>
</configuration>"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def carried(home):
    """Two folders that Syncthing keeps in step."""
    configs, folders, ports = (
        [home / "one", home / "two"],
        [home / "first", home / "second"],
        [free_port(), free_port()],
    )
    for config in configs:
        subprocess.run(["syncthing", "generate", f"--home={config}", "--no-default-folder"], check=True)
    ids = [ElementTree.parse(config / "config.xml").find("device").get("id") for config in configs]
    running = []
    for me, peer in ((0, 1), (1, 0)):
        (folders[me] / ".stfolder").mkdir(parents=True)
        values = {"folder": folders[me], "me": ids[me], "peer": ids[peer], "port": ports[me], "peer_port": ports[peer]}
        (configs[me] / "config.xml").write_text(CONFIG.format(**values))
        running.append(
            subprocess.Popen(["syncthing", "serve", f"--home={configs[me]}", "--no-restart", "--no-upgrade"])
        )
    yield folders
    for process in running:
        process.terminate()
        process.wait()


@pytest.mark.skipif(not os.environ.get("TEST_SYNCTHING"), reason="opt-in")
def test_a_memory_goes_there_and_a_forget_comes_back(carried, machine):
    laptop, desktop = machine("laptop"), machine("desktop")
    memory = say(laptop, "Never mention zebras")
    Group(laptop).init(str(carried[0]))

    def join():
        try:
            return Group(desktop).join(str(carried[1]), Group(laptop).code())
        except HabitusError:
            return None

    eventually(join)
    assert eventually(lambda: desktop.sync() and desktop.texts()) == [memory.text]
    desktop.review.forget(memory.id)
    desktop.sync()
    eventually(lambda: laptop.sync() and not laptop.texts())
    assert not [path for folder in carried for path in folder.rglob("*conflict*")]
