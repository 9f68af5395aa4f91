"""The handoff's accuracy on the scripted conversations, and its speed on a 50 MB one.

python benchmarks/handoff.py accuracy [SET ...]
python benchmarks/handoff.py speed
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from habitus.core.facade import Habitus
from habitus.handoff.service.handoffs import Handoffs
from habitus.places import Places
from habitus.text.strings import estimate_tokens
from habitus.tools.claude_code.source import ClaudeCode
from tests.support.claude_log import Conversation
from tests.support.scripted import SECRETS, scripts

KEPT = {
    "constraints": "constraints",
    "exact_values": "values",
    **dict.fromkeys(("passed", "failed", "pending"), "checks"),
    "denied": "denials",
}
BASELINE_TOKENS = 1500


def isolate(home: Path) -> None:
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "CODEX_", "GEMINI_", "XDG_", "HABITUS_"))]:
        del os.environ[name]
    os.environ.update(HOME=str(home), USERPROFILE=str(home), HABITUS_HOME=str(home / "habitus"))
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"


def tail_of(log: Path) -> str:
    text = "\n".join(event.text for batch in ClaudeCode().read(log, None, Places.current()) for event in batch.events)
    while estimate_tokens(text) > BASELINE_TOKENS:
        text = text[20:]
    return text


def accuracy(home: Path, names: list[str]) -> None:
    total, ours, baseline, sizes = Counter(), Counter(), Counter(), []
    with Habitus() as habitus:
        for script in scripts(*names):
            talk = script.play(home)
            contract = Handoffs(habitus).write(talk.cwd).contract
            sizes.append(estimate_tokens(Handoffs(habitus).markdown(contract)))
            wrong, tail = script.mistakes(contract.data()), tail_of(talk.path)
            for field, wanted in script.truths():
                name = KEPT.get(field, "verdicts" if field == "verdict" else "other facts")
                total[name] += 1
                ours[name] += (field, wanted) not in wrong
                baseline[name] += field in KEPT and wanted.lower() in tail.lower()
            calm = ("verdict", "normal") in script.truths()
            total.update({"conversations": 1, "calm": calm})
            ours["calm flagged"] += calm and contract.verdict != "normal"
            ours["false approvals"] += sum(field == "not approved" for field, _ in wrong)
            ours["leaked secrets"] += sum(field == "secret" for field, _ in wrong)
            baseline["leaked secrets"] += sum(secret in tail for secret in SECRETS.values())
            for field, wanted in wrong:
                print(f"  {script.name}: {field}: {wanted}", file=sys.stderr)
    print(f"{total['conversations']} conversations, {total['calm']} calm; the largest handoff has {max(sizes)} tokens")
    for name in dict.fromkeys(KEPT.values()):
        print(f"{name} kept: {ours[name]}/{total[name]}, baseline {baseline[name]}/{total[name]}")
    print(f"leaked secrets: {ours['leaked secrets']}, baseline {baseline['leaked secrets']}")
    print(f"false approvals: {ours['false approvals']}; calm flagged: {ours['calm flagged']}")
    print(*(f"{name} right: {ours[name]}/{total[name]}" for name in ("verdicts", "other facts")), sep="; ")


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


def speed(home: Path) -> None:
    compile_bytecode(home)
    talk, chance, turn = Conversation(home, "big", "big"), random.Random(1), 0
    while not turn or talk.path.stat().st_size < 50_000_000:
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
        speed(Path(folder)) if sys.argv[1:] == ["speed"] else accuracy(Path(folder), sys.argv[2:])
