"""Write conversations as Claude Code writes them, under a throw-away home directory."""

from __future__ import annotations

import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

START = datetime(2026, 1, 5, 9, 0, tzinfo=UTC)


class Conversation:
    """One conversation's log. Each call appends a record, a second after the last, and returns its time."""

    def __init__(self, home: Path, project: str, name: str, start: datetime = START) -> None:
        self.cwd = home / "code" / project
        (self.cwd / ".git").mkdir(parents=True, exist_ok=True)
        self.id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{project}/{name}"))
        folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.cwd))
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / f"{self.id}.jsonl"
        self.now = start
        self._parent: str | None = None
        self._count = 0

    def human(self, text: str, **extra: Any) -> datetime:
        return self._append("user", {"role": "user", "content": text}, **extra)

    def assistant(self, text: str) -> datetime:
        return self._reply({"type": "text", "text": text})

    def tool(self, name: str, arguments: dict[str, Any], output: str, error: bool = False) -> datetime:
        call = f"toolu_{self.id[:8]}{self._count:016d}"
        self._reply({"type": "tool_use", "id": call, "name": name, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": error}
        detail = f"Error: {output}" if error else {"stdout": output, "stderr": "", "interrupted": False}
        return self._append("user", {"role": "user", "content": [result]}, toolUseResult=detail)

    def _reply(self, block: dict[str, Any]) -> datetime:
        usage = {"input_tokens": 4, "cache_read_input_tokens": 15_000 + 200 * self._count, "output_tokens": 120}
        message = {"id": f"msg_{self.id[:8]}{self._count:016d}", "type": "message", "role": "assistant"}
        return self._append("assistant", message | {"model": "claude-sonnet-4-5", "content": [block], "usage": usage})

    def _append(self, kind: str, message: dict[str, Any], **extra: Any) -> datetime:
        self._count += 1
        self.now += timedelta(seconds=1)
        own = str(uuid.uuid5(uuid.UUID(self.id), str(self._count)))
        record = {
            "parentUuid": self._parent,
            "isSidechain": False,
            "userType": "external",
            "cwd": str(self.cwd),
            "sessionId": self.id,
            "version": "2.1.0",
            "gitBranch": "main",
            "type": kind,
            "message": message,
            "uuid": own,
            "timestamp": self.now.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        }
        self._parent = own
        with self.path.open("a", encoding="utf-8") as log:
            log.write(json.dumps(record | extra, ensure_ascii=False, separators=(",", ":")) + "\n")
        return self.now
