"""One round through every part that starts a process. On other systems, each part's own tests do as much."""

import json
import os
import subprocess
import sys

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.support.claude_log import Conversation
from tests.support.processes import eventually, start

pytestmark = [
    pytest.mark.slow,
    pytest.mark.windows,
    pytest.mark.skipif(sys.platform != "win32", reason="it is for Windows"),
]

PREFERENCE = "never use emojis in commit messages"
DECISION = "We decided to use PostgreSQL as the database."


async def test_from_a_log_to_another_tool_and_back_from_a_backup(cli, home, monkeypatch):
    monkeypatch.setenv("HABITUS_DAEMON__WORKER_IDLE_SECONDS", "20")
    log = Conversation(home, "cửa hàng", "a")
    log.human(f"From now on {PREFERENCE}.")
    log.human(DECISION)
    cli("sync")
    assert DECISION in cli("pack", "--project", log.cwd).stdout

    cli("connect", "codex", "--yes")
    rules = home / ".codex/AGENTS.md"
    assert PREFERENCE in rules.read_text(encoding="utf-8").lower()
    [group] = json.loads((home / ".codex/hooks.json").read_bytes())["hooks"]["SessionStart"]
    command, call = group["hooks"][0]["command"], json.dumps({"cwd": str(log.cwd), "session_id": "s"}).encode()
    shell = ["powershell", "-Command", command] if command.startswith("&") else command
    assert (
        DECISION.encode()
        in subprocess.run(shell, shell=shell is command, input=call, capture_output=True, check=True).stdout
    )

    daemon = start("daemon", "run")
    try:
        eventually(lambda: json.loads(cli("status", "--json").stdout)["daemon"]["pid"])
        log.human("Từ giờ hãy luôn trả lời bằng tiếng Việt.")
        eventually(lambda: "tiếng Việt" in rules.read_text(encoding="utf-8"))
        cli("daemon", "stop")
    finally:
        daemon.kill()
        daemon.wait()

    server = StdioServerParameters(
        command=sys.executable, args=["-m", "habitus", "mcp"], env=dict(os.environ), cwd=log.cwd
    )
    with open(os.devnull, "w") as errors:
        async with stdio_client(server, errlog=errors) as streams, ClientSession(*streams) as session:
            await session.initialize()
            assert DECISION in (await session.call_tool("search_memories", {"query": "PostgreSQL"})).content[0].text

    assert json.loads(cli("handoff", "--project", log.cwd, "--json").stdout)["session"] == log.id
    before = cli("pack", "--project", log.cwd).stdout
    cli("backup", home / "copy.db")
    cli("restore", "--empty", "--yes")
    assert DECISION not in cli("pack", "--project", log.cwd).stdout
    cli("restore", home / "copy.db", "--yes")
    assert cli("pack", "--project", log.cwd).stdout == before

    cli("uninstall", "--data", "--yes")
    assert (rules.exists(), (home / "habitus/store.db").exists()) == (False, False)
