"""What has left the store and must still be taken out of the files beside it. A crash in between loses no step."""

from __future__ import annotations

import json
import os
from collections.abc import Collection

from habitus.store.db.database import EACH, Database, each
from habitus.store.tables.polishing import Polishing


class Erasures:
    def __init__(self, db: Database) -> None:
        self._db = db

    def note(self, phrases: Collection[str] = ()) -> None:
        Polishing(self._db).discard_waiting()
        self._db.set_meta(f"erasing {os.urandom(8).hex()}", json.dumps(sorted(phrases)))

    def unfinished(self) -> dict[str, list[str]]:
        return {key: json.loads(value) for key, value in self._db.rows("SELECT * FROM meta WHERE key GLOB 'erasing *'")}

    def finish(self, keys: Collection[str]) -> None:
        self._db.run(f"DELETE FROM meta WHERE key IN {EACH}", each(keys))
