import codecs
import json
import re
import shutil

import pytest

from habitus.errors import HabitusError
from habitus.targets.registry import targets
from habitus.targets.wiring import command_line
from tests.support.connected import Machine
from tests.support.memories import memory

TOOLS = sorted(targets().keys() - {"chatgpt", "claude-ai"})
SECRET = "plain-looking-value"
SETTINGS = f'{{\r\n\t// mine\r\n\t"zeta": "{SECRET}",\r\n\t"autoMemory": true\r\n}}'
BRIEF = memory("Keep answers short.")


@pytest.fixture
def machine(home):
    return Machine(home)


@pytest.mark.parametrize(
    "platform", ["linux", *(pytest.param(each, marks=pytest.mark.slow) for each in ("darwin", "win32"))]
)
def test_every_tool_gets_the_pack_and_leaves_no_trace(home, platform):
    machine = Machine(home, platform=platform)
    machine.connect(*TOOLS)
    assert machine.publish(BRIEF) == []
    assert all(machine.connections.pack_for(tool, [BRIEF], None, 800).chosen == (BRIEF,) for tool in TOOLS)
    assert {tool for tool, state in machine.connections.states().items() if state.awaiting} == {
        "codex",
        "openclaw",
        "trae",
    }
    assert not any(state.problems for state in machine.connections.states().values())
    assert all(machine.connections.plan_connect(tool, [BRIEF]).diff == "" for tool in TOOLS)
    for tool in TOOLS:
        machine.disconnect(tool)
    assert machine.theirs() == {}


@pytest.mark.slow
def test_existing_files_come_back_byte_for_byte_and_no_secret_is_copied_or_shown(machine, home):
    machine.connect(*TOOLS)
    touched = [path for path in machine.theirs() if path.is_file() and "habitus" not in str(path.relative_to(home))]
    machine.connections.disconnect_all()
    content = {".json": SETTINGS, ".toml": f'key = "{SECRET}" # mine', ".yml": f"key: {SECRET}\r\n"}
    content[".yaml"] = content[".yml"]
    for path in touched:
        machine.write(path, codecs.BOM_UTF8 + content.get(path.suffix, "My own rule.").encode()).chmod(0o640)
    before = machine.theirs()
    assert not [tool for tool in TOOLS if SECRET in machine.connections.plan_connect(tool).diff]
    assert machine.theirs() == before

    machine.connect(*TOOLS, *TOOLS)
    machine.publish(BRIEF)
    assert all(
        path.read_bytes().startswith(codecs.BOM_UTF8) and path.stat().st_mode & 0o777 == 0o640 for path in touched
    )
    assert '\t// mine\r\n\t"zeta"' in (home / ".claude/settings.json").read_bytes().decode()
    assert not [path for path in machine.holding(SECRET) if path.is_relative_to(machine.paths.home)]
    assert {path.stat().st_mode & 0o777 for path in machine.paths.home.rglob("*")} == {0o600, 0o700}
    assert machine.connections.disconnect_all() == []
    assert machine.theirs() == before


def test_a_link_and_an_encoding_survive(machine, home):
    real = machine.write("dotfiles/agents.md", "Quy tắc của tôi.\n".encode("utf-16"))
    (home / ".codex").mkdir()
    (home / ".codex/AGENTS.md").symlink_to(real)
    before = machine.theirs()
    machine.connect("codex")
    machine.publish(BRIEF)
    assert (home / ".codex/AGENTS.md").is_symlink()
    assert BRIEF.text in real.read_text(encoding="utf-16")
    machine.disconnect("codex")
    assert machine.theirs() == before


@pytest.mark.parametrize(
    ("tool", "name", "content"),
    [
        ("claude-code", ".claude.json", '{"a": '),
        ("codex", ".codex/config.toml", "a = "),
        ("aider", ".aider.conf.yml", "a: ["),
    ],
)
def test_when_one_file_does_not_parse_none_is_written(machine, tool, name, content):
    path = machine.write(name, content)
    before = machine.theirs()
    with pytest.raises(HabitusError, match=re.escape(f"{path} was left as it is")):
        machine.connect(tool)
    assert machine.theirs() == before


