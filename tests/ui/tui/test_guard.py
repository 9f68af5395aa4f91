from tests.support.records import event
from tests.support.reviewing import SHOP, press, put, reviewing, screen_text


async def test_one_key_switches_a_check_off_and_the_report_says_what_broke(habitus):
    put(habitus, "Use pnpm, not npm.")
    with habitus.store.db.writing():
        habitus.store.journal.add([event("npm ci", 900, role="tool_call", action="command", project=str(SHOP))])
    async with reviewing(habitus) as pilot:
        assert "Check: asks before running npm" in screen_text(pilot.app)
        await press(pilot, "c")
        assert "Check, off:" in screen_text(pilot.app)
        assert habitus.guard.rulebook().rules == []
        await press(pilot, "7")
        assert "was broken once. Switch its check on." in screen_text(pilot.app)
        assert "1 time repeated or broken" in screen_text(pilot.app)
        await press(pilot, "u")
        assert habitus.guard.rulebook().rules
