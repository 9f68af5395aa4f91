"""Every sample home gives exactly the typed messages in its `expected.json`, however it is met."""

import codecs
import json
import random
import shutil
import unicodedata
from contextlib import suppress

import pytest

from habitus.errors import HabitusError
from habitus.sources.base import UnreadableLogError
from habitus.sources.registry import logs_under, recognise
from tests.support.logs import SAMPLE_NAMES, Reading, copy_sample

REAL_CLIENTS = ["claude-code", "codex", "gemini", "qwen", "opencode", "copilot-cli"]
TOOLS = {"vscode-copilot": "copilot", "chatgpt-export": "chatgpt", "claude-ai-export": "claude-ai"}
TOOLS |= {"cline-current": "cline", "cursor-transcripts": "cursor", "trae-legacy": "trae"}
TOOLS |= {"cursor-export": "cursor", "goose-legacy": "goose", "openclaw-legacy": "openclaw"}
every_sample = pytest.mark.parametrize("name", SAMPLE_NAMES)


def text_logs(home):
    return [
        (source, path)
        for source, path in logs_under(home)
        if path.suffix not in (".db", ".vscdb", ".sqlite", ".sqlite3")
    ]


def described(reading):
    return sorted((event.key, event.role, event.text, event.permission or "") for event in reading.events)


@every_sample
def test_read_whole_and_again(name, home):
    expected = copy_sample(name, home)
    reading = Reading(home).sync()
    assert reading.human == expected
    assert {event.tool for event in reading.events} == {TOOLS.get(name, name)}
    assert not reading.skipped
    assert described(Reading(home).sync().sync()) == described(reading)
    stored = json.dumps([list(reading.cursors.values()), list(reading.kept)], ensure_ascii=False)
    assert not [text for text in expected if text[:12] in stored]


@every_sample
def test_imported_as_a_folder_from_elsewhere(name, home, tmp_path):
    expected = copy_sample(name, tmp_path)
    assert Reading(home).load(tmp_path).human == expected


@every_sample
@pytest.mark.parametrize("seed", [1, 2])
def test_read_in_pieces_as_it_grows(name, seed, home):
    expected, chance = copy_sample(name, home), random.Random(seed)
    whole = Reading(home).sync()
    contents = {(source, path): path.read_bytes() for source, path in text_logs(home)}
    reading = Reading(home)
    for (source, path), content in contents.items():
        if (source, path) not in whole.found() and not (home / "Downloads").exists():
            continue
        line_ends = [place + 1 for place, byte in enumerate(content) if byte == ord("\n")][:150]
        for cut in [*sorted(line_ends if seed == 1 else chance.sample(range(len(content)), 40)), len(content)]:
            path.write_bytes(content[:cut])
            with suppress(UnreadableLogError):
                reading.read(source, path)
    reading.sync()
    assert sorted(reading.human) == sorted(expected)
    if name not in ("specstory", "cursor-transcripts", "cursor-export"):
        assert described(reading) == described(whole)


@pytest.mark.parametrize("name", [name for name in SAMPLE_NAMES if name != "roo"])  # Alone, its log is Cline's.
def test_each_log_alone_under_another_name(name, home, tmp_path):
    expected = copy_sample(name, home)
    original, typed = Reading(home).sync(), set()
    for number, (source, path) in enumerate(logs_under(home)):
        if "subagents" in path.parts and name == "cursor-transcripts":
            continue  # Only its folder says that this is a sub-agent's.
        if path.name == "history.jsonl" or "b2" in path.parts:
            continue
        lone = shutil.copy(path, tmp_path / f"tệp {number} #1.bak")
        assert recognise(lone)[0] is source
        alone = Reading(tmp_path / "empty").load(lone)
        typed |= set(alone.human)
        if name != "cursor":
            assert {event.key for event in alone.events if event.role == "human"} <= original.kept.keys()
    # Only OpenCode's prompt history tells a command's template from a typed message.
    assert {text for text in typed if name != "opencode" or not text.startswith("Review the cart")} == set(expected)


ENCODINGS = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "no last line end": lambda text: text.removesuffix("\n").encode(),
}


@every_sample
@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.slow
def test_saved_another_way(name, encoding, home):
    expected = copy_sample(name, home)
    before, logs = Reading(home).sync(), text_logs(home)
    for _, path in logs:
        path.write_bytes(ENCODINGS[encoding](path.read_text(encoding="utf-8")))
    after = Reading(home).sync()
    assert text_logs(home) == logs
    assert [unicodedata.normalize("NFC", text) for text in after.human] == expected
    assert {event.key for event in after.events if event.role == "human"} <= before.kept.keys()


