import os
import plistlib
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from habitus.core.health import daemon_state
from habitus.daemon.services import launchd
from habitus.daemon.services.autostart import Autostart
from habitus.daemon.services.launchd import Launchd
from habitus.daemon.services.systemd import Systemd
from habitus.daemon.services.windows import LogonTask
from habitus.errors import HabitusError
from habitus.places import Places
from habitus.system.paths import Paths

CODEX_HOME = '/data/my "codex" 100% $x'


def service(kind, home, python=sys.executable, codex_home=CODEX_HOME):
    env = {"CODEX_HOME": codex_home, "HABITUS_HOME": "relative", "OPENAI_API_KEY": "secret", "USERNAME": "Lê & co"}
    return kind(Paths.locate(), Places(home, env), python)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
@pytest.mark.parametrize("folder", ["my env 100%", 'it\'s "$odd"'])
def test_systemd_accepts_the_unit(home, folder):
    (python := home / folder / "python").parent.mkdir()
    python.symlink_to(sys.executable)
    (unit := home / "habitus.service").write_bytes(service(Systemd, home, str(python)).render())
    env = os.environ | {"XDG_RUNTIME_DIR": str(home)}
    done = subprocess.run(["systemd-analyze", "--user", "verify", unit], capture_output=True, text=True, env=env)
    assert (done.returncode, "habitus.service" in done.stderr) == (0, False), done.stderr
    assert 'Environment="CODEX_HOME=/data/my \\"codex\\" 100%% $x"' in unit.read_text()


def test_the_launchd_agent_has_absolute_paths_and_only_our_variables(home):
    agent = plistlib.loads(service(Launchd, home).render())
    assert agent["ProgramArguments"] == [sys.executable, "-P", "-m", "habitus", "daemon", "run"]
    assert agent["EnvironmentVariables"] == {"CODEX_HOME": CODEX_HOME, "HABITUS_HOME": str(home / "habitus")}


def test_the_windows_task_is_well_formed_and_opens_no_console(home):
    task = ElementTree.fromstring(service(LogonTask, home, r"C:\My Tools\python.exe", r"D:\a b").render())
    assert task.findtext(".//{*}Command") == r'"C:\My Tools\pythonw.exe"'
    assert r'daemon run "--env=CODEX_HOME=D:\a b"' in task.findtext(".//{*}Arguments")
    assert task.findtext(".//{*}UserId") == "Lê & co"


def test_the_autostart_entry_escapes_twice(home):
    assert r'"CODEX_HOME=/data/my \\"codex\\" 100%% \\$x"' in service(Autostart, home).render().decode()


def test_a_variable_cannot_add_a_line(home):
    with pytest.raises(HabitusError, match="CODEX_HOME"):
        service(Systemd, home, codex_home="x\nExecStartPre=/bin/false").render()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would reach the real service manager")
@pytest.mark.slow
def test_without_systemd_install_uses_autostart_and_starts_the_daemon(cli, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    entry = home / ".config/autostart/habitus.desktop"
    try:
        cli("daemon", "install")
        assert (entry.exists(), daemon_state(Paths.locate()).running) == (True, True)
        report = cli("doctor").stdout
        assert [line.split()[:2] for line in report.splitlines()] == [
            ["ok", part] for part in ("config", "key", "store", "index", "model", "service")
        ]
    finally:
        cli("daemon", "uninstall")
    assert (entry.exists(), daemon_state(Paths.locate()).running) == (False, False)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a user id")
def test_a_restart_waits_until_launchd_has_let_go(home, monkeypatch):
    answers = {
        "print": [True, True, False, False, False],
        "bootstrap": [False, True],
        "bootout": [True],
        "kickstart": [True],
    }
    monkeypatch.setattr(launchd, "run_manager", lambda _, action, *rest, check=True: answers[action].pop(0))
    monkeypatch.setattr(launchd, "_PAUSE_SECONDS", 0)
    agent = service(Launchd, home)
    agent.stop()
    agent.start()
    assert not any(answers.values())
    assert "install it elsewhere" in service(Launchd, home, str(home / "Documents/habitus/.venv/bin/python")).notes()[0]


def test_a_service_is_told_of_a_mirror_and_a_proxy_but_of_no_password(home):
    env = {"HF_ENDPOINT": "https://mirror.example", "https_proxy": "http://proxy:3128", "HTTP_PROXY": "http://a:b@c"}
    assert Launchd(Paths(home), Places(home, env)).environment().keys() == {"HF_ENDPOINT", "https_proxy"}
