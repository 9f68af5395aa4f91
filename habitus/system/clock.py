"""Times as the store keeps them: whole microseconds since 1970, UTC."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def now() -> datetime:
    return datetime.now(UTC)


def microseconds(at: datetime) -> int:
    return (at - _EPOCH) // _TICK


def moment(count: int) -> datetime:
    return _EPOCH + count * _TICK
