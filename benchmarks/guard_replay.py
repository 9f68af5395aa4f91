"""Replays the tool calls in Claude Code and Codex logs against twenty common rules, and prints every stop to be read.

Run it with `python benchmarks/guard_replay.py FOLDER...`. Nothing is stored, and no command is run.
"""

import sys
from collections import Counter
from pathlib import Path

from habitus.guard.checks import Rule
from habitus.guard.reading import read_rule
from habitus.guard.replay import breaches
from habitus.guard.rulebook import Rulebook
from habitus.places import Places
from habitus.sources.registry import all_sources

RULES = (
    "Use pnpm, not npm.",
    "Use uv instead of pip.",
    "we dont use yarn here",
    "use bun, not node",
    "Never commit without asking me.",
    "Ask me before you push.",
    "Never force-push.",
    "Don't push directly to main.",
    "Never use --no-verify.",
    "Don't use git add -A.",
    "Never run git reset --hard.",
    "Don't deploy without my approval.",
    "Hỏi tôi trước khi chạy migration.",
    "加新依赖之前先问我",
    "Don't start the dev server; I run it myself.",
    "Never use rm -rf.",
    "Never use sudo.",
    "Never read or edit .env files.",
    "Don't edit the lockfile by hand.",
    "Don't touch anything under db/migrate/",
)


def common_rules() -> list[Rule]:
    rules = [Rule(text, text, list(read_rule(text).checks), True, None, None, []) for text in RULES]
    assert all(rule.checks for rule in rules)
    return rules


def main(folders: list[str]) -> None:
    rulebook, calls, stops, seen = Rulebook(common_rules(), {}, {}, live=False), set(), Counter(), set()
    for log in (log for folder in folders for log in sorted(Path(folder).rglob("*.jsonl"))):
        head = log.read_bytes()[:65536]
        for source in (all_sources()[name] for name in ("claude-code", "codex")):
            if not source.recognises(log, head):
                continue
            events = [event for batch in source.read(log, None, Places.current()) for event in batch.events]
            calls |= {event.key for event in events if event.action in ("command", "edit", "read")}
            for breach in breaches(rulebook, events):
                if breach.call.key not in seen:
                    seen.add(breach.call.key)
                    stops.update(stop.check.what for stop in breach.stops)
                    print([stop.check.what for stop in breach.stops], repr(breach.call.text), sep="\t")
    print(f"{len(seen):,} of {len(calls):,} calls stopped: {dict(stops.most_common())}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