def test_connecting_again_after_the_store_was_moved_leaves_no_old_path(machine, home):
    machine.connect("aider", "opencode")
    machine.paths.home.rename(home / "moved")
    moved = Machine(home, store="moved")
    moved.connect("aider", "opencode")
    assert moved.holding(str(machine.paths.packs)) == []
    assert moved.connections.disconnect_all() == []
    assert moved.theirs() == {}


def test_a_read_only_file_is_refused(machine):
    machine.write(".qwen/settings.json", "{}").chmod(0o444)
    with pytest.raises(HabitusError, match="read-only"):
        machine.connect("qwen")


def test_edits_made_after_the_plan_and_after_connecting_stay(machine):
    plan = machine.connections.plan_connect("claude-code")
    machine.write(".claude.json", '{"numStartups": 7}')
    machine.connections.apply(plan)
    settings = json.loads(machine.read(".claude/settings.json"))
    settings["hooks"]["SessionStart"].append({"hooks": [{"command": "mine"}]})
    machine.write(".claude/settings.json", json.dumps(settings | {"theme": "dark"}, indent=4))
    machine.disconnect("claude-code")
    assert machine.read(".claude.json") == '{"numStartups": 7}'
    left = {"hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}]}, "theme": "dark"}
    assert json.loads(machine.read(".claude/settings.json")) == left


def test_a_disconnect_that_meets_a_broken_file_is_finished_later(machine):
    machine.connect("qwen")
    good = machine.read(".qwen/settings.json")
    machine.write(".qwen/settings.json", good + "}")
    [problem] = machine.connections.disconnect_all()
    assert "settings.json was left as it is" in problem
    machine.write(".qwen/settings.json", good)
    assert (machine.connections.disconnect_all(), machine.theirs()) == ([], {})


def test_our_entries_are_known_when_the_record_is_lost(machine):
    machine.write(".qwen/settings.json", SETTINGS)
    machine.connect("qwen")
    connected = machine.theirs()
    shutil.rmtree(machine.paths.home)
    assert machine.connections.plan_connect("qwen").diff == ""
    assert machine.theirs() == connected
    machine.disconnect("qwen")
    assert machine.holding("habitus:begin") == machine.holding("habitus.ui.hook") == []
    assert (machine.home / ".qwen/settings.json").read_bytes() == SETTINGS.encode()


def test_a_server_or_hook_of_the_persons_own_is_not_replaced(machine):
    machine.write("Documents/Cline/Hooks/PostToolUse", "#!/bin/sh\n")
    machine.write(".cline/data/settings/cline_mcp_settings.json", '{"mcpServers": {"habitus": {"command": "x"}}}')
    before = machine.theirs()
    assert sum("skipped" in note for note in machine.connections.plan_connect("cline").notes) == 2
    machine.connect("cline")
    assert all(machine.theirs()[path] == was for path, was in before.items())


def test_a_shared_file_stays_until_its_last_tool_leaves(machine):
    machine.connect("copilot", "copilot-cli")
    machine.disconnect("copilot")
    assert machine.publish(BRIEF) == []
    assert machine.read(".copilot/instructions/habitus.instructions.md").startswith('---\napplyTo: "**"\n---\n')
    assert machine.connections.states()["copilot-cli"].problems == ()


def test_timeouts_are_in_each_tools_unit(machine):
    machine.connect("claude-code", "codex", "gemini", "qwen")
    files = (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".qwen/settings.json")
    timeouts = [json.loads(machine.read(name))["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] for name in files]
    assert timeouts == [10, 10, 10_000, 10_000]


def test_nothing_is_written_in_a_project_and_a_forgotten_sentence_is_in_no_file(machine, home):
    (home / "shop/.git").mkdir(parents=True)
    machine.connect(*TOOLS)
    machine.publish(BRIEF, memory("We chose PostgreSQL.", home / "shop"))
    assert list((home / "shop").rglob("*")) == [home / "shop/.git"]
    assert machine.holding("PostgreSQL")
    machine.publish(memory("Write tests."))
    assert machine.holding("PostgreSQL") == machine.holding(BRIEF.text) == []


def test_publishing_again_writes_nothing(machine, home):
    machine.connect(*TOOLS)
    machine.publish(BRIEF)
    written = {path: path.stat().st_ino for path in machine.holding(BRIEF.text)}
    machine.publish(BRIEF)
    assert {path: path.stat().st_ino for path in machine.holding(BRIEF.text)} == written


def test_each_limit_is_kept(home):
    machine = Machine(home, pack={"budget": 20_000})
    memories = [memory(f"Habit number {n} is worth keeping.") for n in range(900)]
    machine.write(".codeium/windsurf/memories/global_rules.md", "My own rule.\n" * 350)
    machine.connect("windsurf", "cursor")
    machine.publish(*memories)
    assert 5900 < len(machine.read(".codeium/windsurf/memories/global_rules.md")) <= 6000
    assert 7000 < len(machine.paths.hook_pack("cursor", None).read_text()) < 9000
    assert 1400 < len(machine.connections.pack_for("chatgpt", memories, None, 800).markdown()) <= 1500


def test_rule_file_and_hook_share_the_budget_and_an_override_is_spelled_out(machine):
    spaces = memory("Use spaces.", importance="high")
    memories = [spaces, memory("Use tabs.", "/shop", overrides=(spaces.id,))]
    memories += [memory(f"Habit {n} holds.", project) for n in range(300) for project in (None, "/shop")]
    machine.connect("claude-code")
    machine.publish(*memories, roots={"/clone": "/shop"})
    hook = machine.paths.hook_pack("claude-code", "/clone").read_text()
    pack = machine.connections.pack_for("claude-code", memories, "/shop", 800)
    assert '- Use tabs. (In this project, this replaces: "Use spaces.")' in hook
    assert pack.markdown().removesuffix(hook) in machine.read(".claude/rules/habitus.md")
    assert 700 < pack.tokens <= 800
    assert len(pack.chosen) + len(pack.left_out) == len(memories)


def test_a_tool_is_not_told_what_its_own_rule_file_says(machine):
    machine.write(".claude/CLAUDE.md", "- keep answers short\n")
    machine.write(".qwen/rules/sql.md", "---\npaths: ['*.sql']\n---\nKeep answers short.\n")
    machine.connect("claude-code", "qwen", "opencode")
    machine.publish(BRIEF)
    assert BRIEF.text not in machine.read(".claude/rules/habitus.md") + machine.read("habitus/packs/opencode/user.md")
    assert BRIEF.text in machine.read(".qwen/rules/habitus.md")
    assert not (machine.home / ".config/opencode/AGENTS.md").exists()


def test_a_daemon_without_the_tools_variable_refreshes_the_right_file(home):
    Machine(home, env={"CODEX_HOME": str(home / "moved")}).connect("codex")
    daemon = Machine(home)
    assert daemon.publish(BRIEF) == []
    assert BRIEF.text in daemon.read("moved/AGENTS.md")
    assert not (home / ".codex").exists()


def test_faults_are_named_with_their_cure(machine):
    machine.connect("codex")
    machine.write(".codex/AGENTS.md", "Only mine.\n")
    machine.write(".codex/AGENTS.override.md", "Override.\n")
    [problem] = machine.publish(BRIEF)
    assert "habitus connect codex" in problem
    state = machine.connections.states()["codex"]
    (gone, moved), untrusted = state.problems, state.awaiting
    assert ("is gone" in gone, "AGENTS.override.md" in moved, "/hooks" in untrusted) == (True, True, True)
    machine.connect("codex")
    assert machine.publish(BRIEF) == []
    assert (machine.read(".codex/AGENTS.md"), BRIEF.text in machine.read(".codex/AGENTS.override.md")) == (
        "Only mine.\n",
        True,
    )


def test_a_file_inside_a_project_gets_that_projects_pack(machine, home):
    (home / "shop/.git").mkdir(parents=True)
    memories = [BRIEF, memory("We chose Redis.", home / "shop"), memory("We chose Kafka.", home / "loose")]
    files = ("shop/docs/AI.md", "loose/.tool/rules.md", "notes.md")
    machine.connect(*(f"file:{home / name}" for name in files))
    assert machine.publish(*memories) == []
    held = [[each.text in machine.read(name) for each in memories] for name in files]
    assert held == [[True, True, False], [True, False, True], [True, False, False]]
    assert machine.connections.pack_for("mytool", memories, str(home / "shop"), 800).chosen == tuple(memories[:2])


def test_on_windows_each_hook_is_quoted_for_the_shell_that_runs_it(home):
    machine = Machine(home, platform="win32")
    machine.connect("claude-code", "qwen")
    for name in (".claude/settings.json", ".qwen/settings.json"):
        [hook] = json.loads(machine.read(name))["hooks"]["SessionStart"][0]["hooks"]
        assert (hook["shell"], hook["command"][:3]) == ("powershell", "& '")
    assert command_line([r"C:\py\python.exe", r"C:\a b"], "either") == r'C:\py\python.exe "C:\a b"'
    assert command_line([r"C:\a b\python.exe", "x"], "either") == r"& 'C:\a b\python.exe' 'x'"


def test_each_tool_is_connected_where_its_current_version_reads(home):
    private = "AppData/Local/Packages/Claude_pzs8/LocalCache/Roaming/Claude"
    (home / private).mkdir(parents=True)
    machine = Machine(home, platform="win32")
    machine.connect("claude-ai", "windsurf", "cline")
    machine.publish(BRIEF)
    assert "habitus" in machine.read(f"{private}/claude_desktop_config.json")
    assert "habitus" in machine.read("AppData/Roaming/devin/mcp_config.json")
    assert BRIEF.text in machine.read("AppData/Roaming/devin/AGENTS.md")
    assert BRIEF.text in machine.read(".cline/rules/habitus.md")
    assert not (home / ".codeium").exists()


def test_a_server_is_told_of_a_mirror_and_a_proxy_but_of_no_password(home):
    env = {"HF_ENDPOINT": "https://mirror.example", "HTTPS_PROXY": "http://me:pw@proxy.example"}
    machine = Machine(home, env=env)
    machine.connect("qwen")
    assert json.loads(machine.read(".qwen/settings.json"))["mcpServers"]["habitus"]["env"].keys() & env.keys() == {
        "HF_ENDPOINT"
    }


def test_edits_that_the_record_lacks_are_kept_fresh_shown_and_taken_out(machine, home):
    machine.connect("claude-code", "codex")
    machine.publish(BRIEF)
    (machine.paths.state / "connections.json").unlink()
    assert machine.publish() == []
    assert machine.holding(BRIEF.text) == []
    assert Machine(home, store="other").connections.plan_disconnect_all() == []
    before = machine.theirs()
    assert [plan.tool for plan in machine.connections.plan_disconnect_all()] == ["claude-code", "codex"]
    assert machine.theirs() == before
    assert machine.connections.disconnect_all() == []
    assert [path for path in machine.holding("habitus") if not path.is_relative_to(machine.paths.home)] == []


@pytest.mark.parametrize("leaving", [("codex", "windsurf"), ("windsurf", "codex")])
def test_two_tools_linked_to_one_rule_file_keep_it_until_both_leave(machine, home, leaving):
    shared = machine.write("dotfiles/rules.md", "Mine.")
    for name in (".codex/AGENTS.md", ".config/devin/AGENTS.md"):
        (home / name).parent.mkdir(parents=True)
        (home / name).symlink_to(shared)
    machine.connect("codex", "windsurf")
    machine.disconnect(leaving[0])
    assert (machine.publish(BRIEF), BRIEF.text in shared.read_text()) == ([], True)
    machine.disconnect(leaving[1])
    assert shared.read_text() == "Mine."
