import json
import zipfile

import pytest

from habitus.errors import HabitusError
from habitus.sources.parsing import exports, limits
from tests.support.logs import Reading, copy_sample, write_json


def chat(name, *texts, leaf=None):
    """Each text is a version of the first prompt."""
    nodes = {
        str(number): {"message": {"author": {"role": "user"}, "content": {"content_type": "text", "parts": [text]}}}
        for number, text in enumerate(texts)
    }
    return {"title": name, "id": name, "create_time": 1785574800.5, "mapping": nodes, "current_node": leaf}


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("name", ["chatgpt-export", "claude-ai-export"])
def test_the_zip_as_downloaded_even_in_shards_and_twice(name, home):
    expected = copy_sample(name, home)
    listed = json.loads(next(home.rglob("conversations.json")).read_bytes())
    shards = {"x/conversations-000.json": json.dumps(listed[:1]), "x/conversations-001.json": json.dumps(listed[1:])}
    archive = zipped(home / "download", {"user.json": "{}"} | shards)
    assert Reading(home).load(archive).human == Reading(home).load(archive).sync().human == expected


def test_a_later_export_withdraws_a_prompt_that_was_edited_since(home):
    reading = Reading(home).load(write_json(home / "a.json", [chat("c", "Use MySQL.")]))
    assert reading.load(write_json(home / "b.json", [chat("c", "Use MySQL.", "Use SQLite.", leaf="1")])).human == [
        "Use SQLite."
    ]


def test_a_damaged_conversation_costs_only_itself(home, monkeypatch):
    monkeypatch.setattr(exports, "MEGABYTE", 64)
    circular = chat("b", "/Half \ud83d", leaf="0")
    circular["mapping"]["0"]["parent"] = "0"
    items = [chat("a", "One."), circular, 7, chat("c", "BROKEN"), chat("d", "Two."), chat("e", "Cut short.")]
    (home / "export").write_text(json.dumps(items).replace('"BROKEN"', "oops")[:-20])
    reading = Reading(home).load(home / "export")
    assert reading.human == ["One.", "/Half \ud83d", "Two."]
    assert reading.skipped == {
        "record of an unknown shape": 1,
        "conversation that is damaged, cut short or too large": 2,
    }


def test_a_conversation_far_past_the_limit_costs_only_itself(home, monkeypatch):
    monkeypatch.setattr(exports, "MEGABYTE", 64)
    monkeypatch.setattr(exports, "MAX_RECORD_BYTES", 2000)
    reading = Reading(home).load(
        write_json(home / "a.json", [chat("a", "One."), chat("b", "x" * 50_000), chat("c", "Two.")])
    )
    assert (reading.human, sum(reading.skipped.values())) == (["One.", "Two."], 1)


def test_a_zip_bomb_is_refused(home, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 1 << 20)
    archive = zipped(home / "a.zip", {"conversations.json": json.dumps([chat("a", "One.")]) + " " * (20 << 20)})
    with pytest.raises(HabitusError, match="expands to over 200 times"):
        Reading(home).load(archive)


def test_a_download_that_was_cut_short_says_so(home):
    archive = zipped(home / "a.zip", {"conversations.json": json.dumps([chat("a", "One.")])})
    archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(HabitusError, match="download it again"):
        Reading(home).load(archive)
