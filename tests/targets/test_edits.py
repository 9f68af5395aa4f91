import io
import json
import random
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from habitus.targets.edits import JsonDefault, JsonEntry, JsonItem, PackBlock, TomlTable, YamlEntry, YamlItem, jsonc

FILE = Path("settings")
HOOK = JsonItem(FILE, ("hooks", "Start"), {"hooks": [{"command": "python -m habitus.ui.hook x"}]})
SERVER = JsonEntry(FILE, ("servers", "habitus"), {"command": "/é/python"})
TABLE = TomlTable(FILE, ("servers", "habitus"), {"args": ["-P", "-m", "habitus", "mcp"], "env": {"A": "b"}})
READ = YamlItem(FILE, "read", "/our pack.md")
BLOCK = PackBlock(FILE)


def round_trip(text, *edits):
    changed, undos = text, []
    for edit in edits:
        assert not edit.is_in(changed)
        changed, undo = edit.apply(changed, "- Be brief.\n")
        undos.append(json.loads(json.dumps(undo)))
    restored = changed
    for edit, undo in zip(reversed(edits), reversed(undos), strict=True):
        assert edit.is_in(restored)
        assert edit.apply(restored, "- Be brief.\n")[0] == restored
        restored = edit.undo(restored, undo)
    assert restored == text
    return changed


@st.composite
def commented_json(draw):
    def gap():
        return draw(st.sampled_from(["", " ", "\n", "\r\n\t", " // a, b} \n", "/* ] */", "\n  // c\n  "]))

    def container(brackets, members):
        members = [member for member in members if draw(st.booleans())]
        trailing = "," if members and draw(st.booleans()) else ""
        return brackets[0] + ",".join(gap() + member + gap() for member in members) + trailing + gap() + brackets[1]

    hooks = container("{}", ['"Stop": []', '"Start":' + gap() + container("[]", ['{"command": "a // b"}', "1"])])
    top = ['"url": "http://x/*"', f'"hooks": {hooks}', '"servers": ' + container("{}", ['"other": {}'])]
    return gap() + container("{}", top) + gap()


@settings(max_examples=500)
@given(commented_json())
@pytest.mark.slow
def test_json_of_any_layout_is_restored_byte_for_byte(text):
    changed = round_trip(text, JsonDefault(FILE, ("version",), 1), HOOK, SERVER)
    assert changed.count("// c") == text.count("// c")
    assert jsonc.descend(changed, ("servers",))[-1].get("habitus").value == SERVER.value


@pytest.mark.parametrize("text", ["", "\n", "// nothing yet"])
def test_a_blank_json_file(text):
    round_trip(text, HOOK, SERVER)


def test_json_is_added_in_the_style_of_the_file():
    assert round_trip('{\r\n\t"z": 1 // mine\r\n}', SERVER) == (
        '{\r\n\t"z": 1, // mine\r\n'
        '\t"servers": {\r\n\t\t"habitus": {\r\n\t\t\t"command": "/é/python"\r\n\t\t}\r\n\t}\r\n}'
    )


def test_a_hook_that_was_added_to_our_group_stays():
    text, undo = HOOK.apply("{}", "")
    edited = json.loads(text)
    edited["hooks"]["Start"][0]["hooks"].append({"command": "theirs"})
    assert json.loads(HOOK.undo(json.dumps(edited), undo)) == {"hooks": {"Start": [{"hooks": [{"command": "theirs"}]}]}}


@pytest.mark.parametrize(
    "text",
    ["{", '{"a": 1 "b": 2}', "[]", "{} x", '{"hooks": 1}', '{"hooks": []}', '{"hooks": {"Start": {}}}', "{/*", "{,}"],
)
def test_bad_json_is_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        HOOK.apply(text, "")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a = 1 # mine",
        "a = 1\r\n",
        "[servers.x]\nb = 2\n\n[other]\n",
        "servers = { x = { b = 2 } }\n",
        "servers.x.b = 2\n",
    ],
)
def test_toml(text):
    assert tomllib.loads(round_trip(text, TABLE))["servers"]["habitus"] == TABLE.value


