def test_a_tool_is_not_given_an_imported_rule_against_its_own_file(habitus, home):
    for file, rule in ((".claude/CLAUDE.md", "Always use pnpm."), (".codex/AGENTS.md", "Always use yarn.")):
        (home / file).parent.mkdir()
        (home / file).write_text(f"- {rule}\n")
    candidates, _, _ = habitus.writing.import_rules(home)
    habitus.review.accept(next(memory.id for memory in candidates if "yarn" in memory.text))
    given = {tool: "yarn" in habitus.pack(home, tool=tool).markdown() for tool in ("claude-code", "gemini")}
    assert given == {"claude-code": False, "gemini": True}
