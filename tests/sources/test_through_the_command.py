import json

import pytest

from tests.support.logs import SAMPLE_NAMES, Reading, copy_sample

pytestmark = [pytest.mark.slow, pytest.mark.windows]


def test_every_sample_reaches_the_journal_and_the_journal_is_a_feed(cli, home, tmp_path):
    expected = [text for name in SAMPLE_NAMES for text in copy_sample(name, tmp_path / "logs" / name)]
    cli("import", tmp_path / "logs")
    journal = cli("journal", "--json").stdout
    events = [json.loads(line) for line in journal.split("\n") if line]
    assert sorted(event["text"] for event in events if event["role"] == "human") == sorted(expected)
    (tmp_path / "feed").write_text(journal, encoding="utf-8")
    again = Reading(home).load(tmp_path / "feed")
    assert (sorted(again.human), len(again.events)) == (sorted(expected), len(events))
