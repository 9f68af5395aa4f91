"""The contract of a scripted conversation, without a store."""

import tempfile
from pathlib import Path

from habitus.config import Settings
from habitus.handoff.analysis.build import build_contract
from habitus.ingest.cleaning import Cleaner
from habitus.places import Places
from habitus.tools.claude_code.source import ClaudeCode
from tests.support.scripted import Script


def events_of(source, log):
    clean = Cleaner(Settings())
    batches = list(source.read(log, None, Places.current()))
    withdrawn = {key for batch in batches for key in batch.withdrawn}
    first = {}
    for event in (event for batch in batches for event in batch.events if event.key not in withdrawn):
        first.setdefault(event.key, clean(event))
    return list(first.values())


def contract_for(*lines, earlier=None):
    with tempfile.TemporaryDirectory() as folder:
        events = events_of(ClaudeCode(), Script("shop", list(lines)).play(Path(folder)).path)
    return build_contract(events, threshold=0.7, earlier=earlier)
