import pytest

from habitus.worker.linking import Linker
from tests.support.learning import shared_encoder
from tests.support.records import say


@pytest.mark.slow
def test_the_copy_of_the_vectors_follows_the_store(habitus):
    store, encoder = habitus.store, shared_encoder()
    linker = Linker(store, lambda: encoder)
    statements = []
    store.db._connection().set_trace_callback(statements.append)

    def link(text, day):
        say(habitus, text, day)
        statements.clear()
        linker.link_new_claims()
        read_again = any("FROM claims WHERE vector IS NOT NULL" in each for each in statements)
        text_of = {claim.key: claim.text for claim in store.texts.embedded()}
        links = store.texts.links([key for key in text_of if text_of[key] == text])
        return read_again, {text_of[key]: relation for found in links.values() for key, relation in found.items()}

    assert link("Always use npm", 0) == (True, {})
    assert link("Always use pnpm", 1) == (False, {"Always use npm": "opposes"})
    store.update_memories()
    habitus.review.forget(next(memory.id for memory in habitus.memories() if memory.text == "Always use pnpm"))
    assert link("Always use yarn", 2) == (True, {"Always use npm": "opposes"})
