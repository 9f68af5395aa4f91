import json

import pytest

from habitus.core.why import why
from habitus.errors import HabitusError
from tests.support.in_process import run
from tests.support.records import event, say


@pytest.fixture
def decide(habitus, home):
    (shop := home / "shop").mkdir()

    def decide(text, day, *, before="", then="", **fields):
        if before:
            with habitus.store.db.writing():
                habitus.store.journal.add([event(before, day, role="assistant", project=str(shop))], extract=False)
        message = event(f"{text} {then}".strip(), day, project=str(shop))
        return say(habitus, text, message=message, kind="decision", scope="project", **fields)

    return decide


def test_it_gives_the_decision_its_reason_and_what_it_replaced(decide, habitus, home):
    old = decide("We use PostgreSQL for the database.", 1, before="I suggest PostgreSQL, because it has JSON columns.")
    new = decide(
        "Use SQLite instead of PostgreSQL.",
        5,
        before="The server is hard to set up.",
        then="That is because it needs no server. Fix the header too.",
        revises=True,
    )
    answer = json.loads(run("why", "why did we choose SQLite?", "--project", home / "shop", "--json").stdout)
    assert (answer["decision"]["id"], answer["replaced"][0]["id"]) == (new.id, old.id)
    assert (answer["reason"], answer["at"]) == ("because it needs no server", new.evidence[0].at.isoformat())
    assert [said["role"] for said in answer["exchange"]] == ["assistant", "human"]

    earlier = why(habitus, "Why Postgres?", home / "shop")
    assert (earlier.decision.id, earlier.replaced_by.id, earlier.reason_by) == (old.id, new.id, "assistant")
    assert "replaced: We use PostgreSQL" in run("why", "why", "sqlite", "--project", home / "shop").stdout


@pytest.mark.parametrize(
    ("said", "question", "reason"),
    [
        ("Chốt dùng Redis vì nó nhanh hơn.", "Tại sao chúng ta chọn Redis?", "vì nó nhanh hơn"),
        ("金额用整数存储，因为浮点有误差。", "为什么金额用整数？", "因为浮点有误差"),
    ],
)
def test_it_answers_in_every_language(decide, habitus, home, said, question, reason):
    decide(said, 1)
    assert why(habitus, question, home / "shop").reason == reason


def test_without_a_decision_it_gives_passages_of_this_project_and_says_so(decide, habitus, home):
    decide("We use Redis for the cache.", 1, before="Memcached would do as well.")
    decide("Maybe Kafka for events.", 2, strength="candidate")
    shown = run("why", "why did we choose Memcached for the cache?", "--project", home / "shop").stdout
    assert shown.startswith("No decision about that is recorded")
    assert "Memcached would do" in shown
    elsewhere = why(habitus, "why Redis?", home)
    assert (elsewhere.decision, elsewhere.passages) == (None, [])
    assert why(habitus, "why Kafka?", home / "shop").decision
    assert not why(habitus, "why Kafka?", home / "shop", for_tool=True).decision
    with pytest.raises(HabitusError, match="Name what was chosen"):
        why(habitus, "why?", home)
