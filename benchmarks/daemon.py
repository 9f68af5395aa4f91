"""How soon the daemon turns a typed line into a pack, and what it costs while nothing happens."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from datetime import timedelta

import psutil
from harness import HABITUS, megabytes, report, throw_away_home

from tests.support.claude_log import START, Conversation

LOGS, IDLE_SECONDS = 5000, 60
ANIMALS = ("zebras", "otters", "herons", "lemurs", "badgers", "geckos")


def wait(daemon: psutil.Process, condition: Callable[[], object]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    started, peak = time.perf_counter(), 0.0
    while not condition():
        if time.perf_counter() - started > 300:
            raise TimeoutError
        peak = max(peak, megabytes(daemon))
        time.sleep(0.05)
    return time.perf_counter() - started, peak


def main() -> None:
    with throw_away_home() as home:
        for number in range(LOGS):
            log = Conversation(home, f"project-{number % 20}", str(number), START + timedelta(minutes=number))
            log.human(f"Fix the rounding in step {number}.")
        (rules := home / ".codex/AGENTS.md").parent.mkdir()
        for arguments in (["connect", "codex", "--yes"], ["connect", "claude-code", "--yes"], ["sync"]):
            subprocess.run([*HABITUS, *arguments], check=True, capture_output=True)
        env = os.environ | {"HABITUS_DAEMON__WORKER_IDLE_SECONDS": "10"}
        daemon = psutil.Popen([*HABITUS, "daemon", "run"], env=env, stderr=subprocess.DEVNULL)
        try:
            time.sleep(8)
            wait(daemon, lambda: not daemon.children())
            log, results = Conversation(home, "project-1", "new", START + timedelta(days=30)), []
            for animal in ANIMALS:
                log.human(f"From now on never mention {animal}.")
                results.append(wait(daemon, lambda word=animal: word in rules.read_text(encoding="utf-8")))
                time.sleep(3)
            report("typed line to pack, worker cold", results[0][0], "s")
            report("typed line to pack, worker warm (median)", statistics.median(s for s, _ in results[1:]), "s")
            results.append(wait(daemon, lambda: not daemon.children()))
            report("busy: memory of the daemon and its children", max(peak for _, peak in results), "MB")
            before = sum(daemon.cpu_times()[:2])
            time.sleep(IDLE_SECONDS)
            report(
                f"idle: CPU, with {LOGS} unchanged logs",
                100 * (sum(daemon.cpu_times()[:2]) - before) / IDLE_SECONDS,
                "%",
            )
            report("idle: memory of the daemon and its children", megabytes(daemon), "MB")
        finally:
            daemon.terminate()
            daemon.wait()


if __name__ == "__main__":
    main()
