from collections import defaultdict
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from habitus.extractors.history.build import build_memories
from habitus.extractors.history.worth import HABIT_ACTIVE, HABIT_CANDIDATE
from habitus.model import Verdict
from habitus.system.clock import microseconds
from tests.support.claude_log import START
from tests.support.records import statement

RELATIONS = {
    ("tabs", "spaces"): "opposes",
    ("tabs", "tabs, I said"): "same",
    ("tabs, I said", "spaces"): "opposes",
    ("redis", "memcached"): "unsure",
    ("valkey", "memcached"): "unsure",
    ("I prefer tabs", "spaces"): "opposes",
    ("tabs", "spaces in this repo"): "opposes",
}


def rule(ruling, day, *statements, value=None):
    at = START + timedelta(days=day)
    targets = tuple(each.span for each in statements)
    name = f"{ruling}-{day}"
    return Verdict(id=name, ruling=ruling, targets=targets, at=at, clock=microseconds(at), device="here", value=value)


def memories(statements, verdicts=()):
    links = defaultdict(dict)
    for (a, b), relation in RELATIONS.items():
        links[a][b] = links[b][a] = relation
    return [each.memory for each in build_memories(statements, verdicts, {s.key: s.text for s in statements}, links)]


def standing(statements, verdicts=()):
    return [(memory.text, memory.status) for memory in memories(statements, verdicts)]


def test_a_restatement_adds_evidence_and_confidence():
    [once] = memories([statement("tabs")])
    [twice] = memories([statement("tabs"), statement("tabs, I said", 1, project="/code/blog")])
    assert (twice.id, twice.text) == (once.id, "tabs")
    assert [evidence.quote for evidence in twice.evidence] == ["tabs", "tabs, I said"]
    assert twice.confidence > once.confidence


WEAK = {"strength": "hint", "by_score": True, "stands_alone": False, "score": 0.7, "scope": "project"}


def on_mock_data(*texts):
    return [statement(text, day, theme="no_mock_data", **WEAK) for day, text in enumerate(texts, 1)]


def test_the_catalogue_does_not_repeat_a_rule_that_holds_already():
    # They name a client, so they are no evidence for the general rule.
    local = on_mock_data("why is shop.acme.io on fake data", "shop.acme.io shows mocks again")
    assert standing(local) == [("Use real data and services, not mock or fake ones.", "active")]
    general = statement("Never use fake data.", theme="no_mock_data")
    assert standing([general, *local]) == [("Never use fake data.", "active")]
    assert standing([general, *local], [rule("reject", 3, general)]) == [("Never use fake data.", "rejected")]
    assert len(standing([general, *local], [rule("accept", 3, local[0])])) == 2


def test_a_general_line_of_the_catalogue_stands_for_a_surer_one_in_a_project():
    weaker = WEAK | {"scope": "user", "score": 0.6}
    general = [statement(text, theme="no_mock_data", **weaker) for text in ("why is it fake", "those are mocks again")]
    local = on_mock_data("why is shop.acme.io on fake data", "shop.acme.io shows mocks again")
    [memory] = memories(general + local)
    assert (memory.scope, memory.confidence) == ("user", memories(local)[0].confidence)


def test_a_rule_for_no_known_project_does_not_stand_for_a_general_line():
    weak = WEAK | {"scope": "user"}
    general = [statement(text, theme="no_mock_data", **weak) for text in ("why is it fake", "those are mocks again")]
    local = statement("Never use fake data on shop.acme.io.", 1, theme="no_mock_data", scope="project", project=None)
    assert sorted(memory.scope for memory in memories([*general, local])) == ["project", "user"]


def test_a_group_that_drifts_off_its_theme_leaves_the_pack():
    said = on_mock_data("why is it fake", "those are mocks again")
    others = [statement(f"it is slow {day}", day, **WEAK) for day in (3, 4, 5)]
    links = {each.text: {said[0].text: "alike"} for each in others}

    def wanted(statements):
        [built] = build_memories(statements, [], {s.key: s.text for s in statements}, links)
        return built.contender.wanted

    assert (wanted(said), wanted(said + others)) == ("active", "candidate")


