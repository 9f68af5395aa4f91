import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from habitus import tools
from habitus.system.quick_hash import sha256_hex
from habitus.system.spaces import Spaces
from tests.support.connected import Machine
from tests.support.memories import memory

pytestmark = [pytest.mark.slow, pytest.mark.windows]

DECISION = "Chúng ta dùng PostgreSQL."
TOOLS = ("claude-code", "codex", "gemini", "copilot", "copilot-cli", "cursor", "cline", "trae", "windsurf")


@pytest.fixture
def shop(home):
    for name in ("shop/.git", "shop/src"):
        (home / name).mkdir(parents=True)
    return home / "shop"


@pytest.fixture
def machine(home, shop):
    machine = Machine(home, store="it's $our `store` é")
    machine.connect(*TOOLS)
    machine.publish(memory("Keep answers short."), memory(DECISION, shop))
    return machine


def context(answer):
    return answer["hookSpecificOutput"]["additionalContext"]


def dropped(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.glob("*"))]


def test_gives_the_projects_part_despite_an_empty_path_odd_folder_names_and_local_modules(machine, shop):
    for name in ("json.py", "habitus.py", "sitecustomize.py"):
        (shop / "src" / name).write_text("print('hijacked'); raise SystemExit(2)")
    text = context(machine.hook("claude-code", "start", folder=shop / "src", cwd=shop / "src"))
    assert DECISION in text
    assert "Keep answers short." not in text
    assert machine.hook("claude-code", "start", cwd=machine.home) == {}


def test_records_when_it_last_ran(machine):
    assert machine.connections.states()["codex"].hook_last_ran is None
    machine.hook("codex", "start")
    state = machine.connections.states()["codex"]
    assert (state.hook_last_ran is not None, state.problems, state.awaiting) == (True, (), None)


@pytest.mark.parametrize(
    "stdin", [b"", b"\xff{", b"[]", b'{"workspace_roots": [], "session_id": 7}', b"[" * 100_000], ids=range(5)
)
def test_any_input_gets_the_general_pack(machine, stdin):
    assert "Keep answers short." in machine.hook("cursor", "start", stdin)["additional_context"]


def test_byte_order_marks_are_stripped(machine, shop):
    stdin = ("\ufeff\ufeff" + json.dumps({"workspace_roots": [str(shop)]})).encode()
    assert DECISION in machine.hook("cursor", "start", stdin)["additional_context"]


def test_exits_0_with_wrong_arguments_or_no_store(machine):
    assert subprocess.run([sys.executable, "-m", "habitus.ui.hook"], capture_output=True, check=False).returncode == 0
    shutil.rmtree(machine.paths.home)
    assert machine.hook("cursor", "prompt") == {"continue": True}
    assert not machine.paths.home.exists()


def test_imports_only_the_standard_library():
    hooks = [f"habitus.tools.{path.parent.name}.hook" for path in Path(tools.__file__).parent.glob("*/hook.py")]
    imports = f"import habitus.ui.hook.run, habitus.text.redact, {', '.join(hooks)}"
    code = f"import sys; had = set(sys.modules); {imports}; print(*set(sys.modules) - had)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names == {"habitus"}


def test_before_a_compaction_it_only_asks_for_a_handoff(machine, shop):
    assert machine.hook("claude-code", "compact", session_id="s", cwd=shop, transcript_path="/t.jsonl") == {}
    request = {"tool": "claude-code", "session": "s", "cwd": str(shop), "transcript": "/t.jsonl"}
    assert dropped(machine.paths.handoffs / "requests") == [request]


def test_a_repeated_start_is_served_once_and_again_after_a_compaction(machine, shop):
    def served(event, session="one"):
        return DECISION in machine.hook("copilot", event, sessionId=session, cwd=shop).get("additionalContext", "")

    events = ["prompt", "start", "start", "prompt", "compact", "prompt", "prompt"]
    assert [served(event) for event in events] == [True, False, False, False, False, True, False]
    assert served("start", "two")
    assert DECISION in context(machine.hook("copilot", "start", hook_event_name="SessionStart", cwd=shop))


