from habitus import AIConversation
from habitus.store.tables.journal import Selection
from habitus.store.topic import topic_before


def test_the_topic_is_the_latest_subject_on_the_same_branch(habitus):
    lines = ["Fix the navbar colours", "Design an authentication system", "/fork create b", "Plan the billing export"]
    with AIConversation() as chat:
        for line in [*lines, "/fork switch main", "Compare the two solutions", "ok", "I choose JWT"]:
            chat.record_interaction("user", line)
    [choice] = habitus.store.journal.events(Selection(roles=["human"]), last=1)
    assert topic_before(habitus.store.journal, choice) == "Design an authentication system"
