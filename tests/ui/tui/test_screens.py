import pytest
from textual.events import Key

from habitus.handoff.service.handoffs import Handoffs
from tests.support.records import event
from tests.support.reviewing import SHOP, press, put, reviewing, screen_text, texts

pytestmark = pytest.mark.slow

SHORT, BRIEF, EXPLAIN = "Keep answers short.", "Be brief in answers.", "Explain every step."


def listed(pilot):
    return [item.memory.text for item in pilot.app.view.rows.items]


async def choose(pilot, key, words):
    await press(pilot, key)
    pilot.app.screen.query_one("Input").value = words
    await press(pilot, "enter")


async def write(pilot, key, words):
    await press(pilot, key)
    pilot.app.screen.query_one("TextArea").text = words
    await press(pilot, "enter")


async def test_search_and_filters(filled):
    async with reviewing(filled, "2", "/", *"sql") as pilot:
        assert listed(pilot) == ["We use SQLite."]
        await press(pilot, "escape")
        for choice, expected in {
            "kind identity": ["I am a backend engineer."],
            "project shop": ["We use SQLite."],
            "tool cursor": [SHORT],
            "tag git": ["Never commit without asking."],
            "superseded": ["We use PostgreSQL."],
        }.items():
            await choose(pilot, "f", choice)
            assert listed(pilot) == expected
            await press(pilot, "escape")
        assert len(listed(pilot)) == 6


async def test_bringing_back_what_was_replaced(filled):
    async with reviewing(filled, "2", "end", "up") as pilot:
        assert "Replaces: We use PostgreSQL." in screen_text(pilot.app)
        await press(pilot, "b")
    assert "PostgreSQL" in filled.pack(SHOP).markdown()
    assert texts(filled, "superseded") == {"We use SQLite."}


async def test_adding_is_undone_without_harm_to_a_memory_that_it_joined(filled):
    before = filled.memories(["active", "candidate", "rejected"])
    async with reviewing(filled, "2") as pilot:
        await write(pilot, "n", "Water the ferns.")
        assert pilot.app.view.rows.current.memory.text == "Water the ferns."
        await write(pilot, "n", "I am a backend engineer.")
        assert "Water the ferns." in filled.pack(SHOP).markdown()
        await press(pilot, "u", "u")
    assert filled.memories(["active", "candidate", "rejected"]) == before
    assert "ferns" not in (filled.paths.packs / "user.md").read_text(encoding="utf-8")


async def test_pin_and_merge(filled):
    async with reviewing(filled, "2", "space", "down", "space") as pilot:
        await choose(pilot, "m", "short")
        await press(pilot, "end", "p")
        assert listed(pilot)[0] == "I am a backend engineer."
    memories = {memory.text: memory for memory in filled.memories()}
    assert [said.quote for said in memories[SHORT].evidence] == [SHORT, BRIEF]
    assert memories["I am a backend engineer."].pinned


@pytest.mark.parametrize(
    ("keys", "gone", "left"),
    [
        (["a"], {EXPLAIN}, ["duplicate", "gone"]),
        (["b"], {SHORT}, ["gone"]),
        (["enter", "b"], {SHORT}, ["gone"]),
        (["end", "r"], {"We use SQLite."}, ["conflict", "duplicate", "gone"]),
        (["enter", "enter", "enter"], set(), []),
    ],
)
async def test_conflicts_and_pruning(filled, keys, gone, left):
    before = texts(filled)
    async with reviewing(filled, "3", *keys) as pilot:
        assert [suggestion.kind for suggestion in pilot.app.view.rows.items] == left
    assert before - texts(filled) == gone


async def test_the_pack_is_what_the_tool_gets_and_follows_the_review(filled):
    async with reviewing(filled, "a", "4", size=(160, 50)) as pilot:
        await choose(pilot, "t", "codex")
        shown = screen_text(pilot.app)
        pack = filled.pack(SHOP, tool="codex")
        assert all(line in shown for line in [*pack.markdown().splitlines(), "uv", "SQLite", f"{pack.tokens} of 800"])
        await choose(pilot, "w", "blog")
        assert "SQLite" not in screen_text(pilot.app)
        await press(pilot, "u")
        assert "- Use uv" not in screen_text(pilot.app)


async def test_pinning_what_did_not_fit(habitus):
    for number in range(14):
        put(habitus, f"Rule {number} is " + "very " * 50 + "long.", number)
    async with reviewing(habitus, "4") as pilot:
        first = pilot.app.view.rows.current
        assert first not in habitus.pack(SHOP).chosen
        await press(pilot, "p")
    assert first.text in habitus.pack(SHOP).markdown()


async def test_a_sentence_of_the_journal_becomes_a_memory(filled):
    before = filled.memories(["active", "candidate", "rejected"])
    async with reviewing(filled, "5", "/", *"rerun", "enter", "enter", "a") as pilot:
        (memory,) = [memory for memory in filled.memories() if memory.text == "Then rerun it."]
        assert [(said.tool, said.session) for said in memory.evidence] == [("claude-code", "day-10")]
        await press(pilot, "up", "a")
        assert "Use uv, not pip." in texts(filled)
        await press(pilot, "home", "a")
        assert "Only your own words" in screen_text(pilot.app)
        await press(pilot, "u", "u", "escape")
        assert "Best matches" in screen_text(pilot.app)
    assert filled.memories(["active", "candidate", "rejected"]) == before


async def test_remembering_a_sentence_again_leaves_its_memory_as_it_is(habitus):
    put(habitus, "The port stays 8443.", kind="decision", scope="project")
    before = habitus.memories()
    async with reviewing(habitus, "5", "enter", "down", "a") as pilot:
        assert "a memory already" in screen_text(pilot.app)
    assert habitus.memories() == before


async def test_the_enter_of_a_search_typed_at_once_only_ends_the_search(filled):
    async with reviewing(filled, "5") as pilot:
        for name, character in (("slash", "/"), *zip("rerun", "rerun", strict=True), ("enter", "\r")):
            pilot.app.post_message(Key(name, character))
        await press(pilot)
        assert "Best matches" in screen_text(pilot.app)
        assert pilot.app.focused is pilot.app.view.rows


async def test_the_journal_loads_more_as_it_is_scrolled(habitus):
    with habitus.store.db.writing():
        habitus.store.journal.add([event(f"Task {day}", day) for day in range(250)], extract=False)
    async with reviewing(habitus, "5", "end", "end") as pilot:
        assert pilot.app.view.rows.current.opening == "Task 0"


async def test_the_overview_shows_the_latest_handoff(habitus, home):
    (project := home / "shop").mkdir()
    put(habitus, "Add a discount code field.", tool="codex", project=str(project))
    Handoffs(habitus).write(project)
    async with reviewing(habitus, "6", size=(160, 50)) as pilot:
        assert "normal · codex · shop · 2026-01-05" in screen_text(pilot.app)
