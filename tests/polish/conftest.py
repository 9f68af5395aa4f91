import json

import pytest

from habitus.polish.requests import plan
from habitus.worker.client import Worker
from tests.support.in_process import run
from tests.support.learning import shared_encoder


class Chat:
    """Plays the model: it cites the quotes that hold some words."""

    def __init__(self, person):
        self._person = person

    def ids(self, words):
        quotes = [quote for request in plan(self._person.habitus) for quote in request.quotes]
        return [quote.id for quote in quotes if words in quote.statement.quote]

    def line(self, text, words, kind="preference", scope="user"):
        return {"text": text, "kind": kind, "scope": scope, "quotes": self.ids(words)}

    def answers(self, *lines, drop=(), yes=True):
        reply = self._person.home / "reply.txt"
        reply.write_text(f"Sure!\n```json\n{json.dumps({'memories': lines, 'drop': drop})}\n```\nAnything else?")
        return run("polish", "--apply", reply, *["--yes"] * yes)


@pytest.fixture
def chat(person, monkeypatch):
    """The model is the shared one in this process, and the `person` fixture has done the learning."""
    monkeypatch.setattr(Worker, "call", lambda _, method, texts: shared_encoder().embed(texts))
    monkeypatch.setattr("habitus.ui.cli.polish._catch_up", lambda habitus: None)
    return Chat(person)
