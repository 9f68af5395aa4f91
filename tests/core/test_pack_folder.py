import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from habitus.core.facade import Habitus
from habitus.core.pack_folder import pack_folder
from habitus.core.spaces import add_space
from tests.support.records import say

PAGE = (Path(__file__).parents[2] / "docs/loading.md").read_text(encoding="utf-8")
RUNNERS = {"python": [sys.executable, "-c"], "js": ["node", "-e"], "sh": ["sh", "-c"]}


def load(language, folder):
    code = re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]
    return subprocess.run([*RUNNERS[language], code], cwd=folder, capture_output=True, check=True).stdout.decode()


@pytest.mark.parametrize("language", RUNNERS)
def test_each_loader_gives_what_the_command_gives(home, language, monkeypatch):
    if not shutil.which(RUNNERS[language][0]):
        pytest.skip(f"needs {RUNNERS[language][0]}")
    monkeypatch.delenv("HABITUS_HOME")
    assert load(language, home) == ""
    for name in ("cửa hàng/.git", "cửa hàng/src", "cửa hàng-2", "cửa hàng/vendor/.git", "work/api/.git", "work/new"):
        (home / name).mkdir(parents=True)
    with Habitus() as habitus:
        say(habitus, "Keep answers short", 0, project=str(home / "cửa hàng/vendor"))
        say(habitus, "Giá tính bằng đồng", 1, project=str(home / "cửa hàng"), kind="decision", scope="project")
        say(habitus, "Sign every commit", 2, project=str(home / "work/api"))
        say(habitus, "Notes are plain text", 3, project=str(home), kind="decision", scope="project")
        add_space(habitus, "work", [home / "work"])
        folders = [home / name for name in ("cửa hàng/src", "cửa hàng-2", "cửa hàng/vendor", "work/new")]
        loaded = [load(language, folder) for folder in folders]
        assert loaded == [habitus.pack(folder).markdown() for folder in folders]
    assert len(set(loaded)) == 3


def test_it_is_private_changes_only_with_the_packs_and_keeps_nothing_forgotten(home, habitus):
    (home / "shop").mkdir()
    memory = habitus.writing.remember("Never mention zebras", home / "shop", scope="project")
    folder = pack_folder(habitus.paths)
    index = json.loads((folder / "index.json").read_bytes())
    pack = json.loads((folder / f"{index['projects'][str(home / 'shop')]}.json").read_bytes())
    assert [each["id"] for each in pack["memories"]] == [memory.id]
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir()))
    habitus.publish()
    assert json.loads((folder / "index.json").read_bytes()) == index
    habitus.review.forget(memory.id)
    assert json.loads((folder / "index.json").read_bytes())["changed_at"] > index["changed_at"]
    assert not [file for file in folder.iterdir() if b"zebras" in file.read_bytes()]
