import pytest

from habitus.config import DEFAULT_MODEL
from habitus.extractors.detect.extract import Extractor, Message
from tests.support.learning import shared_encoder


@pytest.fixture(scope="session")
def encoder():
    return shared_encoder()


@pytest.fixture(scope="session")
def extractor(encoder):
    return Extractor(lambda: encoder, DEFAULT_MODEL)


@pytest.fixture
def find(extractor):
    """The findings of one message, by default without the hints."""

    def run(text, *, hints=False, feedback=None, **context):
        found = extractor.extract([Message(text, **context)], feedback)[0]
        return [finding for finding in found if hints or finding.strength != "hint"]

    return run
