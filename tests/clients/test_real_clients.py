"""The real programs, talking to a mock model on loopback.

tests/clients/install.sh ~/clients && TEST_CLIENTS_PREFIX=~/clients pytest tests/clients
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from habitus.conversation.brief import conversation_starting
from habitus.conversation.forking import plan_fork
from habitus.store.tables.journal import Selection
from habitus.text.strings import HANDOFF_CLOSE, HANDOFF_OPEN
from tests.clients.mock_model import strings

PREFIX = os.environ.get("TEST_CLIENTS_PREFIX")
pytestmark = [pytest.mark.clients, pytest.mark.skipif(not PREFIX, reason="TEST_CLIENTS_PREFIX is not set")]

TOOLS = {"claude": "claude-code", "copilot": "copilot-cli"} | {
    n: n for n in ("codex", "gemini", "qwen", "opencode", "aider", "pi", "kilo", "hermes", "openclaw")
}
PREFERENCE = "never use emojis in commit messages"
DECISION = "The ledger is stored in CockroachDB."
QUERY = {"query": "CockroachDB"}
SEARCHES = {
    "claude": (
        [{"tool": "mcp__habitus__search_memories", "args": QUERY}],
        ["--allowedTools", "mcp__habitus__search_memories"],
    ),
    "codex": (
        [
            {"shell": "sleep 4"},  # Codex does not wait for its servers, and the mock answers at once.
            {"tool": "exec", "args": f"text(await tools.mcp__habitus__search_memories({json.dumps(QUERY)}));"},
        ],
        ["--dangerously-bypass-hook-trust"],
    ),
    "gemini": (
        [{"tool": "mcp_habitus_search_memories", "args": QUERY}],
        ["--allowed-tools", "mcp_habitus_search_memories"],
    ),
    "qwen": (
        [
            {"tool": "tool_search", "args": {"query": "select:mcp__habitus__search_memories"}},
            {"tool": "tool_call", "args": {"name": "mcp__habitus__search_memories", "arguments": QUERY}},
        ],
        ["--allowed-tools", "mcp__habitus__search_memories"],
    ),
    "opencode": ([{"tool": "habitus_search_memories", "args": QUERY}], []),
    "copilot": ([{"tool": "habitus-search_memories", "args": QUERY}], ["--allow-tool", "habitus"]),
    "pi": ([{"shell": "sleep 4"}, {"tool": "mcp__habitus__search_memories", "args": QUERY}], []),
    "kilo": ([{"tool": "habitus_search_memories", "args": QUERY}], ["--auto"]),
    "aider": ([], []),
    "hermes": ([], []),
    "openclaw": ([], []),
}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    folder = tmp_path / "shop"
    subprocess.run(["git", "init", "-q", str(folder)], check=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HABITUS_SOURCES__TRUST_HEADLESS", "true")
    monkeypatch.setenv("HABITUS_DAEMON__WORKER_IDLE_SECONDS", "5")
    return folder


@pytest.fixture
def talk(home, shop, tmp_path):
    """Run one headless turn, and return the text of each request that the model got."""

    def run(client, prompt, steps=(), flags=(), resume=False):
        script, requests = tmp_path / "script.json", tmp_path / "requests.jsonl"
        script.write_text(json.dumps(list(steps)))
        requests.unlink(missing_ok=True)
        options = {
            "prefix": Path(PREFIX).expanduser(),
            "home": home,
            "cwd": shop,
            "script": script,
            "requests": requests,
        }
        command = [sys.executable, str(Path(__file__).with_name("run_client.py")), client, "--prompt", prompt]
        command += [f"--{name}={value}" for name, value in options.items()] + ["--resume"] * resume
        done = subprocess.run([*command, "--", *flags], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        recorded = map(json.loads, requests.read_text(encoding="utf-8").splitlines())
        return ["\n".join(strings(request["body"])) for request in recorded if request["kind"] == "main"]

    return run


@pytest.mark.parametrize("client", TOOLS)
def test_a_preference_given_to_another_client_arrives_and_is_not_mined_again(client, cli, talk):
    talk("codex" if client == "claude" else "claude", f"From now on {PREFERENCE}. Now fix the rounding.")
    cli("sync")
    cli("connect", TOOLS[client], "--yes")
    before = json.loads(cli("list", "--all", "--json").stdout)
    assert len(before) == 1

    first, *_ = talk(client, "What does this folder hold?", flags=SEARCHES[client][1])
    assert first.lower().count(PREFERENCE) == 1

    cli("sync")
    assert json.loads(cli("list", "--all", "--json").stdout) == before
    journal = map(json.loads, cli("journal", "--json").stdout.splitlines())
    typed = [event["text"] for event in journal if (event["tool"], event["role"]) == (TOOLS[client], "human")]
    assert typed == ["What does this folder hold?"]


@pytest.mark.parametrize("client", [client for client in TOOLS if SEARCHES[client][0]])
def test_the_hook_brings_the_project_and_the_model_can_search(client, cli, talk, home):
    cli("remember", DECISION, "--scope", "project")
    cli("connect", TOOLS[client], "--yes")
    steps, flags = SEARCHES[client]
    first, *_, last = talk(client, "Where is the ledger?", steps, flags)
    assert first.count(DECISION) == 1
    assert "by_meaning" in last
    assert last.count(DECISION) >= 2
    assert (home / "habitus/state/hooks" / TOOLS[client]).exists()
    assert "See `habitus review`" not in last


MAY_RUN = {
    "claude": ["--allowedTools", "Bash,Edit,Read"],
    "codex": ["--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust"],
    "gemini": ["--approval-mode", "auto_edit", "--allowed-tools", "run_shell_command"],
    "qwen": ["--approval-mode", "auto-edit", "--allowed-tools", "run_shell_command"],
    "copilot": ["--allow-tool", "shell,write"],
    "opencode": [],
    "kilo": ["--auto"],
    "pi": [],
}


@pytest.mark.parametrize("client", MAY_RUN)
def test_the_guard_stops_what_a_memory_forbids_until_it_is_asked_for(client, cli, talk, shop):
    for rule in ("Use pnpm, not npm.", "Never edit prices.txt", "Never commit without asking me."):
        cli("remember", rule, "--scope", "user")
    cli("connect", TOOLS[client], "--guard", "--yes")
    (prices := shop / "prices.txt").write_text("old\n")
    forbidden = {"shell": "touch ran; npm ls"}
    edit = [{"read": str(prices)}, {"edit": str(prices), "old": "old", "new": "new"}]
    steps = [
        forbidden,
        *([{"tool": "write", "args": {"path": "prices.txt", "content": "new"}}] if client == "pi" else edit),
    ]
    steps += [{"shell": "echo npm > harmless"}, {"shell": "touch committed; git commit -m x"}]
    _, second, *_, last = talk(client, "Tidy up.", steps, MAY_RUN[client])
    assert 'rule: "Use pnpm, not npm."' in second.replace('\\"', '"')
    assert "Use pnpm instead" in second
    assert "habitus stopped editing prices.txt" in last
    assert "habitus stopped committing" in last
    assert ({path.name for path in shop.glob("[a-z]*")}, prices.read_text()) == ({"harmless", "prices.txt"}, "old\n")

    talk(client, "Please run npm ls.", [forbidden], MAY_RUN[client])
    assert (shop / "ran").exists()
    cli("sync")
    counts = {m["text"]: (m["stopped"], m["broken"]) for m in json.loads(cli("report", "--json").stdout)["memories"]}
    assert counts["Use pnpm, not npm."] == counts["Never commit without asking me."] == (1, 0)


@pytest.mark.parametrize("client", ["pi", "kilo", "hermes", "openclaw"])
def test_a_preference_given_to_a_client_reaches_claude_code(client, cli, talk):
    talk(client, f"From now on {PREFERENCE}. Now fix the rounding.")
    cli("sync")
    cli("connect", "claude-code", "--yes")
    assert talk("claude", "What does this folder hold?")[0].lower().count(PREFERENCE) == 1


def test_a_sub_agent_that_loads_no_rule_file_gets_the_pack(cli, talk):
    cli("remember", DECISION, "--scope", "project")
    cli("remember", f"Please {PREFERENCE}.", "--scope", "user")
    cli("connect", "claude-code", "--yes")
    task = {"description": "Look", "prompt": "Find the walrus.", "subagent_type": "Explore", "run_in_background": False}
    requests = talk("claude", "Delegate it.", [{"tool": "Agent", "args": task}])
    [delegated, *_] = [request for request in requests if "Delegate it." not in request]
    assert (delegated.count(DECISION), delegated.count(PREFERENCE)) == (1, 1)


def test_a_resumed_gemini_conversation_keeps_its_first_prompt(cli, talk):
    cli("remember", DECISION, "--scope", "project")
    cli("connect", "gemini", "--yes")
    talk("gemini", "The first question is about walruses.")
    resumed, *_ = talk("gemini", "And a second one.", resume=True)
    assert "walruses" in resumed
    assert DECISION in resumed


@pytest.mark.parametrize("client", ["claude", "codex", "opencode"])
def test_the_contract_follows_a_compaction_and_reaches_the_next_tool(client, cli, talk, shop):
    following = "claude" if client == "codex" else "codex"
    cli("remember", DECISION, "--scope", "project")
    for each in (client, following):
        cli("connect", TOOLS[each], "--yes")
    flags = SEARCHES[client][1]
    steps = [{"shell": "true"}, {"text": "Done. Shall I deploy to production?", "input_tokens": 990_000}]
    talk(client, "Fix the tax rounding. The port must stay 8443.", steps, flags)
    *_, last = talk(client, "Not yet.", flags=flags, resume=True)
    assert DECISION in last
    contract = last.partition(HANDOFF_OPEN)[2].partition(HANDOFF_CLOSE)[0]
    assert "own state" in contract
    assert "- The port must stay 8443." in contract
    assert re.search(r"(DENIED|NEEDS A CHECK): Shall I deploy to production\?", contract)
    assert "8443" in (shop / ".habitus/HANDOFF.md").read_text(encoding="utf-8")

    first, *_ = talk(following, "Continue.", flags=SEARCHES[following][1])
    assert "- The port must stay 8443." in first.partition(HANDOFF_OPEN)[2]
    carried = json.loads(cli("handoff", "--json").stdout)
    assert (carried["tool"], carried["exact_values"][0]["values"]) == (TOOLS[following], ["8443"])


@pytest.mark.parametrize("client", ["claude", "qwen", "opencode", "pi"])
def test_a_tools_own_fork_has_the_earlier_conversation(client, talk, habitus, monkeypatch):
    talk(client, "Let us discuss the zebra crossing.")
    talk(client, "Something else entirely.")
    habitus.syncing.read()
    [earlier] = habitus.store.journal.search("zebra", Selection(roles=["human"]))
    monkeypatch.setenv("PATH", f"{Path(PREFIX).expanduser() / 'bin'}{os.pathsep}{os.environ['PATH']}")
    plan = plan_fork(habitus, conversation_starting(habitus, earlier.session), TOOLS[client])
    assert plan.native
    first, *_ = talk(client, "Go on.", flags=plan.command[1:])
    assert ("zebra crossing" in first, "Something else" in first) == (True, False)
