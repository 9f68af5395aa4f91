"""What ChatGPT and Claude.ai saved about the person waits in the inbox."""

import json
import zipfile

import pytest

from habitus.ingest.importer import Log, LogImporter
from habitus.sources.registry import logs_under
from tests.support.logs import write_json

PROSE = "**Work**\n\nLinh is a data engineer in Huế. She prefers e.g. uv over pip.\n*Lately*\n\n她喜欢简洁的回答。"
SAVED = [{"conversations_memory": PROSE, "project_memories": {"p1": "The shop uses SQLite."}, "account_uuid": "a"}]


def imported(habitus, path):
    for _ in range(2):
        LogImporter(habitus).read(*(Log.at(source, file) for source, file in logs_under(path)), requested=True)
    habitus.publish()
    assert habitus.memories() == []
    return {memory.text for memory in habitus.store.memories.having(["candidate"])}


@pytest.mark.parametrize("member", [None, "memories.json", "memories/a.json"])
def test_claude_ai(habitus, home, member):
    path = write_json(home / "memories.json", SAVED)
    if member:
        with zipfile.ZipFile(path := home / "export.zip", "w") as archive:
            archive.writestr(member, json.dumps(SAVED[0]))
    sentences = {"Linh is a data engineer in Huế.", "She prefers e.g. uv over pip.", "她喜欢简洁的回答。"}
    assert imported(habitus, path) == sentences | {"The shop uses SQLite."}


def test_chatgpt(habitus, home):
    save = {"author": {"role": "assistant"}, "recipient": "bio"}
    messages = [
        save | {"content": {"content_type": "text", "parts": ["Prefers metric units."]}},
        save | {"content": {"content_type": "text", "parts": ["Forget that the user likes tea."]}},
        {
            "content": {
                "content_type": "model_editable_context",
                "model_set_context": "1. [2025-05-01]. Lives in Hanoi.",
            }
        },
    ]
    nodes = {str(n): {"message": each, "parent": str(n - 1)} for n, each in enumerate(messages)}
    path = write_json(home / "conversations.json", [{"create_time": 1785574800, "mapping": nodes, "current_node": "2"}])
    assert imported(habitus, path) == {"Prefers metric units.", "Lives in Hanoi."}
