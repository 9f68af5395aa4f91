"""A script's prompt and a command's template are not typed, in the tools that do not say so."""

import pytest

from tests.support.logs import Reading, copy_sample, write_json, write_lines


def scripted(home):
    return {event.headless for event in Reading(home).sync().events if event.role == "human"}


@pytest.mark.parametrize("name", ["gemini", "qwen"])
def test_a_project_in_which_nothing_was_ever_typed(home, name):
    copy_sample(name, home)
    write_json(home / ".qwen/projects/-home-dev-shop/meta.json", {})
    assert scripted(home) == {False}
    next(home.rglob("logs.json")).unlink()
    assert scripted(home) == {True}


def test_aiders_message_option(home):
    copy_sample("aider", home)
    log = home / "shop/.aider.chat.history.md"
    log.write_text(
        log.read_text(encoding="utf-8").replace("bin/aider ", "bin/aider --message hi ", 1), encoding="utf-8"
    )
    marks = [event.headless for event in Reading(home).sync().events if event.role == "human"]
    assert (marks[0], marks[-1]) == (True, False)


def test_pis_prompt_templates_and_the_mark_that_our_extension_leaves(home):
    (home / ".pi/agent/prompts").mkdir(parents=True)
    (home / ".pi/agent/prompts/review.md").write_text("---\ndescription: x\n---\nAlways review twice. Focus on $@")
    at = {"timestamp": "2026-08-01T09:00:00Z"}
    write_lines(
        home / ".pi/agent/sessions/shop/a.jsonl",
        {"type": "session", "id": "a", "cwd": "/shop"} | at,
        {"type": "message", "id": "1", "message": {"role": "user", "content": "Always review twice. Focus on tax"}}
        | at,
        {"type": "custom", "id": "2", "customType": "habitus-scripted", "data": {"scripted": True}} | at,
        {"type": "message", "id": "3", "message": {"role": "user", "content": "Use uv."}} | at,
    )
    assert (Reading(home).sync().human, scripted(home)) == (["Use uv."], {True})
