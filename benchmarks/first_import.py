"""The first import, and the everyday commands on the store that it leaves."""

import argparse
from pathlib import Path

from harness import HABITUS, measured, median_seconds, report, size_of, throw_away_home
from history import typed_messages, write_history

from habitus.core.facade import Habitus
from tests.support.claude_log import Conversation


def report_import(name: str, command: list[str], store: Path, logs: Path) -> None:
    seconds, processor, peak = measured(command)
    report(f"{name}: first import", seconds, "s")
    report("  processor time", processor, "s")
    report("  peak memory, all processes", peak, "MB")
    report("  store, as a share of the logs", 100 * size_of(store) / size_of(logs), "%")


def measure(home: Path, megabytes: float, messages: list[str], peer: Path | None) -> None:
    typed = write_history(home, megabytes, messages)
    print(f"\n{megabytes:g} MB, {typed} typed messages")
    logs = home / ".claude/projects"
    if typed:
        report_import("habitus", [*HABITUS, "sync"], home / "habitus", logs)
    if typed and peer:
        report_import("deja-vu", [str(peer), "index"], home / ".cache/deja", logs)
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
    parser.add_argument("--peer", type=Path, help="a build of vshulcz/deja-vu, to index the same logs")
    options = parser.parse_args()
    messages, peer = typed_messages(options.messages), options.peer and options.peer.absolute()
    for megabytes in options.megabytes:
        with throw_away_home() as home:
            measure(home, megabytes, messages, peer)


if __name__ == "__main__":
    main()
