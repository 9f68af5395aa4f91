"""The handoff's speed on a large conversation: `python benchmarks/handoff.py [MEGABYTES]`, 20 by default."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.claude_log import Conversation


def isolate(home: Path) -> None:
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "CODEX_", "GEMINI_", "XDG_", "HABITUS_"))]:
        del os.environ[name]
    os.environ.update(HOME=str(home), USERPROFILE=str(home), HABITUS_HOME=str(home / "habitus"))
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"


def handoff_of(talk: Conversation) -> dict:
    command = [sys.executable, "-m", "habitus", "handoff", "--project", str(talk.cwd), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def compile_bytecode(home: Path) -> None:
    """An installed habitus has its bytecode, and a checkout may not."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(home / "bytecode")
    small = Conversation(home, "small", "small")
    small.human("Fix the header.")
    handoff_of(small)


def speed(home: Path, megabytes: float) -> None:
    compile_bytecode(home)
    talk, chance, turn = Conversation(home, "big", "big"), random.Random(1), 0
    while not turn or talk.path.stat().st_size < megabytes * 1e6:
        turn += 1
        talk.human(f"Fix the rounding in module {turn}, and keep the limit at {turn} items. It breaks on refunds.")
        for step in range(8):
            path = str(talk.cwd / f"src/module_{turn}_{step}.py")
            code = "".join(f"    total_{n} = price * {chance.random()}\n" for n in range(chance.randrange(20, 400)))
            talk.tool("Read", {"file_path": path}, code)
            talk.assistant(f"The total in module {turn} is rounded at step {step}. I'll move that to the end.")
            talk.tool("Edit", {"file_path": path, "old_string": code[:300], "new_string": code[:320]}, "Updated.")
            talk.tool(
                "Bash", {"command": f"pytest -q tests/test_{turn}.py | tail -{step + 1}"}, code[:900] + "9 passed"
            )
        talk.assistant(f"Module {turn} is fixed and its tests pass. Should I commit it?")
    for label in ("cold", "unchanged", "unchanged", *["one more message"] * 3):
        if label == "one more message":
            talk.human("not yet")
        started, before = time.perf_counter(), os.times()
        steps = handoff_of(talk)["steps"]
        processor = sum(os.times()[2:4]) - sum(before[2:4])
        print(f"{label}: {time.perf_counter() - started:.2f} s ({processor:.2f} s of processor time), {steps} events")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder))
        speed(Path(folder), float(sys.argv[1]) if sys.argv[1:] else 20)