def test_a_reversal_supersedes_and_keeps_the_history():
    old, new, back = memories([statement("tabs"), statement("spaces", 1), statement("tabs", 2)])
    assert [old.status, new.status, back.status] == ["superseded", "superseded", "active"]
    assert (old.replaced_by, back.replaces) == (new.id, (new.id,))


def test_an_unsure_pair_is_flagged_unless_the_person_signals_a_change():
    first, second = memories([statement("redis"), statement("memcached", 1)])
    assert (first.status, second.status, first.conflicts) == ("active", "active", (second.id,))
    changed = [statement("redis"), statement("memcached", 1, revises=True)]
    assert standing(changed) == [("redis", "superseded"), ("memcached", "active")]


def test_keeping_both_settles_a_conflict():
    said = [statement("redis"), statement("memcached", 1)]
    assert [memory.conflicts for memory in memories(said, [rule("keep", 2, *said)])] == [(), ()]


def test_a_candidate_displaces_nothing_until_it_is_accepted():
    said = [statement("tabs"), statement("spaces", 1, strength="candidate")]
    assert standing(said) == [("tabs", "active"), ("spaces", "candidate")]
    assert standing(said, [rule("accept", 2, said[1])]) == [("tabs", "superseded"), ("spaces", "active")]


def test_a_pinned_memory_is_flagged_not_replaced():
    said = [statement("tabs"), statement("spaces", 2)]
    pinned, challenger = memories(said, [rule("pin", 1, said[0])])
    assert (pinned.status, challenger.status, pinned.conflicts) == ("active", "candidate", (challenger.id,))


def test_a_projects_rule_overrides_the_general_one_there_only():
    general, local = memories([statement("tabs"), statement("spaces", 1, scope="project")])
    assert (general.status, local.status, local.project) == ("active", "active", "/code/shop")
    assert (local.overrides, local.conflicts) == ((general.id,), ())


@pytest.mark.parametrize("change", [{"revises": True}, {"kind": "decision"}])
def test_a_projects_change_ends_a_rule_that_was_only_heard_there(change):
    said = [statement("tabs"), statement("spaces", 2, scope="project", **change)]
    assert standing(said) == [("tabs", "superseded"), ("spaces", "active")]


@pytest.mark.parametrize(
    ("general", "change"),
    [
        ([statement("tabs"), statement("tabs", 1, project="/code/blog")], "spaces"),
        ([statement("tabs", origin="remembered")], "spaces"),
        ([statement("I prefer tabs")], "spaces"),
        ([statement("tabs")], "spaces in this repo"),
    ],
)
def test_a_projects_change_leaves_a_rule_that_reaches_further(general, change):
    old, new = memories([*general, statement(change, 2, scope="project", revises=True)])
    assert (old.status, new.overrides) == ("active", (old.id,))


def test_a_change_of_mind_that_may_mean_either_of_two_replaces_neither():
    *old, new = memories([statement("redis"), statement("valkey", 1), statement("memcached", 2, revises=True)])
    assert [memory.status for memory in old] == ["active", "active"]
    assert set(new.conflicts) == {memory.id for memory in old}


def test_decisions_of_different_projects_do_not_meet():
    said = [
        statement(text, day, scope="project", project=f"/code/{day}")
        for day, text in enumerate(["tabs", "spaces", "tabs"])
    ]
    assert [(memory.status, memory.conflicts) for memory in memories(said)] == [("active", ())] * 3


def test_a_rejection_outlasts_repetition_but_not_remember():
    said = [statement("tabs"), statement("tabs, I said", 2)]
    assert standing(said, [rule("reject", 1, said[0])]) == [("tabs", "rejected")]
    said.append(statement("tabs", 3, origin="remembered"))
    assert standing(said, [rule("reject", 1, said[0])]) == [("tabs", "active")]


def test_rejecting_a_replacement_brings_back_what_it_replaced():
    said = [statement("tabs"), statement("spaces", 1)]
    assert standing(said, [rule("reject", 2, said[1])]) == [("tabs", "active"), ("spaces", "rejected")]
    assert standing(said, [rule("accept", 2, said[0])]) == [("tabs", "active"), ("spaces", "superseded")]


