import os
import subprocess
import sys
from importlib.metadata import entry_points

import pytest

from habitus.errors import HabitusError
from habitus.sources.registry import all_sources, broken_plugins, logs_under
from tests.support.logs import Reading, copy_sample


def test_every_source_loads():
    assert len(all_sources()) == len(entry_points(group="habitus.sources"))
    assert broken_plugins() == {}


@pytest.mark.parametrize(
    ("name", "folder", "variable", "inner"),
    [
        ("claude-code", ".claude", "CLAUDE_CONFIG_DIR", ""),
        ("codex", ".codex", "CODEX_HOME", ""),
        ("gemini", ".gemini", "GEMINI_CLI_HOME", ".gemini"),
        ("qwen", ".qwen", "QWEN_HOME", ""),
        ("qwen", ".qwen", "QWEN_RUNTIME_DIR", ""),
        ("opencode", ".local/share", "XDG_DATA_HOME", ""),
        ("opencode", ".local/share/opencode/opencode.db", "OPENCODE_DB", ""),
        ("copilot-cli", ".copilot", "COPILOT_HOME", ""),
        ("cursor-transcripts", ".cursor", "CURSOR_DATA_DIR", ""),
        ("cline-current", ".cline", "CLINE_DIR", ""),
        ("cline-current", ".cline/data/sessions", "CLINE_SESSION_DATA_DIR", ""),
        ("continue", ".continue", "CONTINUE_GLOBAL_DIR", ""),
        ("aider", "shop/.aider.chat.history.md", "AIDER_CHAT_HISTORY_FILE", ""),
        ("trae", ".config", "XDG_CONFIG_HOME", ""),
    ],
)
def test_a_tool_s_own_variable_moves_its_logs(name, folder, variable, inner, home):
    expected = copy_sample(name, home)
    (home / "moved" / inner).parent.mkdir(exist_ok=True)
    (home / folder).rename(home / "moved" / inner)
    assert Reading(home).sync().human == []
    reading = Reading(home, **{variable: str(home / "moved")}).sync()
    assert reading.human == expected
    assert variable in all_sources()[reading.events[0].tool].variables


@pytest.mark.parametrize("name", ["cursor", "vscode-copilot", "cline", "trae"])
@pytest.mark.parametrize(
    ("platform", "folder"), [("darwin", "Library/Application Support"), ("win32", "AppData/Roaming")]
)
def test_editors_are_found_in_each_system_s_folder(name, platform, folder, home):
    expected = copy_sample(name, home)
    (home / folder).parent.mkdir()
    (home / ".config").rename(home / folder)
    assert Reading(home, platform).sync().human == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", b"Always use tabs.", r"no conversation log in .*notes.txt. Another program"),
        ("chat.pb", bytes(range(256)), "Windsurf encrypts"),
        ("log.jsonl", b"", "is empty"),
        ("absent", None, "does not exist"),
    ],
)
def test_what_is_not_a_log_says_why(name, content, message, home):
    if content is not None:
        (home / name).write_bytes(content)
    with pytest.raises(HabitusError, match=message):
        list(logs_under(home / name))


def test_a_broken_plug_in_is_reported_and_loading_is_light(tmp_path):
    (tmp_path / "broken-1.dist-info").mkdir()
    (tmp_path / "broken-1.dist-info/METADATA").write_text("Name: broken\nVersion: 1\n")
    (tmp_path / "broken-1.dist-info/entry_points.txt").write_text("[habitus.sources]\nbroken = no_such_module:Source\n")
    code = (
        "import sys; from habitus.sources.registry import all_sources, broken_plugins\n"
        "print('codex' in all_sources(), broken_plugins(), {'zstandard', 'sqlite3'} & sys.modules.keys())"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code], text=True, env=os.environ | {"PYTHONPATH": str(tmp_path)}
    )
    assert output.strip() == "True {'broken': \"ModuleNotFoundError: No module named 'no_such_module'\"} set()"
