def test_shows_the_change_and_makes_it_only_when_told_to(cli, home):
    cli("remember", "Keep answers short.")
    refused = cli("connect", "codex", check=False)
    assert (refused.returncode, "--yes" in refused.stderr, "+- Keep answers short." in refused.stdout) == (
        1,
        True,
        True,
    )
    cli("connect", "codex", "--dry-run")
    assert not (home / ".codex").exists()

    told = cli("connect", "codex", "--yes").stderr
    assert all(words in told for words in ("/hooks", "send the pack to its model", "The results go to that model"))
    assert "- Keep answers short.\n" in (home / ".codex/AGENTS.md").read_text()
    cli("disconnect", "codex")
    assert not (home / ".codex").exists()
    assert "not connected" in cli("disconnect", "codex").stderr


def test_all_connects_those_found_and_goes_past_a_broken_one(cli, home):
    for name in (".claude", ".qwen"):
        (home / name).mkdir()
    (home / ".claude/settings.json").write_text("{oops")
    done = cli("connect", "--all", "--yes", check=False)
    assert (done.returncode, "settings.json was left as it is" in done.stderr) == (1, True)
    assert (home / ".qwen/rules/habitus.md").exists()
    cli("disconnect", "--all")
    assert sorted(str(path.relative_to(home)) for path in home.glob(".[cq]*/**/*")) == [".claude/settings.json"]


def test_a_block_in_any_file_stays_fresh(cli, home):
    (home / "notes.md").write_text("Mine")
    cli("connect", "--file", "notes.md", "--yes")
    cli("remember", "Keep answers short.")
    assert "- Keep answers short.\n" in (home / "notes.md").read_text()
    cli("disconnect", "--file", home / "notes.md")
    assert (home / "notes.md").read_text() == "Mine"


def test_a_mistake_gets_one_line_with_its_cure(cli):
    for arguments, cure in [
        (["codx"], "Did you mean codex?"),
        (["chatgpt"], "habitus pack --for chatgpt"),
        (["--file", "."], "not a file"),
    ]:
        done = cli("connect", *arguments, "--yes", check=False)
        assert (done.returncode, done.stderr.count("\n"), cure in done.stderr) == (1, 1, True), done.stderr
