import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from habitus.store.db.errors import KeyLostError
from habitus.store.keys.key import key_location
from habitus.store.store import Store
from habitus.system.paths import Paths


def test_without_a_keyring_the_key_is_in_a_file(habitus):
    assert key_location(habitus.paths) == "file"
    assert habitus.paths.key_file.read_text().strip() == habitus.store.key


@pytest.mark.parametrize("replacement", [None, "ab" * 32, "not a key"])
def test_a_lost_or_wrong_key_never_becomes_a_new_key(replacement):
    paths = Paths.locate()
    Store(paths).close()
    before = paths.store.read_bytes()
    paths.key_file.unlink()
    if replacement:
        paths.key_file.write_text(replacement)
    with pytest.raises(KeyLostError, match="habitus key restore"):
        Store(paths)
    assert paths.store.read_bytes() == before
    assert paths.key_file.exists() == bool(replacement)


@pytest.mark.skipif(not shutil.which("gnome-keyring-daemon"), reason="needs gnome-keyring and dbus")
@pytest.mark.slow
def test_a_real_secret_service_keeps_locks_and_loses_the_key(home, monkeypatch):
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    command = ["dbus-run-session", "--", sys.executable, Path(__file__).with_name("secret_service_session.py")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert done.stdout.strip() == "done", done.stderr
