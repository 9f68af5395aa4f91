"""Only the person's own words are typed, and each message counts once."""

from datetime import timedelta

import pytest

from habitus.core import privacy
from habitus.ingest.importer import Log, LogImporter
from habitus.sources.registry import all_sources
from habitus.store.tables.journal import Selection
from tests.support.claude_log import START, Conversation
from tests.support.importing import configured, rollout, typed
from tests.support.logs import write_lines

PREAMBLE = "Deep work protocol is on.\nALWAYS delegate to three helpers at once.\nNEVER settle for the first hit.\n\n"
PLAN = "1. Add an export button.\n2. Always use snake_case for column names.\n3. Never commit generated files."
TABS = "From now on always use tabs for indentation."


def say(home, day, text):
    Conversation(home, "shop", f"{day} {text}", START + timedelta(days=day)).human(text)


def scripted(habitus):
    habitus.syncing.read()
    return [event.headless for event in habitus.store.journal.events(Selection(roles=["human"]))]


def listed(home, *prompts, session="old"):
    about = {"project": str(home / "code/shop"), "sessionId": session, "pastedContents": {"1": {"content": "Pasted."}}}
    lines = [
        {"display": text, "timestamp": int(START.timestamp() * 1000) + n} | about for n, text in enumerate(prompts)
    ]
    write_lines(home / ".claude/history.jsonl", *lines)


def test_a_labelled_preamble_is_cut_off_the_first_time(habitus, home):
    say(home, 0, f"[search-mode]\n{PREAMBLE}---\n\n[analyze-mode]\nGather context.\n\n---\n\nUse uv.\n---\nAnd ruff.")
    assert typed(habitus) == ["Use uv.\n---\nAnd ruff."]


def test_an_opening_that_recurs_is_taken_back_from_every_message_and_stays_out(habitus, home):
    tasks = ["Find the cart total.", "Fix the tax.", "Always use uv.", "Ship it."]
    for day in (0, 1):
        say(home, day, PREAMBLE + tasks[day])
    assert typed(habitus) == [PREAMBLE + task for task in tasks[:2]]
    for day in (2, 3):
        say(home, day, PREAMBLE + tasks[day])
        assert typed(habitus) == tasks[: day + 1]
    habitus.store.logs.rewind()
    assert typed(habitus) == tasks
    privacy.purge(habitus, privacy.plan_purge(habitus, tool="claude-code"))
    habitus.store.logs.rewind()
    assert typed(habitus) == []


@pytest.mark.parametrize(
    ("opening", "days"),
    [
        ("I am a data engineer in Hue, and this is how I work.\nAlways use uv, never pip.\n\n", 1),
        (PREAMBLE, 0),
        (f"{TABS} ", 1),
    ],
)
def test_what_a_person_repeats_stays_theirs(habitus, home, opening, days):
    texts = [f"{opening}Try number {number}." for number in range(4)]
    for number, text in enumerate(texts):
        say(home, number * days, text)
    assert sorted(typed(habitus)) == texts


def test_the_models_plan_sent_back_is_not_typed_but_a_quote_with_a_remark_is(habitus, home):
    log = Conversation(home, "shop", "a")
    log.assistant(f"Here is my plan.\n\n{PLAN}\n\nShall I?")
    log.human(quoted := f"You wrote:\n{PLAN}\nNo, always use camelCase.")
    say(home, 0.01, f"Carry out the approved steps:\n{PLAN}")
    rollout(home, "b", 1, f"PLEASE IMPLEMENT THIS PLAN:\n{PLAN}", "<heartbeat>Never stop.</heartbeat>")
    assert typed(habitus) == [quoted, "Carry out the approved steps:"]


def test_a_scheduled_run_counts_as_a_scripts(habitus, home):
    rollout(home, "a", 1, "Automation: Nightly triage\nAutomation ID: nightly\nLast run: never\n\nNever modify files.")
    assert scripted(habitus) == [True]
    for day in range(3):
        say(home, day, "List yesterday's failed builds, the slowest first.\nAlways answer in a table.")
    assert scripted(habitus) == [True] * 4


@pytest.mark.parametrize("turn", ["external-import-turn-1", "unmarked"])
def test_another_tools_copy_of_a_conversation_is_not_said_again(habitus, home, turn):
    log = Conversation(home, "shop", "a")
    log.human(TABS)
    log.assistant("Understood, tabs from here on.")
    copied = [
        {"type": "task_started", "turn_id": turn},
        TABS,
        {"type": "agent_message", "message": "Understood, tabs from here on."},
    ]
    assert typed(habitus) == [TABS]
    rollout(home, "b", 9, *copied, {"type": "task_started", "turn_id": "own"}, "Now add a footer.")
    assert typed(habitus) == [TABS, "Now add a footer."]


def test_prompts_outlive_their_transcript_and_count_once(habitus, home):
    log = Conversation(home, "shop", "a", START + timedelta(days=40))
    listed(home, "Always use uv. [Pasted text #1]", "/compact", "!ls")
    listed(home, "Early.", session=log.id)
    assert typed(habitus) == ["Always use uv. [Pasted text #1]", "Early."]
    log.human("Early.")
    assert typed(habitus) == ["Always use uv. [Pasted text #1]", "Early."]
    log.path.unlink()
    habitus.store.logs.rewind()
    assert typed(habitus) == ["Always use uv. [Pasted text #1]", "Early."]
    assert {event.project for event in habitus.store.journal.events()} == {str(log.cwd)}


def test_a_prompt_listed_with_no_conversation_counts_once(habitus, home):
    Conversation(home, "shop", "a").human(TABS)
    listed(home, TABS, "Only listed.", session=None)
    assert typed(habitus) == ["Only listed.", TABS]


def test_a_purge_or_an_excluded_path_holds_for_the_list_of_prompts(habitus, home):
    log = Conversation(home, "shop", "a")
    log.human(TABS)
    habitus.syncing.read()
    privacy.purge(habitus, privacy.plan_purge(habitus, session=log.id))
    log.path.unlink()
    listed(home, TABS, session=log.id)
    assert typed(habitus) == []
    listed(home, "Private.")
    with configured(exclude_paths=["~/.claude/projects/*-shop"]) as excluding:
        assert typed(excluding) == []


def test_a_chat_that_is_exported_from_cursor_counts_only_if_cursors_own_copy_was_not_read(habitus, home):
    write_lines(home / ".cursor/projects/x/agent-transcripts/a.jsonl", {"role": "user", "message": {"content": TABS}})
    assert typed(habitus) == [TABS]
    for text in (TABS, "Use uv."):
        (path := home / "chat.md").write_text(
            f"# T\n_Exported on 8/1/2026 from Cursor (2.6)_\n\n---\n\n**User**\n\n{text}\n"
        )
        LogImporter(habitus).read(Log.at(all_sources()["cursor"], path), requested=True)
    assert sorted(typed(habitus)) == [TABS, "Use uv."]
