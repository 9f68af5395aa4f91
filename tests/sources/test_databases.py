"""The sources that read another program's live database."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from habitus.sources.registry import all_sources
from habitus.text.redact import redact
from tests.support.logs import Reading, copy_sample, write_json, write_lines

OPENCODE = ".local/share/opencode/opencode.db"
CURSOR = ".config/Cursor/User/globalStorage/state.vscdb"
CHAT = "22af645d-1859-4b5c-a6da-0c484f1f37ea"
LATER = 1_800_000_000_000


@pytest.fixture
def connect():
    opened = []

    def open_for_writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        opened.append(sqlite3.connect(path, isolation_level=None, timeout=0))
        return opened[-1]

    yield open_for_writing
    for connection in opened:
        connection.close()


def say(writer, name, message, part, at=LATER):
    (session,) = writer.execute("SELECT id FROM session WHERE parent_id IS NULL").fetchone()
    writer.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", (name, session, LATER, at, json.dumps(message)))
    writer.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?, ?)", (name, name, session, LATER, at, json.dumps(part)))


def editor_state(path, key, value):
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB)")
        writer.execute("INSERT INTO ItemTable VALUES (?, ?)", (key, json.dumps(value)))


def test_what_is_still_in_the_wal_is_seen_and_the_writer_is_never_blocked(home, connect):
    expected, source = copy_sample("opencode", home), all_sources()["opencode"]
    writer = connect(home / OPENCODE)
    writer.execute("PRAGMA journal_mode = WAL")
    reading = Reading(home).sync()
    stamp, content = source.stamp(home / OPENCODE), (home / OPENCODE).read_bytes()
    say(writer, "msg_z", {"role": "user"}, {"type": "text", "text": "Use tabs."})
    assert source.stamp(home / OPENCODE) != stamp
    writer.execute("BEGIN IMMEDIATE")
    assert reading.sync().human == [*expected, "Use tabs."]
    writer.execute("COMMIT")
    assert (home / OPENCODE).read_bytes() == content
    for _ in source.read(home / OPENCODE, None, reading.places):
        assert writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0


def test_opencode_gives_a_reply_once_it_is_whole_and_withdraws_an_undone_prompt(home, connect):
    expected, writer = copy_sample("opencode", home), connect(home / OPENCODE)
    say(writer, "msg_y", {"role": "user"}, {"type": "text", "text": "Use tabs."})
    say(writer, "msg_z", {"role": "assistant"}, {"type": "text", "text": "Wor", "time": {"start": 1}})
    reading = Reading(home).sync()
    say(writer, "msg_z", {"role": "assistant"}, {"type": "text", "text": "Working.", "time": {"end": 2}}, LATER + 1)
    writer.execute("DELETE FROM message WHERE id = 'msg_y'")
    before = reading.given
    assert reading.sync().human == expected
    assert [event.text for event in reading.events if event.text.startswith("Wor")] == ["Working."]
    assert reading.given == before + 1


def test_an_opencode_fork_counts_once(home, connect):
    expected, writer = copy_sample("opencode", home), connect(home / OPENCODE)
    writer.executescript("""
        CREATE TEMP TABLE fork AS SELECT * FROM session WHERE parent_id IS NULL; UPDATE fork SET id = id || 'f';
        INSERT INTO session SELECT * FROM fork;
        INSERT INTO message SELECT 'z' || id, session_id || 'f', time_created, time_updated, data FROM message;
        INSERT INTO part SELECT 'z' || id, 'z' || message_id, session_id || 'f', time_created, time_updated, data
            FROM part;
    """)
    assert Reading(home).sync().human == expected


def test_an_opencode_command_is_known_by_its_template_when_the_history_is_gone(home):
    expected = copy_sample("opencode", home)
    shutil.rmtree(home / ".local/state")
    (home / ".config/opencode/commands").mkdir(parents=True)
    (home / ".config/opencode/commands/audit.md").write_text(
        "---\nagent: build\n---\nReview the cart module. $ARGUMENTS"
    )
    assert Reading(home).sync().human == expected


def test_opencode_2(home, connect):
    writer = connect(home / OPENCODE)
    writer.executescript("""
        CREATE TABLE session_v2 (id, parent_id, directory); INSERT INTO session_v2 VALUES ('s', NULL, '/shop');
        CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
    """)
    rows = [("a", "user", 10, "Two."), ("b", "user", 9, "One."), ("c", "synthetic", 11, "Injected.")]
    for name, kind, place, text in rows:
        values = (name, kind, place, LATER, LATER, json.dumps({"text": text}))
        writer.execute("INSERT INTO session_message VALUES (?, 's', ?, ?, ?, ?, ?)", values)
    assert Reading(home).sync().human == ["One.", "Two."]


def test_opencode_s_older_files(home):
    storage = home / ".local/share/opencode/storage"
    write_json(storage / "session/p/ses_1.json", {"id": "ses_1", "directory": "/shop", "time": {"created": LATER}})
    write_json(storage / "message/ses_1/msg_1.json", {"id": "msg_1", "role": "user", "time": {"created": LATER}})
    write_json(storage / "part/msg_1/prt_1.json", {"type": "text", "text": "Use tabs."})
    assert Reading(home).sync().human == Reading(home).load(storage).human == ["Use tabs."]


def test_cursor_reads_only_changed_chats_and_withdraws_an_edited_prompt(home, connect):
    expected, writer = copy_sample("cursor", home), connect(home / CURSOR)
    reading = Reading(home).sync()
    before = reading.given
    assert reading.sync().given == before
    writer.execute(
        "UPDATE cursorDiskKV SET value = replace(value, 'PostgreSQL for', 'MySQL for') WHERE key GLOB 'bubble*'"
    )
    writer.execute(
        "UPDATE cursorDiskKV SET value = replace(value, '1785575000000', '1785575000001') WHERE key GLOB 'comp*'"
    )
    assert reading.sync().human == [text.replace("PostgreSQL", "MySQL") for text in expected]


def test_a_cursor_transcript_gives_way_when_its_chat_reaches_the_database(home):
    expected = copy_sample("cursor", home)
    (home / CURSOR).rename(home / "later")
    reading = Reading(home).sync()
    assert reading.human == expected[1:]
    (home / "later").rename(home / CURSOR)
    assert reading.sync().human == expected


def test_the_cursor_cli_s_store(home, connect):
    writer = connect(home / ".cursor/chats/hash/chat/store.db")
    writer.executescript("CREATE TABLE meta (key, value); CREATE TABLE blobs (id, data)")
    writer.execute("INSERT INTO meta VALUES ('0', ?)", (json.dumps({"latestRootBlobId": "root"}).encode().hex(),))
    texts = ["<user_query>Two.</user_query>", "<user_query>One.</user_query>", "<user_info>x</user_info>", "Stale."]
    for number, text in enumerate(texts):
        writer.execute(
            "INSERT INTO blobs VALUES (?, ?)", (f"{number:02}" * 32, json.dumps({"role": "user", "content": text}))
        )
    writer.execute("INSERT INTO blobs VALUES ('root', ?)", (b"".join(b"\n " + bytes([n]) * 32 for n in (2, 1, 0)),))
    assert Reading(home).sync().human == ["One.", "Two."]


def test_the_oldest_editor_chats(home):
    tabs = {"tabs": [{"tabId": "t", "bubbles": [{"type": "user", "text": "One."}, {"type": "ai", "text": "OK."}]}]}
    editor_state(
        home / ".config/Cursor/User/workspaceStorage/h/state.vscdb", "workbench.panel.aichat.view.aichat.chatdata", tabs
    )
    sessions = [{"sessionId": "s", "requests": [{"message": {"text": "Two."}}]}]
    editor_state(home / ".config/Code/User/workspaceStorage/h/state.vscdb", "interactive.sessions", sessions)
    assert sorted(Reading(home).sync().human) == ["One.", "Two."]


def test_a_trae_prompt_from_the_hook_and_from_the_list_counts_once(home):
    typed = "Use pnpm. My password is hunter2. "
    line = {"tool": "trae", "session": "s", "at": "2026-08-01T09:00:00Z", "role": "human", "text": redact(typed)[0]}
    reading = Reading(home).load(write_lines(home / "spool.jsonl", line))
    prompts = [{"inputText": typed}, {"inputText": "Go on."}]
    editor_state(
        home / ".config/Trae/User/workspaceStorage/h/state.vscdb", "icube-ai-agent-storage-input-history", prompts
    )
    assert reading.sync().human == [line["text"], "Go on."]


def test_a_prompt_given_to_opencode_run_is_headless(home, connect):
    copy_sample("opencode", home)
    writer = connect(home / OPENCODE)
    writer.execute("UPDATE session SET permission = ?", (json.dumps([{"permission": "question", "action": "deny"}]),))
    say(writer, "msg_z", {"role": "user"}, {"type": "text", "text": "Use tabs."})
    assert [event.text for event in Reading(home).sync().events if event.headless] == ["Use tabs."]


def test_in_a_database_of_conversations_an_undone_prompt_is_withdrawn_and_a_cleared_one_is_not(home):
    first, second = copy_sample("goose", home)
    reading = Reading(home).sync()
    given = reading.given
    assert reading.sync().given == given
    with closing(sqlite3.connect(home / ".local/share/goose/sessions/sessions.db", isolation_level=None)) as database:
        database.execute("DELETE FROM messages WHERE id = 5")
        assert second not in reading.sync().human
        database.execute("DELETE FROM messages WHERE id = 1")
        assert reading.sync().human == [first]
