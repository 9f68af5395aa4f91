from tests.support.reviewing import SHOP, press, put, reviewing, screen_text


async def test_a_decision_from_a_web_chat_is_placed_in_a_project(habitus):
    put(
        habitus,
        "We chose SQLite.",
        tool="chatgpt",
        project=None,
        kind="decision",
        scope="project",
        strength="candidate",
    )
    async with reviewing(habitus) as pilot:
        assert "w places it" in screen_text(pilot.app)
        await press(pilot, "s", "down", "enter")
        assert "SQLite" in habitus.pack(SHOP).markdown()
        await press(pilot, "u")
        assert [(memory.status, memory.project) for memory in habitus.memories(["candidate"])] == [("candidate", None)]


async def test_a_space_is_offered_and_made(habitus, home):
    put(habitus, "Sign every commit.", project=str(home / "work/api"))
    async with reviewing(habitus) as pilot:
        assert "Press g" in screen_text(pilot.app)
        await press(pilot, "g", "enter")
        assert "only in space work" in screen_text(pilot.app)
        await press(pilot, "w", "down", "enter")
        assert "commit" in habitus.pack(SHOP).markdown()