def test_an_edit_changes_the_words_and_keeps_the_evidence_until_undone():
    said, words = statement("tabs", strength="candidate"), statement("Indent with tabs", 1, origin="edited")
    edit = rule("edit", 2, said, words, value=words.key)
    [memory] = memories([said, words], [edit])
    assert (memory.text, memory.status, [e.quote for e in memory.evidence]) == ("Indent with tabs", "active", ["tabs"])
    assert standing([said, words], [edit, rule("undo", 3, said, value=edit.id)]) == [("tabs", "candidate")]


def test_a_verdict_follows_the_sentence_to_a_better_extractors_statement():
    old = statement("never use tabs at all")
    new = old.model_copy(update={"key": "another", "start": 6, "end": 14, "text": "use tabs"})
    assert standing([new], [rule("reject", 1, old)]) == [("use tabs", "rejected")]


def test_a_merge_keeps_the_first_words_and_all_the_evidence():
    said = [statement("short"), statement("brief", 1)]
    [memory] = memories(said, [rule("merge", 2, said[1], said[0])])
    assert (memory.text, len(memory.evidence)) == ("brief", 2)


@pytest.mark.parametrize(
    ("conversations", "habit_forming", "expected"),
    [
        (HABIT_CANDIDATE - 1, True, []),
        (HABIT_CANDIDATE, True, ["candidate"]),
        (HABIT_ACTIVE, True, ["active"]),
        (HABIT_ACTIVE, False, []),
    ],
)
def test_a_hint_becomes_a_habit(conversations, habit_forming, expected):
    weak = {"strength": "hint", "score": 0.1, "about_method": True, "habit_forming": habit_forming}
    said = [statement("tabs", day, **weak) for day in range(conversations)]
    assert [memory.status for memory in memories(said)] == expected


def test_a_models_proposal_is_no_evidence_for_the_persons_words():
    [memory] = memories([statement("tabs"), statement("tabs, I said", 1, origin="proposed", strength="candidate")])
    assert len(memory.evidence) == 1


@given(st.data())
def test_the_order_of_arrival_does_not_matter(data):
    texts = data.draw(st.lists(st.sampled_from(["tabs", "spaces", "tabs, I said", "redis", "memcached"]), min_size=1))
    scopes, strengths = st.sampled_from(["user", "project"]), st.sampled_from(["hint", "candidate", "active"])
    said = [
        statement(text, day, scope=data.draw(scopes), strength=data.draw(strengths)) for day, text in enumerate(texts)
    ]
    rulings = data.draw(st.lists(st.sampled_from(["accept", "reject", "pin", "keep", "merge"])))
    targets = st.lists(st.sampled_from(said), min_size=1, max_size=2)
    verdicts = [rule(ruling, day + 0.5, *data.draw(targets)) for day, ruling in enumerate(rulings)]
    result = memories(said, verdicts)
    assert memories(data.draw(st.permutations(said)), data.draw(st.permutations(verdicts))) == result
    assert all((memory.status == "superseded") == (memory.replaced_by is not None) for memory in result)


def within(realm, said):
    return said.model_copy(update={"realm": realm})


def test_what_is_said_in_a_realm_holds_only_there():
    general, confined = memories([statement("tabs"), within("space:work", statement("spaces", 1))])
    assert (general.status, confined.status, confined.overrides) == ("active", "active", (general.id,))
    assert not confined.holds_in("/code/blog")
    assert confined.holds_in("/code/blog", ["space:work"])


def test_two_realms_share_no_evidence_and_no_conflict():
    said = [within("space:a", statement("tabs")), within("space:b", statement("tabs", 1))]
    found = memories([*said, within("space:c", statement("spaces", 2))])
    assert [(each.realm, each.status, each.conflicts) for each in found] == [
        (f"space:{name}", "active", ()) for name in "abc"
    ]


def test_saying_it_outside_the_realm_widens_it_in_the_words_said_there():
    [memory] = memories([within("space:work", statement("tabs")), statement("tabs, I said", 1)])
    assert (memory.realm, memory.text) == (None, "tabs, I said")


def test_a_memory_marked_as_replaced_comes_back_only_if_it_is_said_again():
    old = statement("tabs")
    retired = [rule("reject", 1, old, value="replaced")]
    assert standing([old], retired) == [("tabs", "superseded")]
    assert standing([old, statement("tabs", 2)], retired) == [("tabs", "superseded"), ("tabs", "active")]
