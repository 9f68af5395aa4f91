from habitus.targets.connect.rule_files import all_rule_files
from tests.support.connected import Machine
from tests.support.memories import memory

RULES = """---
description: front matter
---
# Heading
Another heading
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
