"""A plain call of a quick command does without typer, and must not be told from one that typer parsed."""

import inspect
import subprocess
import sys
from functools import cache

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st

from habitus.ui.cli.app import build_app
from habitus.ui.cli.commands import QUICK, command_named
from habitus.ui.cli.parameters import plain_call

VALUES = ["", " x ", "-", "--", "-1", "0", "007", "60", "1_0", "٣", "9" * 12, "json", "JSON", "active", "identity", "."]
VALUES += ["nowhere", "two words", "mã nguồn", "a\nb", "\udcff", "--help", "--limit=3", "--jso"]
THROUGH_TYPER = "from habitus.ui.cli import start; start.QUICK = (); start.run()"


@cache
def typers(name):
    return typer.main.get_command(build_app(name)).commands[name]


@st.composite
def command_lines(draw):
    name = draw(st.sampled_from(QUICK))
    flags = [[flag] for each in typers(name).params for flag in (*each.opts, *each.secondary_opts)]
    values = st.sampled_from(VALUES).map(lambda value: [value])
    flag = st.sampled_from(flags or [[]])
    pieces = draw(st.lists(flag | values | st.tuples(flag, values).map(lambda pair: pair[0] + pair[1]), max_size=3))
    return name, [word for piece in pieces for word in piece]


@settings(max_examples=1500)
@given(command_lines())
def test_whatever_is_read_without_typer_is_read_as_typer_would(line):
    name, words = line
    command = command_named(name)
    if (arguments := plain_call(command, words)) is not None:
        bound = inspect.signature(command).bind(**arguments)
        bound.apply_defaults()
        assert bound.arguments == typers(name).make_context(name, list(words)).params


def test_a_plain_call_is_still_read_after_typer_has_been_told_of_the_command():
    typers("search")
    arguments = plain_call(command_named("search"), ["--keywords", "two words", "--limit", "3", "--all"])
    assert arguments == {"by_meaning": False, "query": "two words", "limit": 3, "everything": True}


@pytest.fixture
def remembered(habitus):
    habitus.writing.remember("Ưa thích mã nguồn gọn nhẹ", None)
    habitus.writing.remember("Never commit without asking me", None)


def test_both_ways_give_the_same_bytes_and_errors(remembered, cli):
    for words in (
        ["pack", "--format", "json", "--budget", "90"],
        ["pack", "--for", "nobody"],
        ["search", "--keywords", "ma nguon"],
        ["show", "nothing"],
    ):
        quick = cli(*words, check=False)
        usual = subprocess.run([sys.executable, "-c", THROUGH_TYPER, *words], capture_output=True, encoding="utf-8")
        assert quick.stdout or quick.stderr
        assert (quick.returncode, quick.stdout, quick.stderr) == (usual.returncode, usual.stdout, usual.stderr)


@pytest.mark.parametrize("words", [["pack"], ["search", "--keywords", "commit"]])
def test_pack_and_search_import_none_of_the_slow_libraries(remembered, words):
    command = [sys.executable, "-X", "importtime", "-m", "habitus", *words]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Never commit without asking me" in done.stdout
    assert imported & {"sqlcipher3", "typer", "pydantic", "filelock", "importlib.metadata"} == {"sqlcipher3"}
