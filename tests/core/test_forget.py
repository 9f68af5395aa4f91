from datetime import timedelta

import pytest

from habitus.errors import HabitusError
from habitus.store.tables.memories import SHOWN
from habitus.system.clock import now
from habitus.text.strings import BLANK
from tests.support.records import event, say

RULE = "Never mention zebras in commit messages"


def everything_stored(habitus):
    db = habitus.store.db
    tables = db.column("SELECT name FROM sqlite_master WHERE type = 'table'")
    rows = repr([list(db.rows(f"SELECT * FROM {table}")) for table in tables])
    files = [path.read_bytes() for path in (habitus.paths.ledger, *habitus.paths.packs.rglob("*")) if path.is_file()]
    return (rows + repr(files)).lower()


def test_the_sentence_goes_from_every_table_and_pack(habitus):
    message = event(f"{RULE}. Now fix the rounding.")
    memory = say(habitus, RULE, message=message)
    habitus.store.journal.add([event(f"Noted: {RULE.lower()}.", role="assistant"), event(RULE, role="tool_result")])
    habitus.review.undo(habitus.review.edit(memory.id, "No zebras, ever").id)
    habitus.review.edit(memory.id, "Leave zebras out")
    assert "zebra" in everything_stored(habitus)
    habitus.review.forget(memory.id)
    assert "zebra" not in everything_stored(habitus)
    assert habitus.store.journal.get(message.key).text == f"{BLANK * len(RULE)}. Now fix the rounding."
    assert habitus.store.journal.search("rounding")


def test_it_covers_what_was_said_before_and_not_what_is_said_later(habitus):
    habitus.review.forget(say(habitus, RULE, 5).id)
    assert say(habitus, RULE.upper() + "!", 1) is None
    habitus.publish()
    assert "zebra" not in everything_stored(habitus)
    later = event(RULE, 6).model_copy(update={"at": now() + timedelta(seconds=1)})
    assert len(say(habitus, RULE, message=later).evidence) == 1


def test_a_model_cannot_propose_it_back(habitus, home):
    habitus.review.forget(say(habitus, RULE).id)
    with pytest.raises(HabitusError, match="forgotten"):
        habitus.writing.propose(RULE, "codex", home)


def test_another_memory_from_the_same_sentence_stays(habitus):
    message = event("I keep zebras and I am a nurse")
    whole = {"message": message, "start": 0, "end": len(message.text)}
    secret, _ = say(habitus, "I keep zebras", **whole), say(habitus, "I am a nurse", **whole)
    habitus.review.reject(secret.id)
    habitus.review.forget(secret.id)
    [kept] = habitus.memories(SHOWN)
    assert (kept.text, kept.status, kept.evidence[0].quote) == ("I am a nurse", "active", "I am a nurse")
    assert "zebra" not in everything_stored(habitus)


def test_the_same_decision_in_another_project_stays(habitus):
    shop, blog = (say(habitus, "We chose SQLite", day, project=f"/code/{day}", scope="project") for day in (0, 1))
    habitus.review.forget(shop.id)
    assert habitus.memories() == [blog]


def test_a_longer_word_is_not_blanked(habitus):
    other = event("Use uvicorn", 1)
    habitus.store.journal.add([other])
    habitus.review.forget(say(habitus, "Use uv").id)
    assert habitus.store.journal.get(other.key).text == "Use uvicorn"


def test_it_cannot_be_undone(habitus):
    verdict = habitus.review.forget(say(habitus, RULE).id)
    with pytest.raises(HabitusError, match="cannot be undone"):
        habitus.review.undo(verdict.id)


@pytest.mark.parametrize(
    ("role", "copy"),
    [
        ("tool_call", r'echo "Never mention the \"quokka\" account in commit messages." >> CLAUDE.md'),
        ("tool_call", r'{"text": "Rules:\nNever mention the \"quokka\"\naccount in commit messages"}'),
        ("tool_result", "- **Never** mention the `quokka` account in _commit messages_"),
        ("assistant", "Noted: I won't mention the **quokka** account when I commit. Now the tests."),
    ],
)
def test_a_copy_goes_whatever_its_markup_and_so_does_a_close_echo(habitus, role, copy):
    memory = say(habitus, 'Never mention the "quokka" account in commit messages.')
    other = event("The account page shows its messages.", 3, role="assistant")
    habitus.store.journal.add([event(copy, role=role), other])
    habitus.review.forget(memory.id)
    assert "quokka" not in everything_stored(habitus)
    assert habitus.store.journal.get(other.key).text == other.text


def test_what_it_had_replaced_does_not_come_back(habitus):
    say(habitus, "Always use tabs for indentation.")
    newer = say(habitus, "Always use spaces for indentation.", 1)
    assert newer.replaces
    habitus.review.forget(newer.id)
    assert [memory.status for memory in habitus.memories(SHOWN)] == ["superseded"]
