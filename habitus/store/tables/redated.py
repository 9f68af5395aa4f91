"""Corrected times for what was dated in the future, so that a clock that once ran ahead cannot have the last word.

The records keep their own times, which other machines need; only the building of memories goes by these.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from habitus.store.db.database import EACH, Database, each
from habitus.system.clock import microseconds, moment, now

if TYPE_CHECKING:
    from habitus.model import Statement, Verdict

DRIFT = timedelta(hours=1)
"""Clocks that differ by less are taken as they are."""


def horizon() -> int:
    """The latest time that can be right. This file's own date keeps a clock that was reset from doubting everything."""
    return max(microseconds(now() + DRIFT), int(Path(__file__).stat().st_mtime * 1e6))


class Redated:
    def __init__(self, db: Database) -> None:
        self._db = db

    def clock_went_back(self) -> bool:
        """Whether something that looked right when it was stored now lies in the future."""
        return int(self._db.meta("latest time") or 0) > horizon()

    def note(self, statements: Collection[Statement], verdicts: Collection[Verdict], *, late: bool = False) -> None:
        """Place those that lie ahead, in their own order: at this moment or, if `late`, after all that does not."""
        times = {s.key: microseconds(s.at) for s in statements} | {v.id: v.clock for v in verdicts}
        limit, known = horizon(), self._times(times)
        sound = [time for time in (times | known).values() if time <= limit]
        ahead = sorted((time, key) for key, time in (times | known).items() if time > limit)
        start = max(sound, default=0) if late and sound else max([microseconds(now()), *sound])
        rows = [(key, start + number) for number, (_, key) in enumerate(ahead, 1)]
        self._db.run_many("INSERT OR REPLACE INTO redated VALUES (?, ?)", rows)
        latest = 0 if late else int(self._db.meta("latest time") or 0)
        self._db.set_meta("latest time", max([latest, *sound, *(at for _, at in rows)]))

    def statements(self, statements: Sequence[Statement]) -> list[Statement]:
        times = self._times([s.key for s in statements])
        return [s.model_copy(update={"at": moment(times[s.key])}) if s.key in times else s for s in statements]

    def verdicts(self, verdicts: Sequence[Verdict]) -> list[Verdict]:
        times = self._times([v.id for v in verdicts]) if verdicts else {}
        return [
            v.model_copy(update={"clock": times[v.id], "at": min(v.at, moment(times[v.id]))}) if v.id in times else v
            for v in verdicts
        ]

    def _times(self, keys: Collection[str] | Mapping[str, int]) -> dict[str, int]:
        return dict(self._db.rows(f"SELECT * FROM redated WHERE key IN {EACH}", each(keys)))
