"""What syncing 10,000 memories between two machines costs."""

import os
import random
import subprocess
from pathlib import Path

from harness import median_seconds, report, throw_away_home

from habitus.core.facade import Habitus
from habitus.devices.group import Group
from tests.support.records import statement

MEMORIES, A_DAY = 10_000, 20
WORDS = sorted({word for word in Path(random.__file__).read_text(encoding="utf-8").lower().split() if word.isalpha()})


def teach(habitus: Habitus, numbers: range) -> None:
    texts = {number: f"Always {' '.join(random.Random(number).choices(WORDS, k=9))}" for number in numbers}
    habitus.store.admit(
        [statement(text, n / 100, device=habitus.store.device) for n, text in texts.items()], link=False
    )
    habitus.store.update_memories()


def files(place: Path) -> set[bytes]:
    return {file.read_bytes() for file in place.rglob("*") if file.is_file()}


def measure(home: Path, place: Path, carrier: str) -> None:
    with Habitus(home / "laptop") as laptop, Habitus(home / "desktop") as desktop:
        teach(laptop, range(MEMORIES))
        Group(laptop).init(str(place))
        Group(desktop).join(str(place), Group(laptop).code())
        Group(laptop).sync()
        report(f"{carrier}: all {len(desktop.memories())} memories", sum(map(len, before := files(place))) / 1e3, "kB")
        teach(laptop, range(MEMORIES, MEMORIES + A_DAY))
        for memory in laptop.memories()[:5]:
            laptop.review.pin(memory.id)
        Group(laptop).sync()
        report(f"{carrier}: {A_DAY} new memories and 5 verdicts", sum(map(len, files(place) - before)) / 1e3, "kB")
    os.environ["HABITUS_HOME"] = str(home / "laptop")
    report(f"{carrier}: `devices sync` with nothing new", median_seconds("devices", "sync"), "s")


def main() -> None:
    with throw_away_home() as home:
        measure(home, home / "shared", "folder")
    with throw_away_home() as home:
        subprocess.run(["git", "init", "-q", "--bare", "--template=", home / "remote"], check=True)
        measure(home, home / "remote", "git")


if __name__ == "__main__":
    main()
