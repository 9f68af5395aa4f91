"""The first import, and the everyday commands on the store that it leaves."""

import argparse
import json
import shlex
import time
from pathlib import Path

from harness import HABITUS, measured, median_seconds, report, size_of, throw_away_home
from history import typed_messages, write_history

from habitus.core.facade import Habitus
from tests.support.claude_log import Conversation


def measure(home: Path, megabytes: float, messages: list[str], peer: str | None) -> None:
    typed = write_history(home, megabytes, messages)
    print(f"\n{megabytes:g} MB, {typed} typed messages")
    logs = home / ".claude/projects"
    if typed:
        started = time.perf_counter()
        for file in logs.rglob("*.jsonl"):
            for line in file.read_bytes().splitlines():
                json.loads(line)
        report("bare json.loads of the logs", time.perf_counter() - started, "s")
        seconds, peak = measured([*HABITUS, "sync"])
        report("first import", seconds, "s")
        report("its peak memory, all processes", peak, "MB")
        report("store, as a share of the logs", 100 * size_of(home / "habitus") / size_of(logs), "%")
    if typed and peer:
        seconds, peak = measured([word.replace("{}", str(logs)) for word in shlex.split(peer)])
        report("the peer's import", seconds, "s")
        report("its peak memory", peak, "MB")
    report("sync with nothing new", median_seconds("sync"), "s")
    report("pack", median_seconds("pack", "--project", str(Conversation(home, "project-1", "new").cwd)), "s")
    report("search by keywords", median_seconds("search", "--keywords", "commit message"), "s")
    with Habitus() as habitus:
        habitus.worker.call("load")
        log = Conversation(home, "project-1", "new")
        seconds = median_seconds("sync", before=lambda run: log.human(f"Never deploy on day {run + 1} of a month."))
        report("sync with one new message, worker warm", seconds, "s")
        report("search, worker warm", median_seconds("search", "--meaning", "how should commits be written"), "s")
        print(habitus.store.memories.counts())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=float, nargs="*", default=[0, 100], help="the sizes of history to try")
    parser.add_argument("--messages", type=Path, help="JSON Lines whose `text` fields become the typed messages")
    parser.add_argument("--peer", help="another program's import command, with {} for the folder of logs")
    options = parser.parse_args()
    messages = typed_messages(options.messages)
    for megabytes in options.megabytes:
        with throw_away_home() as home:
            measure(home, megabytes, messages, options.peer)


if __name__ == "__main__":
    main()
