from habitus.core.pruning import suggestions
from tests.support.records import say


def test_stale_memories_and_those_of_gone_projects_are_suggested_until_kept(habitus, home):
    stale = say(habitus, "Sign every commit", 0, project=str(home))
    say(habitus, "I am a nurse", 0, project=str(home), kind="identity")
    gone = say(habitus, "We chose Hugo", 300, project=str(home / "deleted"), scope="project")
    assert [(each.kind, each.memories) for each in suggestions(habitus)] == [
        ("stale", (stale,)),
        ("gone", (gone,)),
    ]
    habitus.review.keep(stale.id, gone.id)
    assert suggestions(habitus) == []


def test_a_candidate_that_opposes_an_active_memory_is_a_conflict(habitus, home):
    kept = say(habitus, "Always indent with tabs", project=str(home))
    say(habitus, "Always indent with spaces", 1, project=str(home), strength="candidate")
    habitus.review.keep(kept.id)
    [conflict] = suggestions(habitus)
    assert (conflict.kind, [memory.status for memory in conflict.memories]) == ("conflict", ["active", "candidate"])