@pytest.mark.parametrize("name", REAL_CLIENTS)
def test_a_real_log_has_what_a_handoff_needs(name, home):
    copy_sample(name, home)
    reading = Reading(home).sync()
    steps = [step[:3] for step in reading.calls]
    assert steps.index(("command", "python3 check.py", 3)) < steps.index(("command", "python3 check.py", 0))
    assert [event.paths for event in reading.events if event.action == "edit"] == [("/home/dev/shop/cart.py",)]
    assert [step[1] for step in reading.calls if step[3] == "denied"] == ["rm -r build"]
    approved = [step[1] for step in reading.calls if step[3] in ("approved", "pending")]
    asked = ["python3 check.py", "/home/dev/shop/cart.py", "python3 check.py"]
    assert approved == (asked if name in ("claude-code", "copilot-cli") else [])
    assert max(event.context_tokens or 0 for event in reading.events) in (60000, 60020)
    assert reading.injected("compaction")
    assert reading.injected("summary")
    assert reading.injected("command")[0].text[1:] == "audit rounding"
    assert {(event.session, event.project) for event in reading.events} == {
        (reading.events[0].session, "/home/dev/shop")
    }
    assert not any(event.headless or event.time_guessed for event in reading.events)


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("aider", ("command", "rm -r build", None, "denied")),
        ("aider", ("command", "python3 check.py", None, "approved")),
        ("antigravity", ("command", "pytest -q", 1, None)),
        *((name, ("command", "pytest -q", None, None)) for name in ("goose", "kiro", "zed")),
        *((name, ("command", "env | cut -d= -f1 | xargs; exit 3", 3, None)) for name in ("hermes", "kilo", "openclaw")),
        ("cline", ("command", "rm -rf build", None, "denied")),
        ("cline", ("command", "pytest -q", None, "pending")),
        ("continue", ("command", "pytest -q", None, None)),
        ("cursor", ("command", "pnpm test", None, "approved")),
        ("cursor-transcripts", ("command", "ruff check .", None, None)),
        ("claude-ai-export", ("fetch", "Oxford comma", None, None)),
        ("vscode-copilot", ("command", "mypy .", None, "approved")),
        ("windsurf", ("command", "alembic upgrade head", None, "denied")),
        ("windsurf", ("command", "pytest -q", 1, None)),
        ("windsurf", ("edit", "/home/linh/projects/shop/cart.py", None, "approved")),
    ],
)
def test_tool_calls(name, step, home):
    copy_sample(name, home)
    assert Reading(home).sync().calls.count(step) == 1


@pytest.mark.parametrize(
    ("name", "projects"),
    [
        ("cursor", {"/home/linh/projects/shop", "/home/linh/dự án/cửa hàng"}),
        ("trae", {"/home/linh/项目/商店"}),
        ("vscode-copilot", {"/home/linh/dự án/cửa hàng"}),
        *((name, {"/home/linh/projects/shop"}) for name in ("cline", "cline-current", "continue", "windsurf")),
        *((name, {"/home/linh/projects/shop"}) for name in ("antigravity", "cowork", "goose", "kiro")),
    ],
)
def test_projects(name, projects, home):
    copy_sample(name, home)
    assert {event.project for event in Reading(home).sync().events} == projects


def damaged(value, chance):
    if chance.random() < 0.04:
        return chance.choice([None, True, -1, 1e300, 10**30, "", "\ud83d", "x", [], {}, [None], [[]], {"type": {}}])
    if isinstance(value, dict):
        return {name: damaged(item, chance) for name, item in value.items() if chance.random() > 0.02}
    return [damaged(item, chance) for item in value] if isinstance(value, list) else value


@pytest.mark.slow
@every_sample
def test_damage_never_crashes_a_reader(name, home):
    copy_sample(name, home)
    chance = random.Random(name)
    for source, path in list(logs_under(home)):
        content = path.read_bytes()
        for attempt in range(40 if len(content) < 20_000 else 10):
            if path.suffix in (".json", ".jsonl") and attempt % 4:
                lines = [content] if path.suffix == ".json" else content.split(b"\n")[:-1]
                data = "".join(json.dumps(damaged(json.loads(line), chance)) + "\n" for line in lines).encode()
            else:
                data = bytearray(content)
                for _ in range(8):
                    data[chance.randrange(len(data))] = chance.randrange(256)
            path.write_bytes(data)
            with suppress(HabitusError):
                recognise(path)
                Reading(home).read(source, path)
