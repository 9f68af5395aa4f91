import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from habitus.ui.cli.app import build_app
from habitus.ui.cli.commands import COMMANDS
from habitus.ui.cli.examples import EXAMPLES, OVERALL
from scripts.command_reference import PAGE, reference
from tests.support.reviewing import put


def test_the_command_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run `python scripts/command_reference.py`."


def test_every_example_parses():
    root = typer.main.get_command(build_app())
    for example in (*OVERALL, *(example for examples in EXAMPLES.values() for example in examples)):
        command, words = root, shlex.split(example)
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        assert command is not root, example
        command.make_context(example, words)


def test_in_a_script_the_bare_command_shows_the_groups_and_makes_no_store(cli, home):
    shown = cli().stdout
    assert all(text in shown for text in (*COMMANDS, "habitus init"))
    assert "<bool>" not in shown
    assert not (home / "habitus").exists()


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.slow
def test_bash_completes_commands_options_and_tools():
    script = """
        source <(habitus --show-completion; true)
        for line in "habitus rev" "habitus pack --bud" "habitus connect cod"; do
            COMP_WORDS=($line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _habitus_completion habitus; echo "${COMPREPLY[@]}"
        done"""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, env=environment, check=True)
    assert done.stdout.split() == ["review", "--budget", "codex"]


def test_no_command_lets_an_escape_through(cli, habitus):
    put(habitus, "Use [red]tabs[/red] \x1b[2J always.", project="/code/\x1b[2Jshop")
    memory = habitus.memories()[0].id
    for command in (["list"], ["show", memory[:4]], ["search", "tabs", "--keywords"], ["journal"], ["pack"]):
        shown = cli(*command).stdout
        assert ("tabs" in shown, "red" in shown, "\x1b" in shown) == (True, True, False), command
