import pytest

from habitus.targets.connect.rule_files import all_rule_files
from tests.support.connected import Machine
from tests.support.memories import memory

RULES = """---
description: front matter
---
# AGENTS.md
Rules
===

- Never push
  to main.
  - [x] Ask first.
1. 回答要简短。

Use pnpm.
Prefer small commits.
<!-- a comment
over two lines -->
```sh
rm -rf build
```

    indented code

@./other.md
| a | table |
[habitus pack begins]
- A pasted pack.
[habitus pack ends]
"""


def test_gives_each_rule_once_without_structure_code_or_our_own_blocks(home):
    machine, shop = Machine(home), home / "shop"
    machine.write(".codex/AGENTS.md", RULES)
    machine.write("shop/AGENTS.md", "Run make check.\n")
    machine.write("shop/.cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nNo default exports.\n")
    slug = "".join(letter if letter.isalnum() else "-" for letter in str(shop))
    machine.write(f".claude/projects/{slug}/memory/MEMORY.md", "- The user likes tables.\n")
    (shop / "CLAUDE.md").symlink_to(machine.write("private.txt", "Not a rule file.\n"))
    machine.connect("codex", "claude-code")
    machine.publish(memory("Our own line."))

    assert [
        (file.tool, file.project, rule) for file in all_rule_files(machine.places, [shop]) for rule in file.rules()
    ] == [
        ("codex", None, "Never push to main."),
        ("codex", None, "Ask first."),
        ("codex", None, "回答要简短。"),
        ("codex", None, "Use pnpm."),
        ("codex", None, "Prefer small commits."),
        ("claude-code", str(shop), "The user likes tables."),
        ("codex", str(shop), "Run make check."),
        ("cursor", str(shop), "No default exports."),
    ]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("## Never\n- force-push to main\n- No tabs\n", ["Never force-push to main", "No tabs"]),
        (
            "Do not:\n- edit generated files\n\nRun these:\n- ruff check\n",
            ["Do not edit generated files", "Run these: ruff check"],
        ),
        (
            "## Never\n- rebase\n\nDo not:\n- edit dist\n\nRun these:\n- ruff\n",
            ["Never rebase", "Do not edit dist", "Run these: ruff"],
        ),
        ("**Avoid**\n\n* mocks\n\nBe brief.\n- Use uv.\n", ["Avoid mocks", "Be brief.", "Use uv."]),
        ("# Shop\n## Never\n### Git\n- rebase\n## Python\nUse uv.\n", ["Never: Git: rebase", "Python: Use uv."]),
        ("# Things to avoid\n## Git\n- rebase\n", ["Things to avoid: Git: rebase"]),
        ("- Don't:\n  - use `any`\n  - skip tests\n- Use pnpm\n", ["Don't use `any`", "Don't skip tests", "Use pnpm"]),
        ("Không được\n---\n- xoá nhánh main\n", ["Không được xoá nhánh main"]),
        ("## 禁止\n- 提交密钥\n## 提交前\n- 运行测试\n", ["禁止提交密钥", "提交前：运行测试"]),
    ],
)
def test_a_bullet_keeps_its_heading_and_its_lead_in(home, text, rules):
    machine = Machine(home)
    machine.write(".claude/CLAUDE.md", text)
    assert [file.rules() for file in all_rule_files(machine.places, [])] == [rules]
