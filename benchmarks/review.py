"""How quickly `habitus review` answers with 10,000 memories and a million events, as seen through a terminal.

Run it with `python benchmarks/review.py [FOLDER]`, on Linux or macOS. The store takes a minute or two to build, and
is kept in FOLDER for the next run.
"""

import os
import pty
import random
import re
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from habitus.core.facade import Habitus
from habitus.model import Finding
from habitus.store.db.identifiers import statement_of
from habitus.system.clock import microseconds

CONVERSATIONS, EVENTS_EACH, PROJECTS = 10_000, 100, 50
ROLES = ("human", "assistant", *("tool_call", "tool_result") * 4)
TOOLS = ("claude-code", "codex", "gemini", "cursor")
ESCAPE = re.compile(r"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]")
DOWN = "\x1b[B"


def build(habitus: Habitus, home: Path) -> None:
    """Each conversation's first message is a memory, and every fifth of those is a candidate."""
    chance, db = random.Random(0), habitus.store.db
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(3, 9))) for _ in range(5000)]
    texts = [" ".join(["please", *chance.choices(words, k=16)]) for _ in range(50_000)]
    projects = [str(home / f"project-{number}") for number in range(PROJECTS)]
    for project in projects:
        os.makedirs(project, exist_ok=True)
    habitus.note_projects(projects)
    with db.writing():
        for number in range(CONVERSATIONS):
            at = microseconds(datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=number))
            project, first = projects[number % PROJECTS], number * EVENTS_EACH
            row = (number, TOOLS[number % len(TOOLS)], f"session-{number}", project, at, at + EVENTS_EACH)
            db.run("INSERT INTO conversations VALUES (?, ?, ?, ?, ?, ?, 0)", *row)
            said = [texts[number], *chance.choices(texts, k=EVENTS_EACH - 1)]
            db.run_many(
                "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, NULL, ?)",
                (
                    (first + n + 1, (first + n).to_bytes(12), number, at + n, ROLES[n % len(ROLES)], project, text)
                    for n, text in enumerate(said)
                ),
            )
        db.run("INSERT INTO event_words (rowid, words) SELECT id, text FROM events WHERE role IN (?, ?)", *ROLES[:2])
        for number in range(CONVERSATIONS):
            message = habitus.store.journal.get((number * EVENTS_EACH).to_bytes(12).hex())
            finding = Finding(
                start=0,
                end=len(message.text),
                text=message.text,
                kind="preference",
                scope="project" if number % 3 else "user",
                strength="active" if number % 5 else "candidate",
                score=chance.random(),
                tags=(words[number % 40],),
            )
            habitus.store.admit([statement_of(finding, message, "said", habitus.store.device)], link=False)
        habitus.store.update_memories()


class Terminal:
    def __init__(self, folder: Path) -> None:
        self.line, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 160))
        command = [sys.executable, "-m", "habitus", "review"]
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=folder)
        os.close(theirs)

    def time(self, keys: str, expected: str) -> float:
        """Milliseconds from the keys until `expected` is drawn."""
        started, drawn = time.perf_counter(), b""
        os.write(self.line, keys.encode())
        while not re.search(expected, ESCAPE.sub("", drawn.decode(errors="ignore"))):
            if not select.select([self.line], [], [], 30)[0]:
                sys.exit(f"{keys!r} never drew {expected!r}")
            drawn += os.read(self.line, 1 << 16)
        elapsed = (time.perf_counter() - started) * 1000
        while select.select([self.line], [], [], 0.25)[0]:
            os.read(self.line, 1 << 16)
        return elapsed

    def quit(self) -> None:
        os.write(self.line, b"q")
        with suppress(OSError):
            while os.read(self.line, 1 << 16):
                pass
        self.process.wait()
        os.close(self.line)


def measure(folder: Path) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"first screen": []}
    for _ in range(5):
        terminal = Terminal(folder)
        times["first screen"].append(terminal.time("", r"▌ +please"))
        terminal.quit()
    terminal = Terminal(folder)
    terminal.time("", r"▌ +please")
    steps = {
        "move down, with the details": [(DOWN, "you +please")] * 20,
        "accept, until the next is shown": [("a", "you +please")] * 20,
        "undo, until it is stored": [("u", "Undone")] * 20,
        "open Memories": [("2", "Active memories")],
        "search the memories": [("/", ""), ("ab", r"1 of [\d,]+"), ("\r", "")],
        "open Conflicts": [("3", "stale +please")],
        "open Pack": [("4", "pack begins")],
        "open Journal": [("5", "1 of 200")],
        "search the journal for a word in every message": [("/", ""), ("please", "Best matches"), ("\r", "")],
        "open Overview": [("6", "claude-code +[\\d,]+ ")],
    }
    for name, presses in steps.items():
        taken = [(terminal.time(keys, expected), expected) for keys, expected in presses]
        times[name] = [elapsed for elapsed, expected in taken if expected]
    terminal.quit()
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(sys.argv[1] if sys.argv[1:] else scratch).absolute()
        os.environ.update(HOME=str(home), HABITUS_HOME=str(home / "habitus"), TERM="xterm-256color")
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        with Habitus() as habitus:
            if not habitus.store.memories.counts():
                build(habitus, home)
        for name, times in measure(home / "project-1").items():
            print(f"{name:<48} median {statistics.median(times):6.0f} ms   worst {max(times):6.0f} ms")


if __name__ == "__main__":
    main()