def test_gemini_is_served_at_its_first_prompt_and_after_it_compresses(machine, shop):
    log = machine.write("chat.jsonl", "{}\n")
    fields = {"session_id": "s", "cwd": shop, "transcript_path": log}
    assert machine.hook("gemini", "start", **fields) == {}
    assert DECISION in context(machine.hook("gemini", "prompt", **fields))
    assert machine.hook("gemini", "prompt", **fields) == {}
    log.write_text('{}\n{"content": "<state_snapshot>"}\n')
    assert DECISION in context(machine.hook("gemini", "prompt", **fields))
    assert machine.hook("gemini", "prompt", **fields) == {}


def test_cline_runs_its_script(machine, shop):
    stdin = json.dumps({"taskId": "t", "workspaceRoots": [str(shop)]})
    script = machine.home / "Documents/Cline/Hooks/PostToolUse"
    answer = json.loads(subprocess.run([script], input=stdin, capture_output=True, text=True, check=True).stdout)
    assert (answer["cancel"], DECISION in answer["contextModification"]) == (False, True)


@pytest.mark.parametrize("editor", [{"cursor_version": "3"}, {"sessionId": "s"}, {"timestamp": "2026-01-01"}])
def test_an_editor_that_runs_claude_codes_hooks_gets_nothing_from_them(machine, shop, editor):
    assert machine.hook("claude-code", "start", cwd=shop, **editor) == {}


def test_the_person_is_told_once_a_day_where_the_model_does_not_see_it(machine):
    machine.publish(new=1, waiting=4)
    assert machine.hook("cursor", "start") == {}
    line = "habitus: 1 new memory, 4 waiting. See `habitus review`."
    assert machine.hook("claude-code", "start") == {"systemMessage": line}
    assert machine.hook("codex", "start") == {}
    (machine.paths.state / "notice-day").write_text("2020-01-01")
    assert machine.hook("codex", "start") == {"systemMessage": line}


def test_traes_prompt_is_redacted_and_saved(machine, shop):
    token = "ghp_" + "a1B2c3" * 6
    assert machine.hook("trae", "prompt", session_id="s", cwd=shop, prompt=f"以后都用 pnpm {token}") == {}
    [message], [file] = dropped(machine.paths.captured_prompts), machine.paths.captured_prompts.iterdir()
    assert (message["tool"], message["session"], message["role"], message["project"]) == (
        "trae",
        "s",
        "human",
        str(shop),
    )
    assert message["text"].startswith("以后都用 pnpm [redacted:")
    assert (file.suffix, file.stat().st_mode & 0o777, machine.holding(token)) == (".jsonl", 0o600, [])


@pytest.mark.parametrize(
    "sources", [{}, {"exclude_tools": ["trae"]}, {"exclude_projects": ["shop"]}, {"exclude_paths": ["*/src"]}]
)
def test_nothing_is_saved_while_paused_or_excluded(home, shop, sources):
    machine = Machine(home, sources=sources)
    machine.connect("trae")
    machine.publish()
    if not sources:
        machine.paths.paused.touch()
    machine.hook("trae", "prompt", cwd=shop / "src", prompt="Private.")
    assert dropped(machine.paths.captured_prompts) == []


def test_a_failure_is_shown_by_type_and_place_until_that_event_works_again(machine, shop):
    machine.paths.hook_pack("codex", str(shop)).write_bytes(b"\xff secret words")
    assert machine.hook("codex", "start", cwd=shop) == {}
    machine.hook("codex", "prompt", cwd=shop)
    [problem] = machine.connections.states()["codex"].problems
    assert "start hook failed with UnicodeDecodeError at ui/hook/start.py:" in problem
    assert "secret" not in problem
    machine.publish(memory(DECISION, shop))
    assert DECISION in context(machine.hook("codex", "start", cwd=shop))
    assert machine.connections.states()["codex"].problems == ()


def test_a_failure_before_a_compaction_is_shown_too(machine, shop):
    machine.paths.hook_settings.write_text("{")
    assert machine.hook("codex", "compact", cwd=shop) == {}
    assert "compact hook failed with JSONDecodeError" in machine.connections.states()["codex"].problems[0]


