import json
from pathlib import Path

import psutil
import pytest

from habitus.core.facade import Habitus
from habitus.core.health import daemon_state, devices
from habitus.devices.group import Group
from habitus.store.backups import backups
from habitus.store.tables.journal import Selection
from tests.support.claude_log import Conversation
from tests.support.processes import eventually, is_alive, worker_process
from tests.support.records import say

pytestmark = pytest.mark.slow


def typed(habitus):
    return [event.text for event in habitus.store.journal.events(Selection(roles=["human"]))]


def test_a_preference_reaches_a_connected_tool_by_file_events_alone(cli, home, habitus, run_daemon, monkeypatch):
    monkeypatch.setenv("HABITUS_DAEMON__POLL_SECONDS", "3600")
    monkeypatch.setenv("HABITUS_DAEMON__WORKER_IDLE_SECONDS", "3")
    (home / ".codex").mkdir()
    cli("connect", "codex", "--yes")
    daemon = psutil.Process(run_daemon().pid)
    refused = cli("daemon", "run", check=False)
    assert (refused.returncode, f"process {daemon.pid}" in refused.stderr) == (1, True)

    Conversation(home, "shop", "a").human("From now on never mention zebras in commit messages.")
    worker = eventually(worker_process, "the worker's start")
    assert worker.nice() > daemon.nice() or daemon.nice() >= 10
    eventually(lambda: "zebras" in (home / ".codex/AGENTS.md").read_text(encoding="utf-8"), "the new rule file")
    eventually(lambda: not daemon.children(), "the idle worker's exit")
    if psutil.LINUX:
        libraries = Path(f"/proc/{daemon.pid}/maps").read_text()
        assert not [name for name in ("torch", "chroma", "numpy") if name in libraries]
    logs = cli("daemon", "logs").stdout
    assert ("1 new typed message" in logs, "zebras" in logs) == (True, False)
    assert json.loads(cli("status", "--json").stdout)["tools"]["claude-code"]["messages"] == 1


def test_a_changed_config_is_picked_up_and_a_bad_one_reported(home, habitus, run_daemon):
    paths = habitus.paths
    paths.config.write_text('[sources]\nexclude_projects = ["secret"]\n')
    run_daemon()
    eventually(paths.packs.exists)
    paths.config.write_text("[sources]\nexclude_project = []\n")
    assert "sources.exclude_project" in eventually(lambda: daemon_state(paths).problems.get("config"))
    Conversation(home, "secret", "a").human("ok")
    Conversation(home, "shop", "b").human("yes")
    assert eventually(lambda: typed(habitus)) == ["yes"]
    paths.config.write_text("")
    eventually(lambda: "ok" in typed(habitus) and not daemon_state(paths).problems)


def test_start_restart_and_stop_without_a_service(cli, habitus):
    say(habitus, "Sign every commit")
    try:
        cli("daemon", "start")
        first = psutil.Process(daemon_state(habitus.paths).pid)
        eventually(lambda: backups(habitus.paths, "auto"), "the first backup")
        cli("daemon", "restart")
        assert daemon_state(habitus.paths).pid not in (None, first.pid)
    finally:
        cli("daemon", "stop")
    eventually(lambda: not is_alive(first) and worker_process() is None)
    assert "daemon is not running" in cli("status").stdout


def test_a_change_reaches_the_other_machine_unasked(home, habitus, run_daemon):
    Group(habitus).init(str(home / "shared"))
    with Habitus(home / "desktop") as desktop:
        Group(desktop).join(str(home / "shared"), Group(habitus).code())
        run_daemon()
        eventually(lambda: len(devices(habitus.paths)) == 2, "the daemon's first sync")
        memory = say(habitus, "Sign every commit")
        assert eventually(lambda: Group(desktop).sync() and desktop.memories())[0].id == memory.id
