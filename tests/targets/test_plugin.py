"""The plug-in in docs/plugins.md works as it is printed."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.windows]

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")


def printed(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Laid out as pip would, which itself would need the network to build it."""
    project = tomllib.loads(printed("toml"))["project"]
    metadata = tmp_path / "habitus_jot-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1.0\n")
    groups = [f"[{group}]\njot = {points['jot']}\n" for group, points in project["entry-points"].items()]
    (metadata / "entry_points.txt").write_text("".join(groups))
    (tmp_path / "habitus_jot.py").write_text(printed("python"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return metadata


def test_it_is_read_connected_and_disconnected_even_once_uninstalled(installed, cli, home):
    (home / ".jot").mkdir()
    (home / ".jot/a.log").write_text("jot log\n2026-01-05T09:00:00Z\tls\n2026-01-05T09:0")
    cli("sync", check=False)
    assert [(e["tool"], e["text"]) for e in map(json.loads, cli("journal", "--json").stdout.splitlines())] == [
        ("jot", "ls")
    ]

    cli("connect", "jot", "--yes")
    cli("remember", "Keep answers short.")
    assert "- Keep answers short.\n" in (home / ".jot/rules.md").read_text()

    shutil.rmtree(installed)
    cli("disconnect", "jot")
    assert [path.name for path in (home / ".jot").iterdir()] == ["a.log"]


def test_a_broken_one_is_named_and_stops_no_other(installed, cli):
    (installed.parent / "habitus_jot.py").write_text("import missing_dependency")
    assert "missing_dependency" in cli("connect", "jot", "--yes", check=False).stderr
    cli("connect", "codex", "--yes")
