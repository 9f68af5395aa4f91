"""Real habitus processes, for the tests of the daemon and of faults."""

import json
import subprocess
import sys
import time

import psutil

from habitus.system.paths import Paths


def start(*arguments, **options):
    command = [sys.executable, "-m", "habitus", *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)


def eventually(condition, what="the condition"):
    """Its first true result. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 240
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{what} never came true"
        time.sleep(0.05)
    return result


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def worker_process(paths=None):
    """The worker of this test's own store, if it is running."""
    try:
        announced = json.loads(((paths or Paths.locate()).state / "worker.json").read_bytes())
        process = psutil.Process(announced["pid"])
        return process if is_alive(process) and "habitus.worker" in process.cmdline() else None
    except (OSError, psutil.Error):
        return None
