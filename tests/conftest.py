"""Every test runs in a throw-away home, with no keyring. Only the model cache is shared."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
TOOL_VARIABLES = (
    *("CLAUDE", "CODEX_", "GEMINI_", "QWEN_", "COPILOT_", "OPENCODE_", "CURSOR_", "CLINE_", "CONTINUE_", "AIDER_"),
    *("ANTHROPIC_", "OPENAI_", "XDG_", "DBUS_", "HABITUS_", "GIT_"),
    *("AI_AGENT", "OPENCODE", "KILO", "PI_", "OPENCLAW_", "GOOSE_", "HERMES_", "KIRO_", "ANTIGRAVITY_"),
    *("ROO_", "TRAE_", "WINDSURF_", "WSL_"),
)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(TOOL_VARIABLES)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("APPDATA", str(folder / "AppData/Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(folder / "AppData/Local"))
    # On Windows platformdirs asks the system, which would name the developer's own folders.
    for name, inner in (("LOCAL_APPDATA", "AppData/Local"), ("APPDATA", "AppData/Roaming"), ("PERSONAL", "Documents")):
        monkeypatch.setenv(f"WIN_PD_OVERRIDE_{name}", str(folder / inner))
    monkeypatch.setenv("HABITUS_HOME", str(folder / "habitus"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def cli():
    """Run the real command in a process of its own; a non-zero exit fails the test unless `check=False`."""

    def run(*arguments, check=True, input="", **options):
        command = [sys.executable, "-m", "habitus", *map(str, arguments)]
        done = subprocess.run(command, input=input, capture_output=True, encoding="utf-8", check=False, **options)
        assert done.returncode == 0 or not check, done.stderr
        return done

    return run


@pytest.fixture
def habitus(home):
    from habitus.core.facade import Habitus

    with Habitus() as opened:
        yield opened


@pytest.fixture
def person(habitus, home):
    from tests.support.learning import Person

    return Person(habitus, home)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """What needs the model, or runs whole commands, is no part of the quick run."""
    for item in items:
        if {"encoder", "person"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        elif "cli" in item.fixturenames and not item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.slow)
            item.add_marker(pytest.mark.windows)