def test_toml_that_was_edited_since():
    text, undo = TABLE.apply("a = 1\n", "")
    assert TABLE.undo(text + "\n[trust]\nx = 1\n", undo) == "a = 1\n\n[trust]\nx = 1\n"
    assert tomllib.loads(TABLE.undo(text + "enabled = false\n[trust]\nx = 1\n", undo)) == {"a": 1, "trust": {"x": 1}}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# mine",
        "a: 1\r\n",
        "read: A.md # why\n",
        "read: [A.md]\n",
        "read: []",
        "read:\nb: 1\n",
        "read:\n# c\n- A.md\n",
        "---\nread:\n    - 'é'",
    ],
)
def test_yaml(text):
    round_trip(text, READ)


def test_yaml_that_was_edited_since():
    text, undo = READ.apply("a: 1\n", "")
    assert READ.undo(text + "  - B.md\n", undo) == "a: 1\n\nread:\n  - B.md\n"


@pytest.mark.parametrize("text", ["", "Mine", "Mine\n", "Mine\r\n\r\n", "\n"])
def test_block(text):
    round_trip(text, BLOCK)


def test_lines_around_a_block_stay():
    text, undo = BLOCK.apply("Before", "x\n")
    assert BLOCK.undo(text + "After\n", undo) == "Before\nAfter\n"
    with pytest.raises(ValueError, match="habitus:end"):
        BLOCK.apply(text.replace("<!-- habitus:end -->", "Mine"), "y\n")


@pytest.mark.parametrize(
    ("clean", "edit"),
    [
        ('{\n  "a": "é",\n  "hooks": {"Start": [{"b": [1, 2]}]}\n}\n', HOOK),
        ('a = "é"\n\n[servers.x]\nb = [1, 2]\n', TABLE),
        ("a: é\nread:\n  - A.md\nb: [1, 2]\n", READ),
        ("# A\n\n- é\n", BLOCK),
    ],
)
def test_a_damaged_file_is_refused_or_restored(clean, edit):
    pieces = [*" \n\r\t,#\"'[]{}:-=\\\u2028\xa0\udce9", "\r\n", "//", "/* } */", "/*", "&a ", "<!-- habitus:end -->\n"]
    chance, restored = random.Random(1), 0
    for _ in range(300):
        at = chance.randrange(len(clean) + 1)
        text = clean[:at] + chance.choice(pieces) + clean[at + chance.choice([0, 0, 1, 9]) :]
        try:
            edit.apply(text, "")
        except ValueError:
            continue
        round_trip(text, edit)
        restored += 1
    assert restored > 30


EXTENSION = YamlEntry(FILE, ("extensions", "habitus"), {"cmd": "python", "args": ["-E", "-P", "-m", "habitus", "mcp"]})
PLUGIN = YamlEntry(FILE, ("plugins", "enabled"), "habitus", is_item=True)


@pytest.mark.parametrize("edit", [EXTENSION, PLUGIN], ids=["entry", "item"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "model: x",
        "extensions:\nplugins:   # none\n",
        "extensions: {}\nplugins: {enabled: []}\n",
        "extensions: {a: 1}\nplugins:\n  enabled: [a]\n",
        "# mine\r\nextensions:\r\n    a:\r\n        b: 1\r\nplugins:\r\n  enabled:\r\n  - a\r\nz: 1\r\n",
        "plugins:\n  disabled: []\n",
    ],
)
def test_a_nested_yaml_entry_goes_out_again_even_after_the_tool_rewrote_the_file(edit, text):
    changed, undo = edit.apply(text, "")
    assert (edit.is_in(changed), edit.apply(changed, "")[0], edit.undo(changed, undo)) == (True, changed, text)
    writer, rewritten = YAML(typ="safe"), io.StringIO()
    writer.default_flow_style = False
    writer.dump(writer.load(changed), rewritten)
    left = edit.undo(rewritten.getvalue() + "# last\n", undo)
    assert ("habitus" in left, left.endswith("# last\n")) == (False, True)
