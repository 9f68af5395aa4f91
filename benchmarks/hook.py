"""How long a tool waits for habitus when it starts: the hook, and the MCP server's first answer.

Run it with `python benchmarks/hook.py`. It works in a throw-away home with 10,000 memories.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from habitus.config import Settings
from habitus.model import Evidence, Memory
from habitus.pack.build import build_pack
from habitus.places import Places
from habitus.system.paths import Paths
from habitus.targets.connect.connections import Connections
from habitus.targets.wiring import Wiring

MEMORIES, PROJECTS = 10_000, 50
TOOLS = ("claude-code", "codex", "gemini", "qwen", "opencode", "copilot-cli", "cursor")
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def memory(number: int, project: str | None) -> Memory:
    text, at = f"Habit number {number} is worth keeping.", datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number)
    return Memory(
        id=f"{number:08x}",
        kind="preference",
        text=text,
        scope="project" if project else "user",
        project=project,
        status="active",
        importance="normal",
        tags=(),
        confidence=1,
        evidence=(Evidence(tool="codex", session="s", quote=text, at=at),),
    )


def report(what: str, runs: int, action: Callable[[], object]) -> None:
    """An action may return the moment at which its wait ended."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        ended = action()
        times.append(((ended if isinstance(ended, float) else time.perf_counter()) - started) * 1000)
    print(f"{what}: median {statistics.median(times):.0f} ms, slowest of {runs} {max(times):.0f} ms")


def main(home: Path) -> None:
    paths, places = Paths(home / "habitus"), Places(home)
    connections, wiring = Connections(paths, Settings(), places), Wiring("claude-code", paths, places)
    projects = [str(home / f"project{number}") for number in range(PROJECTS)]
    memories = [memory(n, projects[n // 2 % PROJECTS] if n % 2 else None) for n in range(MEMORIES)]
    env = {"PATH": "", "HOME": str(home)}
    for tool in TOOLS:
        connections.apply(connections.plan_connect(tool))

    def hook() -> None:
        stdin = json.dumps({"session_id": "s", "cwd": projects[0], "source": "startup"}).encode()
        done = subprocess.run(
            wiring.hook_command("start"), shell=True, input=stdin, capture_output=True, env=env, check=True
        )
        assert b"project0" in done.stdout

    def initialize() -> float:
        server = wiring.server()
        command, pipe = [server["command"], *server["args"]], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env | server["env"], text=True) as process:
            request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
            print(json.dumps(request), file=process.stdin, flush=True)
            assert "serverInfo" in process.stdout.readline()
            return time.perf_counter()

    roots = {project: project for project in projects}
    report("one pack", 5, lambda: build_pack(memories, projects[0], 800))
    report(f"all packs, {len(TOOLS)} tools", 3, lambda: connections.publish(memories, roots, new=0, waiting=0))
    bare = [sys.executable, "-c", "import json"]
    report('python -c "import json"', 40, lambda: subprocess.run(bare, env=env, check=True))
    report("start hook, whole process", 40, hook)
    report("MCP initialize", 5, initialize)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
