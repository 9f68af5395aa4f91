"""The worker's learning, run in the test's own process on one shared model."""

from datetime import timedelta
from functools import cache

from habitus.config import DEFAULT_MODEL
from habitus.extractors.embedding.encoder import Encoder
from habitus.worker.services import Services
from tests.support.claude_log import START, Conversation


@cache
def shared_encoder():
    return Encoder(DEFAULT_MODEL)


def learn(habitus):
    """Read the logs, and learn from them."""
    habitus.syncing.read()
    services = Services(habitus.store, habitus.settings)
    services._encoder = shared_encoder()
    while services.learn(trust_headless=False)["left"]:
        continue


class Person:
    """Says each thing in a conversation of its own, a day after the last."""

    def __init__(self, habitus, home):
        self.habitus, self.home, self.days = habitus, home, 0

    def conversation(self, project="shop"):
        self.days += 1
        return Conversation(self.home, project, str(self.days), START + timedelta(days=self.days))

    def says(self, *texts, project="shop", after=""):
        for text in texts:
            talk = self.conversation(project)
            if after:
                talk.assistant(after)
            talk.human(text)
        learn(self.habitus)

    def pack(self, project="shop"):
        return [memory.text for memory in self.habitus.pack(self.home / "code" / project).chosen]

    def having(self, status):
        return [memory.text for memory in self.habitus.memories([status])]
