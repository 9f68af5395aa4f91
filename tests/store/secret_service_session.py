"""Run by test_key.py inside a D-Bus session of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import keyring
import secretstorage
from jeepney.bus_messages import message_bus

HOME = Path(os.environ["HABITUS_HOME"])


def habitus(*arguments):
    return subprocess.run([sys.executable, "-m", "habitus", *arguments], capture_output=True, text=True)


def start_keyring():
    command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    process.stdin.write(b"password")
    process.stdin.close()
    bus = secretstorage.dbus_init()
    while not bus.send_and_get_reply(message_bus.NameHasOwner("org.freedesktop.secrets")).body[0]:
        time.sleep(0.05)
    return process


def daemon_problems(wanted):
    for _ in range(1200):
        try:
            problems = json.loads((HOME / "state/daemon.json").read_bytes())["problems"]
            if bool(problems) == wanted:
                return problems
        except OSError:
            pass
        time.sleep(0.1)
    raise SystemExit("the daemon's state never changed")


service, daemon = start_keyring(), None
try:
    assert json.loads(habitus("status", "--json").stdout)["key"] == "keyring"
    assert not (HOME / "store.key").exists()
    assert habitus("key", "save", "saved").returncode == 0

    note = json.loads((HOME / "store.json").read_bytes())
    assert note["backend"] == "keyring.backends.SecretService.Keyring"
    for backend in (None, "keyring.backends.gone.Keyring", "keyring.backends.null.Keyring", note["backend"]):
        (HOME / "store.json").write_text(json.dumps(note | {"backend": backend}))
        assert habitus("list").returncode == 0, backend

    secretstorage.get_default_collection(secretstorage.dbus_init()).lock()
    locked = habitus("list")
    assert (locked.returncode, "locked" in locked.stderr, "Traceback" in locked.stderr) == (1, True, False), (
        locked.stderr
    )
    daemon = subprocess.Popen([sys.executable, "-m", "habitus", "daemon", "run"])
    assert "locked" in daemon_problems(True)["store"]
    daemon.send_signal(signal.SIGSTOP)
    service.terminate(), service.wait()
    service = start_keyring()
    daemon.send_signal(signal.SIGCONT)
    daemon_problems(False)

    keyring.delete_password("habitus", json.loads((HOME / "store.json").read_bytes())["account"])
    assert "missing from the keyring" in habitus("list").stderr
    assert habitus("key", "restore", "saved").returncode == 0
    assert habitus("list").returncode == 0
finally:
    for process in filter(None, (daemon, service)):
        process.kill(), process.wait()
print("done")
