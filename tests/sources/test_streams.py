import json

from habitus.sources.parsing.streams import listed_in


def test_a_list_of_conversations_is_read_again_when_it_changes(home):
    index = home / "sessions.json"
    assert listed_in(index, "id", "b", "cwd") == {}
    items = [{"id": "a", "cwd": "/shop"}]
    index.write_text(json.dumps(items))
    assert listed_in(index, "id", "b", "cwd") == {}
    index.write_text(json.dumps([*items, {"id": "b", "cwd": "/blog", "title": "Words"}]))
    assert listed_in(index, "id", "b", "cwd") == {"cwd": "/blog"}
