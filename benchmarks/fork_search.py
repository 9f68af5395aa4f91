"""How often `fork find` ranks the right conversation first, or in the first five, beside keywords alone."""

import argparse
from datetime import timedelta
from pathlib import Path

from harness import report, throw_away_home
from history import typed_messages, write_history

from habitus.conversation.finding import find_conversations
from habitus.core.facade import Habitus
from tests.support.claude_log import START, Conversation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=0, help="of other history to hide them in")
    parser.add_argument("--messages", type=Path, help="JSON Lines whose `text` fields become its typed messages")
    options = parser.parse_args()
    lines = Path(__file__).with_name("fork_queries.txt").read_text(encoding="utf-8").splitlines()[1:]
    messages = typed_messages(options.messages)
    with throw_away_home() as home, Habitus() as habitus:
        write_history(home, options.megabytes, messages)
        wanted = {}
        for number, line in enumerate(lines):
            query, _, typed = line.partition(" => ")
            log = Conversation(home, f"project-{number % 4}", query, START + timedelta(hours=9 * number))
            for message in typed.split(" | "):
                log.human(message)
                log.assistant("Done.")
            wanted[query] = log.id
        habitus.syncing.read()
        while habitus.worker.call("sample"):
            continue
        print(f"{len(wanted)} queries, {len(habitus.store.journal.conversations())} conversations")
        for name, by_meaning in (("meaning and keywords", True), ("keywords alone", False)):
            found = {
                q: [m.id for m in find_conversations(habitus, q, home, by_meaning=by_meaning).matches] for q in wanted
            }
            for depth in (1, 5):
                report(f"{name}: hit@{depth}", sum(wanted[q] in found[q][:depth] for q in wanted) / len(wanted), "")


if __name__ == "__main__":
    main()