def test_a_tool_that_we_do_not_know_gets_the_whole_pack_and_a_disconnected_one_nothing(machine, shop):
    text = context(machine.hook("my.tool", "start", cwd=shop))
    assert (DECISION in text, "Keep answers short." in text) == (True, True)
    assert DECISION not in context(machine.hook("../mytool", "start", cwd=machine.home))
    assert machine.hook("qwen", "start", cwd=shop) == {}


def test_a_sub_agent_gets_what_its_rule_files_lack(machine, shop):
    general = machine.hook("claude-code", "subagent", cwd=shop, agent_type="general-purpose")
    explore = context(machine.hook("claude-code", "subagent", cwd=shop, agent_type="Explore"))
    assert general["hookSpecificOutput"]["hookEventName"] == "SubagentStart"
    assert [(DECISION in text, "short" in text) for text in (context(general), explore)] == [
        (True, False),
        (True, True),
    ]
    assert DECISION in machine.hook("copilot", "subagent", cwd=shop, sessionId="s")["additionalContext"]


@pytest.mark.parametrize("left", ["copilot", "copilot-cli"])
def test_either_copilot_connection_serves_both_shapes_of_call(machine, shop, left):
    machine.disconnect(left)
    assert DECISION in machine.hook("copilot", "start", sessionId="a", cwd=shop)["additionalContext"]
    assert DECISION in context(machine.hook("copilot", "start", hookEventName="SessionStart", sessionId="b", cwd=shop))


def test_cursor_is_served_again_if_its_first_prompt_did_not_wait(machine, shop):
    def served(event, session):
        return "additional_context" in machine.hook("cursor", event, conversation_id=session, cwd=shop)

    assert served("start", "slow")
    for mark in machine.paths.hook_sessions.iterdir():
        os.utime(mark, (0, 0))
    assert [served(event, "slow") for event in ("prompt", "after-tool")] == [False, False]
    assert served("start", "quick")
    for mark in machine.paths.hook_sessions.iterdir():
        os.utime(mark, (2**32, 2**32))
    assert [served(event, "quick") for event in ("prompt", "after-tool", "after-tool")] == [False, True, False]


def test_a_space_reaches_its_projects_even_new_ones_and_no_rule_file(home, shop):
    machine = Machine(home, spaces=Spaces({str(home / "work"): "work"}))
    machine.connect("claude-code")
    machine.publish(memory("Ask Dana first.", realm="space:work"), memory(DECISION, home / "work/api"))
    assert "Dana" not in machine.read(".claude/rules/habitus.md")
    for tool in ("claude-code", "mytool"):
        answers = [str(machine.hook(tool, "start", cwd=home / name)) for name in ("work/api", "work/new", "shop")]
        assert [("Dana" in each, DECISION in each) for each in answers] == [(True, True), (True, False), (False, False)]


def test_a_clone_that_was_never_read_is_known_by_its_remote(machine, home, shop):
    machine.write(
        "clone/.git/config", '[core]\n\tbare = false\n[remote "origin"]\n\turl = git@example.com:team/shop.git\n'
    )
    machine.publish(memory(DECISION, shop), remotes={str(shop): "example.com/team/shop"})
    assert DECISION in context(machine.hook("codex", "start", cwd=home / "clone"))


def test_antigravity_is_served_at_the_first_request_after_each_prompt(machine, shop):
    machine.connect("antigravity")
    machine.publish(memory(DECISION, shop))
    first, second = (machine.hook("antigravity", "prompt", workspacePaths=[str(shop)], invocationNum=n) for n in (0, 1))
    assert (DECISION in first["injectSteps"][0]["ephemeralMessage"], second) == (True, {})


@pytest.mark.parametrize("missing", [(), ("_sha2", "_sha256")])
def test_file_names_are_sha256_with_or_without_pythons_own_module(monkeypatch, missing):
    for name in missing:
        monkeypatch.setitem(sys.modules, name, None)
    assert sha256_hex(b"shop") == hashlib.sha256(b"shop").hexdigest()
