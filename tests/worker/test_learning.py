import pytest

from habitus.errors import ModelUnavailableError
from habitus.extractors.detect import extract
from tests.support.learning import learn


def test_a_damaged_extractor_stops_the_run_and_blames_no_message(person, monkeypatch):
    person.conversation().human("Always use pnpm.")
    with monkeypatch.context() as damaged:
        damaged.setattr(extract, "parse", lambda message: {}["a damaged language file"])
        for _ in range(4):
            with pytest.raises(ModelUnavailableError, match="fails on every message"):
                learn(person.habitus)
    learn(person.habitus)
    assert person.pack() == ["Always use pnpm."]


def test_a_message_that_alone_breaks_the_extractor_is_set_aside(person, monkeypatch):
    parse = extract.parse
    monkeypatch.setattr(extract, "parse", lambda message: {}[0] if "poison" in message.text else parse(message))
    person.says("poison", "Always use pnpm.")
    assert (person.pack(), len(person.habitus.store.backlog.set_aside())) == (["Always use pnpm."], 1)


def test_a_store_is_learned_again_after_an_upgrade_and_its_verdicts_hold(person):
    person.says("Always use pnpm.", "Never use semicolons.", "Always answer in French.")
    habitus, store = person.habitus, person.habitus.store
    ids = {memory.text: memory.id for memory in habitus.memories()}
    habitus.review.reject(ids["Never use semicolons."])
    habitus.review.edit(ids["Always use pnpm."], "Use pnpm, never npm.")
    with store.db.writing():
        store.statements.remove([each.key for each in store.statements.of_memory(ids["Always answer in French."])])
        store.db.set_meta("extractor", "an earlier one")
    assert habitus.syncing.has_work()
    learn(habitus)
    assert set(person.pack()) == {"Use pnpm, never npm.", "Always answer in French."}
    assert not habitus.syncing.has_work()
