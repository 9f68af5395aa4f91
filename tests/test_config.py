import re
import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest

from habitus.config import Settings, default_config, load_settings
from habitus.errors import HabitusError


def test_the_annotated_default_is_fresh_and_gives_the_defaults():
    assert (Path(__file__).parents[1] / "config/config.toml").read_text(encoding="utf-8") == default_config()
    assert tomllib.loads(re.sub(r"(?m)^# (\w+ = )", r"\1", default_config())) == asdict(Settings())


def test_a_variable_wins_over_the_file(home):
    (file := home / "config.toml").write_text("[pack]\nbudget = 500\n[daemon]\npoll_seconds = 5\n")
    settings = load_settings(file, {"HABITUS_PACK__BUDGET": "600", "HABITUS_SOURCES__EXCLUDE_TOOLS": '["aider"]'})
    assert (settings.pack.budget, settings.daemon.poll_seconds, settings.sources.exclude_tools) == (600, 5, ["aider"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(home, encoding):
    (file := home / "config.toml").write_bytes("[pack]\r\nbudget = 500\r\n".encode(encoding))
    assert load_settings(file).pack.budget == 500


@pytest.mark.parametrize(
    ("text", "env", "named"),
    [
        ("[pack]\nbudgit = 5", {}, "unknown setting pack.budgit. Did you mean pack.budget?"),
        ("[pak]\nbudget = 500", {}, "unknown setting pak.budget. Did you mean pack.budget?"),
        ("[pack]\nbudget = 'lots'", {}, "pack.budget: Input should be a valid integer"),
        ("[pack]\nbudget = 5", {}, "pack.budget: Input should be greater than or equal to 50, not 5."),
        ("[daemon]\npoll_seconds = nan", {}, "daemon.poll_seconds: Input should be a finite number"),
        ("[sources]\nextra_roots = {codex = 'x'}", {}, "sources.extra_roots.codex: Input should be a valid list"),
        ("pack = 5", {}, "pack: Input should be a dictionary or an instance of Pack, not 5."),
        ("[pak]", {}, "unknown setting pak."),
        ("[pack", {}, "cannot be read as TOML"),
        ("", {"HABITUS_DAEMON__POLL": "1"}, "HABITUS_DAEMON__POLL: unknown setting daemon.poll"),
    ],
)
def test_a_bad_setting_is_named(home, text, env, named):
    (file := home / "config.toml").write_text(text)
    with pytest.raises(HabitusError, match=re.escape(named)):
        load_settings(file, env)
