"""What the worker can be asked to do. Arguments and results are JSON."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from typing import Any, TypeVar

from habitus.config import Settings
from habitus.errors import HabitusError
from habitus.extractors.detect.extract import Message
from habitus.extractors.embedding.encoder import Encoder
from habitus.extractors.embedding.models import is_default_model
from habitus.extractors.version import extractor_version
from habitus.store.index import VectorIndex
from habitus.store.store import Store
from habitus.store.tables.memories import SHOWN
from habitus.worker.feedback import current_feedback, reconsider_candidates
from habitus.worker.learning import Learner
from habitus.worker.linking import Linker
from habitus.worker.observing import observe
from habitus.worker.sampling import closeness, sample_conversations
from habitus.worker.vectors import unpacked

log = logging.getLogger(__name__)
T = TypeVar("T")


class Services:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._model = settings.embedding.model
        self._encoder: Encoder | None = None
        self._threads = os.cpu_count() or 1
        self._steps = 0
        self._index = VectorIndex(store.paths.index)
        self._learner = Learner(store, self.encoder, self._model)
        self._linker = Linker(store, self.encoder)
        searches = (self.similar, self.similar_messages)
        offered = (self.load, self.learn, self.sample, self.upkeep, self.embed, self.explain, *searches)
        self.methods: dict[str, Callable[..., Any]] = {method.__name__: method for method in offered}

    @property
    def is_warm(self) -> bool:
        return self._encoder is not None

    def encoder(self) -> Encoder:
        if self._encoder is None:
            self._encoder = Encoder(self._model)
        self._encoder.share_cores(self._threads)
        return self._encoder

    def load(self) -> None:
        self.encoder()

    def learn(self, trust_headless: bool, polite: bool = False) -> dict[str, Any]:
        """One step of the backlog. A `polite` one leaves the other cores alone."""
        store, learner = self._store, self._learner
        self._threads = 1 if polite else os.cpu_count() or 1
        self._follow_model()
        self._follow_extractor()
        reconsider_candidates(store)
        try:
            learner.read_batch(trust_headless, overlap=self._threads > 1 and is_default_model(self._model))
            self._linker.link_new_claims()
        finally:
            self._update_now_and_then()
        if not len(store.backlog):
            while learner.projects:
                observe(store, learner.projects.pop())
            self._linker.link_new_claims()
            store.update_memories()
        return {"left": len(store.backlog) + store.texts.count_to_embed(), "note": learner.extractor.limitation}

    def sample(self, polite: bool = False) -> int:
        """One step of indexing conversations. Returns how many are left."""
        self._threads = 1 if polite else os.cpu_count() or 1
        self._follow_model()
        sample_conversations(self._store, self.encoder)
        return self._store.passages.count_behind()

    def upkeep(self) -> None:
        """Bring the index up to date with the store. It needs no model."""
        self._with_index(lambda: None)

    def embed(self, texts: list[str]) -> list[list[float]]:
        return [vector.tolist() for vector in self.encoder().embed(texts)]

    def similar(self, query: str, count: int) -> dict[str, float]:
        """The cosine of each of the memories nearest in meaning, by id."""
        self._follow_model()
        while self._store.texts.count_to_embed():
            self._linker.link_new_claims()
        self._store.update_memories()
        vector = self.encoder().embed([query])[0]
        cosines = self._with_index(lambda: self._index.nearest("claims", vector, count))
        pairs = sorted(self._store.memories.by_text(cosines), key=lambda pair: cosines[pair[0]])
        return {memory: cosines[claim] for claim, memory in pairs}

    def similar_messages(self, query: str, count: int) -> dict[str, float]:
        """How near each of the nearest conversations is, by the key of its nearest message."""
        vector = self.encoder().embed([query])[0]
        return closeness(self._store, vector, self._with_index(lambda: self._index.nearest("passages", vector, count)))

    def explain(self, text: str, before: str) -> dict[str, Any]:
        extractor = self._learner.extractor
        parts = extractor.explain(Message(text, before=before), current_feedback(self._store))
        return {
            "note": extractor.limitation,
            "parts": [
                {
                    "text": p.text,
                    "score": p.score,
                    "reasons": p.reasons,
                    "finding": p.findings[0].model_dump() if p.findings else None,
                }
                for p in parts
            ],
        }

    def close(self) -> None:
        self._index.close()
        self._store.close()

    def abandon(self) -> None:
        self._learner.cancel_attempt()

    def _update_now_and_then(self) -> None:
        """In a long run, after steps 1, 2, 4, 8 and so on. Each update may build most of the memories again."""
        self._steps = self._steps + 1 if len(self._store.backlog) else 0
        if self._steps.bit_count() <= 1:
            self._store.update_memories()

    def _follow_extractor(self) -> None:
        """After an upgrade, read every message again. The person's verdicts hold."""
        store = self._store
        if (known := store.db.meta("extractor")) != extractor_version():
            with store.db.writing():
                if known:
                    store.backlog.refill()
                    store.texts.start_over()
                store.db.set_meta("extractor", extractor_version())

    def _follow_model(self) -> None:
        """Vectors of different models cannot be compared."""
        known = self._store.db.meta("model")
        if known == self._model:
            return
        if known:
            # A misspelt model must fail before the old vectors are given up.
            self.encoder()
            self._index.reset()
        with self._store.db.writing():
            self._store.texts.start_over()
            self._store.passages.start_over()
            self._store.db.set_meta("model", self._model)

    def _with_index(self, use: Callable[[], T]) -> T:
        try:
            self._refresh_index()
            return use()
        except HabitusError:
            raise
        except Exception:
            log.exception("the index is damaged, and is rebuilt")
            self._index.reset()
            self._refresh_index()
            return use()

    def _refresh_index(self) -> None:
        store = self._store
        if not self._index.is_whole():
            store.db.drop_meta("indexed")

        def claim_vectors(keys: list[str]) -> dict[str, Any]:
            return unpacked({claim.key: claim.vector for claim in store.texts.embedded(keys)})

        for name, state in store.unindexed().items():
            if name == "claims":
                self._index.update(name, store.texts.shown(SHOWN), claim_vectors)
            else:
                self._index.update(name, store.passages.ids(), lambda ids: unpacked(store.passages.vectors(ids)))
            store.db.set_meta(f"indexed {name}", state)
