"""From a remembered rule to the hook's answer."""

import json
import subprocess
import sys

import pytest

from habitus.core.spaces import add_space
from habitus.errors import HabitusError
from habitus.targets.before_tool import RULES_FILE
from habitus.ui.hook import guard
from habitus.ui.hook.run import respond
from tests.support.in_process import run
from tests.support.records import say


@pytest.fixture
def shop(home, monkeypatch):
    (folder := home / "shop/.git").mkdir(parents=True)
    monkeypatch.chdir(folder.parent)
    return folder.parent


@pytest.fixture
def rule(habitus, shop):
    def add(text, *, confirmed=True, project=shop, **fields):
        memory = say(habitus, text, project=str(project), **fields)
        if confirmed:
            habitus.review.accept(memory.id)
        habitus.publish()
        return memory

    run("connect", "claude-code", "codex", "--guard", "--yes")
    return add


@pytest.fixture
def answer(habitus, shop):
    def ask(command, tool="claude-code", cwd=shop, **more):
        call = {"session_id": "s", "cwd": str(cwd), "tool_name": "Bash", "tool_input": {"command": command}} | more
        printed = guard.respond(tool, str(habitus.paths.home), json.dumps(call).encode())
        return printed and json.loads(printed)["hookSpecificOutput"]["permissionDecision"]

    return ask


def prompt(habitus, text, tool="claude-code", **more):
    respond(tool, "prompt", str(habitus.paths.home), json.dumps({"session_id": "s", "prompt": text} | more).encode())


def test_it_denies_only_what_the_person_confirmed_and_forbade_outright(rule, answer):
    rule("Use pnpm, not npm.")
    rule("Never use sudo.", confirmed=False)
    rule("Ask me before you push.")
    rule("Never use docker.", confirmed=False, strength="candidate")
    lines = ["npm i", "sudo ls", "git push", "git push; npm i", "docker ps"]
    assert list(map(answer, lines)) == ["deny", "ask", "ask", "deny", ""]


def test_a_rule_holds_where_the_command_runs(rule, answer, habitus, home, shop):
    (blog := home / "work/blog").joinpath(".git").mkdir(parents=True)
    add_space(habitus, "work", [str(blog.parent)])
    rule("Never use sudo.", scope="project")
    rule("Never use docker.", project=blog)
    (new := home / "work/new").mkdir()
    assert (answer("sudo ls", cwd=shop / "src"), answer(f"cd {shop} && sudo ls", cwd=blog)) == ("deny", "deny")
    assert (answer("sudo ls", cwd=blog), answer(f"cd {blog} && sudo ls")) == ("", "")
    assert (answer("docker ps", cwd=blog), answer("docker ps", cwd=new), answer("docker ps")) == ("deny", "deny", "")


def test_a_projects_own_choice_wins(rule, answer, home):
    rule("Never use yarn.", project=home / "other")
    rule("We use yarn in this repo.", scope="project")
    assert (answer("yarn add x"), answer("yarn add x", cwd=home / "other")) == ("", "deny")


def test_a_request_holds_until_the_next_prompt(rule, answer, habitus):
    rule("Never use npm.")
    prompt(habitus, "Run npm audit")
    prompt(habitus, "<task-notification>done</task-notification>")
    prompt(habitus, "continue")
    assert (answer("npm audit"), answer("npm audit", session_id="another")) == ("", "deny")
    prompt(habitus, "Now fix the header")
    assert answer("npm audit") == "deny"
    prompt(habitus, "ok")
    assert answer("npm audit") == "deny"


def test_where_a_tool_cannot_ask_a_yes_lets_the_call_through(rule, answer, habitus):
    rule("Ask me before you push.")
    assert answer("git push", "codex") == "deny"
    prompt(habitus, "yes", "codex")
    assert answer("git push", "codex") == ""


def test_the_transcript_gives_a_missed_prompt_and_the_question_that_a_yes_answers(rule, answer, habitus, home):
    rule("Ask me before you commit or push.")
    said = [
        ("user", "Commit it"),
        ("assistant", [{"type": "text", "text": "Shall I push?"}]),
        ("user", [{"content": 1}]),
    ]
    (log := home / "log.jsonl").write_text(
        "\n".join(json.dumps({"type": t, "message": {"content": c}}) for t, c in said)
    )
    assert [answer(line, transcript_path=str(log)) for line in ("git commit", "git push")] == ["", "ask"]
    prompt(habitus, "yes", transcript_path=str(log))
    assert answer("git push") == ""


