import pytest
from rich.cells import cell_len
from textual import events

from habitus.core.facade import Habitus
from tests.support.reviewing import SHOP, press, put, reviewing, screen_text, texts

pytestmark = pytest.mark.slow

UV, VIETNAMESE, CHINESE = "Use uv, not pip.", "Đừng thêm thư viện mới.", "以后代码注释都用英文。"


def burst(app, keys):
    """Faster than the screen can answer."""
    for key in keys:
        app.post_message(events.Key({"/": "slash"}.get(key, key), key))


async def test_twelve_candidates_take_twelve_keys_and_quitting_at_once_loses_none(habitus):
    habits = [f"Habit number {number}." for number in range(12)]
    for number, habit in enumerate(habits):
        put(habitus, habit, number, strength="candidate", score=0.9 - number / 100)
    async with reviewing(habitus) as pilot:
        burst(pilot.app, "ar" * 6 + "q")
        await pilot.app._task
    assert (texts(habitus), texts(habitus, "rejected")) == (set(habits[::2]), set(habits[1::2]))
    pack = (habitus.paths.packs / "user.md").read_text(encoding="utf-8")
    assert [habit for habit in habits if habit in pack] == habits[::2]


async def test_edit_and_scope_accept_and_each_is_undone(filled):
    before = filled.memories(["active", "candidate", "rejected"])
    async with reviewing(filled, "e", "backspace", "!", "enter", "s", "r") as pilot:
        assert "Nothing is waiting." in screen_text(pilot.app)
        elsewhere = filled.pack("/code/blog").markdown()
        assert ("Use uv, not pip!" in elsewhere, VIETNAMESE in elsewhere, CHINESE in elsewhere) == (True, True, False)
        await press(pilot, "u", "u", "u")
        assert pilot.app.view.rows.current.memory.text == UV
        await press(pilot, "u")
        assert "nothing to undo" in screen_text(pilot.app)
    assert filled.memories(["active", "candidate", "rejected"]) == before


async def test_words_that_will_not_do_stay_in_the_dialog(filled):
    async with reviewing(filled, "e") as pilot:
        pilot.app.screen.query_one("TextArea").text = "word " * 70
        await press(pilot, "enter")
        assert "at most 300 characters" in screen_text(pilot.app)
        await press(pilot, "escape")
    assert UV in texts(filled, "candidate")


async def test_marked_rows_are_judged_and_undone_together(filled):
    async with reviewing(filled, "space", "down", "space", "a") as pilot:
        assert texts(filled, "candidate") == {VIETNAMESE}
        await press(pilot, "u", "ctrl+a", "r")
    assert texts(filled, "rejected") == {UV, VIETNAMESE, CHINESE}


async def test_forget_asks_first_and_is_not_undone(filled):
    async with reviewing(filled, "a", "u", "x", "enter", "n") as pilot:
        assert UV in texts(filled, "candidate")
        await press(pilot, "x", "y", "u")
        assert UV not in screen_text(pilot.app)
    assert not [event for event in filled.store.journal.events() if UV in event.text]
    assert texts(filled, "candidate") == {VIETNAMESE, CHINESE}


async def test_a_refused_change_is_explained_and_its_row_returns(habitus):
    put(habitus, UV, project=None, strength="candidate")
    async with reviewing(habitus, "s") as pilot:
        assert "was not said in any project" in screen_text(pilot.app)
        assert pilot.app.view.rows.current.memory.text == UV


async def test_what_arrives_is_shown_but_does_not_take_the_cursor(filled):
    async with reviewing(filled) as pilot:
        with Habitus() as daemon:
            put(daemon, "Sign every commit.", 20, strength="candidate", score=0.99)
        for _ in range(200):
            if "Sign every commit." not in screen_text(pilot.app):
                await pilot.pause(0.1)
        assert "Inbox (4)" in screen_text(pilot.app)
        await press(pilot, "a")
    assert texts(filled, "candidate") == {"Sign every commit.", VIETNAMESE, CHINESE}


async def test_mouse_and_palette(filled):
    async with reviewing(filled) as pilot:
        await pilot.click("Rows", offset=(20, 3))
        await press(pilot)
        await pilot.click(next(key for key in pilot.app.screen.query("FooterKey") if key.key == "r"))
        await press(pilot, "ctrl+p", *"undo")
        assert texts(filled, "rejected") == {CHINESE}
        await press(pilot, "enter")
        await pilot.pause(0.1)
        await pilot.click(pilot.app.screen.query("Tab")[3])
        await press(pilot)
        assert "pack begins" in screen_text(pilot.app)
    assert texts(filled, "rejected") == set()


async def test_a_search_typed_in_a_burst_judges_nothing(filled):
    async with reviewing(filled, "2") as pilot:
        burst(pilot.app, "/answers")
        await press(pilot, "enter")
        assert len(pilot.app.view.rows.items) == 2
    assert filled.store.verdicts.all() == []


async def test_markup_and_escapes_are_text_on_every_screen(habitus):
    text, project = "Use [red]x[/] [@click=app.quit]y \x1b[2J", "/code/[b]p\x1b"
    for day in (0, 1):
        put(habitus, text, day, project=project, strength="candidate", tags=("[/]",))
    async with reviewing(habitus) as pilot:
        for keys in ([], ["x"], ["n", "a", "2"], ["f"], ["escape", "5"], ["enter"], ["6"]):
            await press(pilot, *keys)
            shown = screen_text(pilot.app)
            assert "\x1b" not in shown
            assert ("tag: [/]" if keys == ["f"] else "[red]x[/] [@click=app.quit]y") in shown


async def test_vietnamese_and_chinese_line_up(filled):
    async with reviewing(filled) as pilot:
        rows = screen_text(pilot.app).splitlines()[2:5]
    assert {cell_len(row.split(place)[0]) for row, place in zip(rows, ("every", SHOP.name, "every"), strict=True)} == {
        68
    }


async def test_each_empty_screen_says_what_to_do(habitus):
    async with reviewing(habitus) as pilot:
        assert "No memories yet." in screen_text(pilot.app)
        for tab, advice in zip("13456", ("Press 2", "Press 4", "Press 1", "habitus init", "habitus init"), strict=True):
            await press(pilot, tab, "down", "a", "enter")
            assert advice in screen_text(pilot.app)


async def test_the_theme_is_remembered(habitus):
    async with reviewing(habitus, "ctrl+t"):
        pass
    async with reviewing(habitus) as pilot:
        assert not pilot.app.current_theme.dark


async def test_the_other_side_lists_the_active_lines_that_nobody_confirmed(habitus):
    put(habitus, "Keep answers short.")
    put(habitus, "Water the ferns.", 1, strength="candidate", score=0.9)
    habitus.writing.remember("Sign every commit.", None)
    async with reviewing(habitus, "c") as pilot:
        assert [item.memory.text for item in pilot.app.view.rows.items] == ["Keep answers short."]
        await press(pilot, "r")
    assert texts(habitus) == {"Sign every commit."}
