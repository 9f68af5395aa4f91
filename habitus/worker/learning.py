"""Taking typed messages from the backlog to statements."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import PureWindowsPath

from habitus.errors import HabitusError, ModelUnavailableError
from habitus.extractors.detect.extract import Extractor, Feedback, Message
from habitus.extractors.embedding.encoder import Encoder
from habitus.extractors.language.retractions import scratches
from habitus.model import REPLACED, Event, Finding, Span, Verdict
from habitus.store.db.identifiers import statement_of
from habitus.store.store import Store
from habitus.store.topic import topic_before
from habitus.system.clock import microseconds
from habitus.worker.feedback import current_feedback

log = logging.getLogger(__name__)

_BATCH = 300
_LANES, _GROUP = 3, 20
_BEFORE_CHARS = 2000
_PREVIOUS_MESSAGES = 3
_KNOWN_SENTENCE = "From now on always run the tests."
_Reading = tuple[Event, Message, list[Finding]]


class Learner:
    def __init__(self, store: Store, encoder: Callable[[], Encoder], model: str) -> None:
        self._store = store
        self._encoder = encoder
        self._trying: list[str] = []
        self._loaded = False
        self._lanes = ThreadPoolExecutor(_LANES)
        self.projects: set[str] = set()
        """The roots of those in which it has read something, until someone clears this."""
        self.extractor = Extractor(self._load_encoder, model)

    def read_batch(self, trust_headless: bool, *, overlap: bool = False) -> None:
        """With `overlap`, the rules read some messages while the model is busy with others."""
        journal = self._store.journal
        events = [event for key in self._store.backlog.next(_BATCH) if (event := journal.get(key))]
        if not events:
            return
        read = partial(self._read, trust_headless=trust_headless, feedback=current_feedback(self._store))
        self._attempt([event.key for event in events])
        try:
            if overlap and self._loaded:
                groups = (events[start : start + _GROUP] for start in range(0, len(events), _GROUP))
                self._keep([each for group in self._lanes.map(read, groups) for each in group])
            else:
                self._keep(read(events))
        except HabitusError:
            self.cancel_attempt()
            raise
        except Exception:
            log.exception("extraction failed on a batch of %d", len(events))
            self._check_extractor()
        self._trying = []
        self.projects.update(event.project for event in events if event.project)

    def cancel_attempt(self) -> list[str]:
        """Undo the attempt count of the current batch, whose messages are not what stops the worker."""
        keys, self._trying = self._trying, []
        if keys:
            self._store.backlog.count_attempt(keys, -1)
        return keys

    def _read(self, events: list[Event], trust_headless: bool, feedback: Feedback | None) -> list[_Reading]:
        messages = [self._message(event, trust_headless) for event in events]
        return list(zip(events, messages, self.extractor.extract(messages, feedback), strict=True))

    def _check_extractor(self) -> None:
        """Try a known sentence. If that fails too, the fault is ours, and no message may be set aside for it."""
        try:
            self.extractor.extract([Message(_KNOWN_SENTENCE)])
        except Exception as error:
            self.cancel_attempt()
            cause = f"The extractor fails on every message ({type(error).__name__}); a file of habitus may be damaged."
            raise ModelUnavailableError(f"{cause} Install habitus again.") from error

    def _attempt(self, keys: list[str]) -> None:
        """Counted beforehand, since a message that kills the process leaves no other trace."""
        if keys:
            self._store.backlog.count_attempt(keys)
        self._trying = keys

    def _load_encoder(self) -> Encoder:
        """If the first load kills the worker, no message is to blame."""
        if not self._loaded:
            keys = self.cancel_attempt()
            self._encoder()
            self._attempt(keys)
            self._loaded = True
        return self._encoder()

    def _message(self, event: Event, trust_headless: bool) -> Message:
        journal = self._store.journal
        previous = journal.before(event, "human", _PREVIOUS_MESSAGES)
        replies = [reply for reply in journal.before(event, "assistant") if not previous or reply.at >= previous[-1].at]
        if event.follows:
            replies = [reply for reply in [journal.get(event.follows)] if reply and reply.role == "assistant"]
        return Message(
            text=event.text,
            before=replies[0].text[-_BEFORE_CHARS:] if replies else "",
            headless=event.headless and not trust_headless,
            project_name=PureWindowsPath(event.project).name if event.project else None,
            topic=cache(partial(topic_before, journal, event)),
            previous=tuple(earlier.text for earlier in previous),
        )

    def _keep(self, readings: Sequence[_Reading]) -> None:
        store = self._store
        with store.db.writing():
            for event, message, found in readings:
                current = store.journal.get(event.key)
                if current is None or current.text != event.text:
                    # It was purged, or a part of it forgotten, meanwhile.
                    store.backlog.count_attempt([event.key], -1)
                    continue
                if message.headless:
                    found = [finding.model_copy(update={"habit_forming": False}) for finding in found]
                store.revise(event.key, [statement_of(finding, event, "said", store.device) for finding in found])
                if not message.headless and scratches(event.text):
                    self._take_back_previous(event)
                store.backlog.finish(event.key)

    def _take_back_previous(self, event: Event) -> None:
        """Record "scratch that" as a verdict on the message before it. Every machine derives the same one."""
        store = self._store
        for previous in store.journal.before(event, "human"):
            whole = Span("", previous.key, 0, len(previous.text))
            clock = microseconds(event.at) - 1
            store.record(
                [
                    Verdict(
                        id=event.key,
                        ruling="reject",
                        value=REPLACED,
                        targets=(whole,),
                        at=event.at,
                        clock=clock,
                        device="",
                    )
                ]
            )
