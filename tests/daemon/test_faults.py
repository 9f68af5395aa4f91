"""Each fault is met by real processes, and the result compared with that of a calm run."""

import json
import os
import resource
import subprocess
import sys
from datetime import timedelta
from glob import glob

import psutil
import pytest

from habitus.core.facade import Habitus
from habitus.core.health import daemon_state
from habitus.store.tables.memories import SHOWN
from tests.support.claude_log import START, Conversation
from tests.support.processes import eventually, is_alive, start, worker_process

pytestmark = pytest.mark.slow

SAID = [
    "From now on always indent with tabs.",
    "We decided to use PostgreSQL for the database.",
    "Never commit without asking me.",
    "From now on indent with 4 spaces.",
    "Từ giờ luôn trả lời bằng tiếng Việt.",
]


def write_history(home, conversations=40):
    for number in range(conversations):
        log = Conversation(home, f"project-{number % 3}", str(number), START + timedelta(hours=number))
        log.human(SAID[number % len(SAID)])
        for step in range(40):
            log.tool("Bash", {"command": f"cat {step}.py"}, f"line {step}\n" * 200)


def contents(habitus):
    return list(habitus.store.journal.events()), habitus.memories(SHOWN)


def calm_run(home):
    with Habitus(home / "calm") as calm:
        calm.syncing.sync()
        assert calm.memories()
        return contents(calm)


def wait_for_end(processes):
    eventually(lambda: not any(map(is_alive, processes)), "the worker's exit")


def is_done(habitus, calm):
    return not habitus.syncing.has_work() and contents(habitus) == calm


def test_killing_the_daemon_or_the_worker_at_any_stage_loses_nothing(home, habitus, run_daemon):
    write_history(home)
    calm, store = calm_run(home), habitus.store
    stages = [
        ("daemon", lambda: store.journal.newest()),
        ("worker", lambda: True),
        ("worker", lambda: store.db.value("SELECT max(attempts) FROM backlog") or not len(store.backlog)),
        ("daemon", lambda: store.db.value("SELECT count(*) FROM statements")),
    ]
    daemon, workers = run_daemon(), []
    for victim, reached in stages:
        eventually(reached)
        if victim == "worker":
            workers.append(eventually(worker_process))
            workers[-1].kill()
            wait_for_end(workers)
        else:
            workers += psutil.Process(daemon.pid).children()
            daemon.kill()
            daemon.wait()
            wait_for_end(workers)
            daemon = run_daemon()
    eventually(lambda: is_done(habitus, calm), "the calm run's result")
    assert store.backlog.set_aside() == []
    workers += psutil.Process(daemon.pid).children()
    daemon.terminate()
    assert daemon.wait() == 0
    wait_for_end(workers)


def test_the_daemon_syncs_and_hooks_at_once(cli, home, habitus, run_daemon):
    write_history(home, 10)
    calm = calm_run(home)
    cli("connect", "claude-code", "--yes")
    settings = json.loads((home / ".claude/settings.json").read_bytes())
    hook = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    syncs = [start("sync"), start("sync")]
    run_daemon()
    for number in range(10):
        asked = json.dumps({"session_id": str(number), "cwd": str(home / "code/project-1"), "source": "startup"})
        assert subprocess.run(hook, shell=True, input=asked.encode(), capture_output=True).returncode == 0
    assert [process.wait() for process in syncs] == [0, 0]
    eventually(lambda: is_done(habitus, calm), "the calm run's result")


def test_a_full_disk_is_named_and_the_next_run_goes_on(cli, home):
    write_history(home, 10)
    calm = calm_run(home)

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    failed = cli("sync", check=False, preexec_fn=fill_up)
    assert (failed.returncode, "disk space" in failed.stderr, "Traceback" in failed.stderr) == (1, True, False)
    cli("sync")
    with Habitus() as habitus:
        assert contents(habitus) == calm


KILLER = """
import os, sys
if "habitus.worker" in sys.orig_argv:
    from habitus.extractors.detect.extract import Extractor
    real = Extractor.extract
    def extract(self, messages, feedback=None):
        if any("poison" in message.text for message in messages):
            os.kill(os.getpid(), 9)
        return real(self, messages, feedback)
    Extractor.extract = extract
"""


def test_a_message_that_kills_the_worker_is_set_aside_and_reported(cli, home, monkeypatch):
    (home / "sitecustomize.py").write_text(KILLER)
    monkeypatch.setenv("PYTHONPATH", str(home))
    log = Conversation(home, "shop", "a")
    log.human("Never commit without asking me.")
    log.human("poison")
    assert "set aside" in cli("sync").stderr
    assert "Never commit" in cli("pack").stdout
    assert f"set aside (claude-code, conversation {log.id}" in cli("status").stdout


def test_the_daemon_waits_out_a_damaged_store(cli, home, run_daemon):
    cli("backup")
    with Habitus() as habitus:
        paths = habitus.paths
    paths.store.write_bytes(b"garbage" * 1000)
    run_daemon()
    assert "habitus restore" in eventually(lambda: daemon_state(paths).problems.get("store"))
    assert paths.store.read_bytes() == b"garbage" * 1000
    cli("restore")
    Conversation(home, "shop", "a").human("ok")
    with Habitus() as habitus:
        eventually(lambda: habitus.store.journal.newest() and not daemon_state(paths).problems)


FAKETIME = glob("/usr/lib/*/faketime/libfaketimeMT.so.1")


@pytest.mark.skipif(not FAKETIME or sys.platform != "linux", reason="needs libfaketime")
@pytest.mark.parametrize("jump", ["-30d", "+30d"])
def test_polling_goes_on_when_the_clock_jumps(home, habitus, run_daemon, jump):
    (clock := home / "clock").write_text("+0")
    faked = {"LD_PRELOAD": FAKETIME[0], "FAKETIME_TIMESTAMP_FILE": str(clock), "FAKETIME_NO_CACHE": "1"}
    run_daemon(env=os.environ | faked | {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "HABITUS_DAEMON__POLL_SECONDS": "0.5"})
    log = Conversation(home, "shop", "a")
    log.assistant("Hello.")
    eventually(habitus.store.journal.newest)
    clock.write_text(jump)
    eventually(lambda: "clock jumped" in (habitus.paths.logs / "daemon.log").read_text())
    # A write through a hard link elsewhere sends the watched folder no event, so only the poll can see it.
    (home / "elsewhere").mkdir()
    os.link(log.path, home / "elsewhere/log")
    log.path = home / "elsewhere/log"
    for _ in range(2):
        said = log.assistant("Still here.")
        eventually(lambda said=said: habitus.store.journal.newest() == said)