def test_a_check_is_shown_tried_and_switched(rule, answer, monkeypatch):
    memory, plain = rule("Use pnpm, not npm."), rule("Keep answers short.")
    assert "check (on): stops running npm, and points to pnpm" in run("show", memory.id).stdout
    assert run("guard", "test", "npm ci").stdout.startswith(
        "deny: habitus stopped running npm. The person's rule: \"Use"
    )
    run("guard", "off", memory.id)
    assert (answer("npm ci"), json.loads(run("guard", "list", "--json").stdout)[0]["on"]) == ("", False)
    with pytest.raises(HabitusError, match="has no check"):
        run("guard", "off", plain.id)
    monkeypatch.setenv("CLAUDECODE", "1")
    run("guard", "on", memory.id)
    with pytest.raises(HabitusError, match="Only the person"):
        run("guard", "off", memory.id)
    assert answer("npm ci") == "deny"


def test_forgetting_and_disconnecting_leave_nothing(rule, answer, habitus, home):
    habitus.review.forget(rule("Never use npm.").id)
    assert (answer("npm i"), "npm" in (habitus.paths.state / RULES_FILE).read_text()) == ("", False)
    settings = home / ".claude/settings.json"
    run("connect", "claude-code", "--yes")
    assert "PreToolUse" in settings.read_text()
    run("connect", "claude-code", "--no-guard", "--yes")
    assert "PreToolUse" not in settings.read_text()
    run("disconnect", "--all")
    assert (settings.exists(), (habitus.paths.state / RULES_FILE).exists()) == (False, False)


@pytest.mark.parametrize(
    ("tool", "call", "field"),
    [
        ("gemini", {"tool_name": "run_shell_command", "tool_input": {"command": "npm i"}}, "decision"),
        ("copilot", {"toolName": "bash", "toolArgs": '{"command": "npm i"}'}, "permissionDecision"),
        ("cursor", {"command": "npm i"}, "permission"),
        ("cursor", {"tool_name": "Write", "tool_input": {"file_path": ".env"}}, "permission"),
    ],
)
def test_each_tool_is_answered_in_its_own_shape(rule, habitus, tool, call, field):
    rule("Never use npm. Never edit .env")
    assert json.loads(guard.respond(tool, str(habitus.paths.home), json.dumps(call).encode()))[field] == "deny"
    for bad in (b"", b"{", b"[]", b'{"tool_name": "Bash", "tool_input": 1}', b"\xff" * 9):
        assert guard.respond(tool, str(habitus.paths.home), bad) == ("{}" if tool == "cursor" else "")


def test_a_damaged_file_lets_the_call_go_on_and_is_reported(rule, answer, habitus):
    rule("Never use npm.")
    (habitus.paths.state / RULES_FILE).write_text("{")
    assert answer("npm i") == ""
    assert "guard hook failed" in habitus.connections.states()["claude-code"].problems[0]
    habitus.publish()
    assert (answer("npm i"), habitus.connections.states()["claude-code"].problems) == ("deny", ())


@pytest.mark.skipif(sys.platform == "win32", reason="It runs the command in sh.")
def test_the_installed_command_imports_little_and_is_silent_once_habitus_is_gone(rule, home, shop):
    rule("Never use npm.", scope="project")
    command = json.loads((home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    call = json.dumps({"session_id": "s", "cwd": str(shop), "tool_name": "Bash", "tool_input": {"command": "npm i"}})

    def sh(line):
        return subprocess.run(line, shell=True, input=call, capture_output=True, text=True, check=True)

    traced = sh(command.replace(" -m ", " -X importtime -m ").replace("2>/dev/null", ""))
    assert '"deny"' in traced.stdout
    ours = traced.stderr.partition(" habitus\n")[2]
    imported = {line.rpartition(" ")[2] for line in ours.splitlines()}
    assert {name for name in imported if not name.startswith("habitus")} == {"_json"} | imported & {"__future__"}
    for gone in (sh("/gone" + command), sh(command.replace("habitus.ui", "gone.ui"))):
        assert (gone.stdout, gone.stderr) == ("", "")
