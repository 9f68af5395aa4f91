"""Whether learning grows in step with the history: a first sync of logs that each hold one rule."""

import random
import sys
from datetime import timedelta
from itertools import product

from harness import HABITUS, measured, report, throw_away_home

from tests.support.claude_log import START, Conversation

SHAPES = (
    *("Always document {}.", "Never change {} without asking.", "From now on add a test for {}."),
    *("Always log errors in {}.", "Never cache {}.", "From now on keep {} small.", "Always validate input to {}."),
    *("Never use globals in {}.", "I prefer plain functions in {}.", "Always profile {} before you optimise it."),
    *("Never delete {}.", "From now on put type hints on {}.", "Always ask before you rename {}."),
)
AREAS = "billing search login upload report export payment invoice profile email queue audit admin order cart media"
PARTS = "service handler schema client module worker script page model job table parser router template adapter"


def main(counts: list[int]) -> None:
    subjects = [f"the {area} {part}" for area, part in product(AREAS.split(), PARTS.split())]
    rules = [shape.format(subject) for shape, subject in product(SHAPES, subjects)]
    random.Random(1).shuffle(rules)
    for count in counts:
        with throw_away_home() as home:
            for number, rule in enumerate(rules[:count]):
                Conversation(home, f"project-{number % 12}", str(number), START + timedelta(hours=number)).human(rule)
            report(f"{min(count, len(rules))} rules: processor time", measured([*HABITUS, "sync"])[1], "s")


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [1, 150, 1500])
