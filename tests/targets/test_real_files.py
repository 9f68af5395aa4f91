"""Other tools' files as people, editors and git really save them."""

import codecs
import os

import pytest

from habitus.errors import HabitusError
from habitus.targets.any_file import AnyFile
from habitus.targets.connect.rule_files import all_rule_files, always_said
from tests.support.connected import Machine
from tests.support.memories import memory
from tests.support.saving import SAVINGS

BRIEF = memory("Hãy viết ngắn.")
FILES = {
    ".codex/AGENTS.md": ("codex", "# Mine\n\n- Luôn hỏi trước.\n"),
    ".codex/config.toml": ("codex", '# Nguyễn\nmodel = "a"\n\n[mcp_servers.x]\ncommand = "x"\n'),
    ".qwen/settings.json": ("qwen", '{\n  // Nguyễn\n  "hooks": {"Stop": [1,]},\n  "cut": "\\ud83d"\n}\n'),
    ".aider.conf.yml": ("aider", "# Nguyễn\nmodel: a\n"),
}


@pytest.fixture
def machine(home):
    return Machine(home)


def assert_round_trip(machine, tool):
    before = machine.theirs()
    machine.connect(tool)
    assert machine.publish(BRIEF) == []
    assert machine.connections.plan_connect(tool, [BRIEF]).diff == ""
    assert machine.theirs() != before
    machine.disconnect(tool)
    assert machine.theirs() == before


@pytest.mark.parametrize("name", FILES)
def test_however_a_file_is_saved_it_comes_back(machine, name):
    tool, text = FILES[name]
    for content in (*(save(text) for save in SAVINGS.values()), b"", codecs.BOM_UTF8):
        machine.write(name, content)
        assert_round_trip(machine, tool)


@pytest.mark.parametrize(
    "content",
    ["café".encode("cp1252"), "a\u2028b".encode(), "a\ud83d".encode("utf-16", "surrogatepass"), b"a\rb\r"],
)
def test_bytes_that_we_cannot_read_are_kept(machine, content):
    machine.write(".codex/AGENTS.md", content)
    assert_round_trip(machine, "codex")


@pytest.mark.parametrize("tool", ["codex", "aider", "continue", "gemini", "opencode"])
@pytest.mark.parametrize("existing", [False, True])
def test_line_ends_that_were_converted_after_connecting(machine, tool, existing):
    def convert():
        for path in filter(os.path.isfile, machine.theirs()):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))

    for name, (_, text) in FILES.items() if existing else ():
        machine.write(name, text)
    before = machine.theirs()
    machine.connect(tool)
    convert()
    assert machine.publish(BRIEF) == []
    machine.disconnect(tool)
    converted = {path: (data and data.replace(b"\n", b"\r\n"), mode) for path, (data, mode) in before.items()}
    assert machine.theirs() == converted


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".codex/AGENTS.md", "Mine".encode("utf-16-le"), "NUL bytes"),
        (".codex/AGENTS.md", "Mine".encode("utf-16")[:-1], "cut short"),
        (".codex/AGENTS.md", "<!-- habitus:begin -->\nMine\n", "one habitus:end line"),
        (".codex/config.toml", "a = 1\nb =", "not valid TOML"),
        (".codex/config.toml", "a = " + "[" * 5000, "nested too deeply"),
        (".qwen/settings.json", '{"a": [\n/* x */ 1 2]}', r"not valid JSON: .*line 2, column 11"),
        (".qwen/settings.json", '{"a": ' + "[" * 200_000, "nested too deeply"),
        (".aider.conf.yml", "a: " + "{b: " * 600, "nested too deeply"),
        (".aider.conf.yml", "? [[a]]\n: 1\n", "not valid YAML"),
        (".aider.conf.yml", "# café".encode("cp1252"), "not UTF-8"),
        (".aider.conf.yml", "a: 1\n...\n", "in its `read` list yourself"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_refusal_names_the_cause_and_changes_nothing(machine, name, content, cause):
    machine.write(name, content)
    before = machine.theirs()
    with pytest.raises(HabitusError, match=f"{name.rpartition('/')[2]} was left as it is: .*{cause}"):
        machine.connect(FILES[name][0])
    assert machine.theirs() == before


def test_a_hard_link_stays_one_file(machine, home):
    first = machine.write(".codex/AGENTS.md", "Mine\n")
    (home / "CLAUDE.md").hardlink_to(first)
    assert_round_trip(machine, "codex")
    assert first.samefile(home / "CLAUDE.md")


def test_a_link_to_nothing_is_kept_and_one_to_itself_refused(machine, home):
    (home / "rules.md").symlink_to(home / "dotfiles/rules.md")
    assert_round_trip(machine, AnyFile(home / "rules.md").name)
    (home / "loop.md").symlink_to("loop.md")
    with pytest.raises(HabitusError, match="leads back to itself"):
        machine.connect(AnyFile(home / "loop.md").name)


@pytest.mark.parametrize("name", ["my rules (2).MD", "规则 đ.md", "[a]$x'.md"])
def test_an_odd_name(home, name):
    machine = Machine(home / name)
    for tool in (AnyFile(machine.write(name, "Mine")).name, "aider", "codex", "opencode"):
        assert_round_trip(machine, tool)


@pytest.mark.parametrize("saving", SAVINGS)
def test_however_a_rule_file_is_saved_its_rules_are_the_same(machine, saving):
    text = "---\nglobs: '*.ts'\n---\n# Mine\n- Never push\n  to main.\n```\ncode\n```\nUse pnpm.\n"
    path = machine.write(".continue/rules/a.md", SAVINGS[saving](text))
    assert [file.rules() for file in all_rule_files(machine.places, [])] == [
        ["Mine: Never push to main.", "Mine: Use pnpm."]
    ]
    assert always_said([path]) == []


def test_importing_names_a_rule_file_that_it_cannot_read(machine, habitus, home):
    machine.write(".claude/CLAUDE.md", "回答要简短。".encode("gb18030"))
    machine.write(".codex/AGENTS.md", SAVINGS["decomposed"]("Luôn hỏi trước khi xoá."))
    candidates, _, problems = habitus.writing.import_rules(home)
    assert [candidate.text for candidate in candidates] == ["Luôn hỏi trước khi xoá."]
    assert problems == [f"{home / '.claude/CLAUDE.md'} was not read: it is not UTF-8."]


def test_long_runs_that_were_once_quadratic(machine):
    machine.write(".codex/AGENTS.md", "`" * 500_000 + "x`\n\nUse pnpm.\n")
    assert next(all_rule_files(machine.places, [])).rules()[-1] == "Use pnpm."
    machine.write(".cursor/mcp.json", '{"a": [' + '{"b": 1, // c\n},' * 4000 + "]}")
    assert_round_trip(machine, "cursor")
