"""Memories made to order."""

import hashlib
from datetime import UTC, datetime, timedelta

from habitus.model import Evidence, Memory

NEWEST = datetime(2026, 3, 1, tzinfo=UTC)


def memory(text, project=None, *, days_ago=0, conversations=1, **fields):
    at = NEWEST - timedelta(days=days_ago)
    defaults = {
        "id": hashlib.sha256(f"{text}{project}".encode()).hexdigest()[:8],
        "kind": "decision" if project else "preference",
        "scope": "project" if project else "user",
        "status": "active",
        "importance": "normal",
        "tags": (),
        "confidence": 0.9,
        "evidence": tuple(Evidence(tool="codex", session=f"s{n}", quote=text, at=at) for n in range(conversations)),
    }
    return Memory(text=text, project=project and str(project), **(defaults | fields))
