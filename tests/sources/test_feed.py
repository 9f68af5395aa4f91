from datetime import UTC, datetime

import pytest

from tests.support.logs import Reading, copy_sample, write_lines

LINE = {"tool": "my-bot", "session": "s", "at": "2026-08-01T09:00:00Z", "role": "human", "text": "Use tabs."}


@pytest.mark.parametrize(
    "at",
    [
        *("2026-08-01T16:00:00+07:00", "2026-08-01 09:00:00Z", "20260801T090000Z", "2026/08/01 09:00:00 UTC"),
        *("Sat, 01 Aug 2026 09:00:00 GMT", 1785574800, 1785574800000, "1785574800000", 1785574800.0),
    ],
)
def test_spellings_of_a_time(at, home):
    (event,) = Reading(home).load(write_lines(home / "feed", LINE | {"at": at})).events
    assert (event.tool, event.at) == ("my-bot", datetime(2026, 8, 1, 9, tzinfo=UTC))


def test_a_wrong_line_is_counted_under_its_fault(home):
    faults = [{"at": "01/02/2026"}, {"role": "user"}, {"text": None}, {"tool": "../x"}, {}]
    reading = Reading(home).load(write_lines(home / "feed", *(LINE | fault for fault in faults)))
    assert reading.human == ["Use tabs."]
    assert list(reading.skipped) == [
        'feed line whose "at" is not an ISO 8601 time',
        'feed line with a wrong "role"',
        'feed line without "text"',
        'feed line whose "tool" is not a short name',
    ]


def test_an_id_names_a_message_within_its_session(home):
    lines = [LINE | {"id": 1}, LINE | {"id": 1, "text": "Again."}, LINE | {"id": 1, "session": "t"}]
    assert Reading(home).load(write_lines(home / "feed", *lines)).human == ["Use tabs.", "Use tabs."]


@pytest.mark.parametrize("name", ["claude-code", "windsurf"])
def test_events_written_as_a_feed_come_back_the_same(name, home):
    copy_sample(name, home)
    events = [event.model_dump(mode="json", exclude={"key"}) for event in Reading(home).sync().events]
    reading = Reading(home).load(write_lines(home / "a", *events)).load(write_lines(home / "b", *events))
    assert [event.model_dump(mode="json", exclude={"key"}) for event in reading.events] == events
