import pytest

from habitus.store.tables.journal import Selection
from tests.support.records import event

TEXTS = [
    "Đừng dùng dấu chấm phẩy",
    "以后都用数据库迁移工具",
    "We are testing the rounding",
    'odd "quotes" AND (brackets)*',
]


@pytest.fixture
def journal(habitus):
    habitus.store.journal.add([event(text, day) for day, text in enumerate(TEXTS)])
    return habitus.store.journal


@pytest.mark.parametrize(
    ("query", "found"),
    [("dung dau", 0), ("ĐỪNG", 0), ("数据库", 1), ("tests", 2), ("round", 2), ('"quotes AND ( NEAR/2 *', 3)],
)
def test_search_folds_vietnamese_splits_chinese_and_takes_operators_as_text(journal, query, found):
    assert journal.search(query)[0].text == TEXTS[found]


@pytest.mark.parametrize("query", ["", "***", "库数", "zebra"])
def test_search_finds_nothing_where_there_is_nothing(journal, query):
    assert journal.search(query) == []


def test_an_event_comes_back_whole_and_counts_once(journal):
    result = event("ok", 9, role="tool_result", exit_code=0, paths=("a.py",), permission="approved", call="1")
    assert journal.add([result, result]) == [result]
    assert journal.add([result]) == []
    assert journal.get(result.key) == result


def test_removing_takes_the_words_and_the_conversation_too(journal):
    journal.remove(journal.keys(Selection(session="day-2")))
    assert journal.search("rounding") == []
    assert [conversation.session for conversation in journal.conversations()] == ["day-3", "day-1", "day-0"]


def test_the_index_falls_behind_when_a_passage_may_have_gone_and_not_when_a_message_comes(habitus):
    store, said = habitus.store, event("the launch is on Monday", 1)

    def is_behind():
        lagging = store.unindexed()
        for name, state in lagging.items():
            store.db.set_meta(f"indexed {name}", state)
        return "passages" in lagging

    assert is_behind()
    store.journal.add([said])
    assert not is_behind()
    store.journal.rewrite(["Monday"], said.at, lambda key, text: text.replace("Monday", "░" * 6))
    assert is_behind()
    store.journal.remove([said.key])
    assert is_behind()
