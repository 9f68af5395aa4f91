"""How long the before-tool hook takes beside a bare Python, in processor time.

Run it with `python benchmarks/guard.py`. It works in a throw-away home with twenty rules.
"""

import json
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from guard_replay import common_rules

from habitus.guard.rulebook import Rulebook
from habitus.places import Places
from habitus.system.files import write_atomic
from habitus.system.paths import Paths
from habitus.targets.before_tool import RULES_FILE
from habitus.targets.wiring import Wiring, interpreter

RUNS = 60


def milliseconds(command: list[str], stdin: str, denies: bool) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert ("deny" in done.stdout) == denies
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def main(home: Path) -> None:
    paths = Paths(home / "habitus")
    write_atomic(paths.state / RULES_FILE, json.dumps(Rulebook(common_rules(), {}, {}).stored()))
    hook = Wiring("claude-code", paths, Places(home)).guard_arguments()

    def call(line: str) -> str:
        return json.dumps({"session_id": "s", "cwd": str(home), "tool_name": "Bash", "tool_input": {"command": line}})

    cases = {
        "bare Python": ([interpreter(), "-c", "pass"], "", False),
        "no opinion": (hook, call("cd web && git status --short | grep npm"), False),
        "a denial": (hook, call("cd web && CI=1 npm install"), True),
    }
    rounds = [[milliseconds(*case) for case in cases.values()] for _ in range(RUNS)]
    medians = list(map(statistics.median, zip(*rounds, strict=True)))
    for name, median in zip(cases, medians, strict=True):
        print(f"{name}: median of {RUNS} {median:.1f} ms, {median / medians[0]:.2f} times a bare Python")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
