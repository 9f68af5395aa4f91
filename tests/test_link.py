import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="a shell script")


@pytest.fixture
def link(home):
    """Runs scripts/link in a checkout whose command only says that it ran."""
    for name in ("scripts", ".venv/bin"):
        (home / "my clone" / name).mkdir(parents=True)
    (command := home / "my clone/.venv/bin/habitus").write_text("#!/bin/sh\necho ran\n")
    command.chmod(0o755)
    script = shutil.copy(Path(__file__).parents[1] / "scripts/link", home / "my clone/scripts")
    return lambda path: shell(f'"{script}"', path)


def shell(code, path):
    command = ["bash", "-O", "expand_aliases", "-c", code]
    return subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=True).stdout


def test_the_command_works_from_any_folder_at_once_or_after_the_printed_line(home, link):
    assert shell(f"{link(os.defpath)}cd /; habitus", os.defpath) == "ran\n"
    path = f"{home}/.local/bin:{os.defpath}"
    assert (link(path), shell("cd /; habitus", path)) == ("", "ran\n")


def test_another_program_of_that_name_is_left_alone(home, link):
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/habitus").write_text("mine")
    assert shell(f"{link(os.defpath)}habitus", os.defpath) == "ran\n"
    assert (home / ".local/bin/habitus").read_text() == "mine"
