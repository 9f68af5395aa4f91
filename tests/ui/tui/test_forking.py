import pytest

from habitus import AIConversation
from tests.support.records import event
from tests.support.reviewing import press, reviewing, screen_text


@pytest.mark.slow
async def test_the_branch_tree_is_shown_and_a_fork_leaves_with_a_brief(habitus):
    with AIConversation() as chat:
        for line in ("Design a login", "/fork create plan b", "Try JWT"):
            chat.record_interaction("user", line)
    async with reviewing(habitus, "5", size=(160, 50)) as pilot:
        assert "└── plan b * (1 inherited, 1 of its own)" in screen_text(pilot.app)
        await press(pilot, "f", *"windsurf")
        await pilot.press("enter")
    assert "Try JWT" in pilot.app.fork().brief


@pytest.mark.slow
async def test_conversations_are_ranked_by_meaning_with_the_reason(habitus):
    said = [event("Customers are billed twice", 0), event("Add a dark mode toggle to the navbar", 1)]
    habitus.store.journal.add(said, extract=False)
    async with reviewing(habitus, "5", "/", *"duplicate charges", "enter", "m", size=(160, 50)) as pilot:
        assert pilot.app.view.rows.current.opening == "Customers are billed twice"
        assert "Why: close in meaning" in screen_text(pilot.app)
