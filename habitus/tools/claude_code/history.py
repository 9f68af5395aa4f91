"""Claude Code's list of every prompt. It outlives the transcripts, which are deleted after 30 days."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from habitus.sources.parsing.lines import LineReader
from habitus.sources.parsing.streams import head_records
from habitus.sources.parsing.values import Json, digest, string
from habitus.tools.claude_code.folders import folder_name

HISTORY = "history.jsonl"


def is_history(head: bytes) -> bool:
    return any(record.keys() >= {"display", "timestamp", "project"} for record in head_records(head))


def transcript_path(history: Path, project: str | None, session: str) -> Path:
    return history.with_name("projects") / folder_name(project or "") / f"{Path(session).name}.jsonl"


class HistoryReader(LineReader):
    """Gives the prompts of the conversations that have no transcript. Pasted text is stored apart, and is left out."""

    command_marks = "/!"

    def take(self, record: Json) -> None:
        self.project = string(record.get("project")) or None
        self.set_time(record.get("timestamp"))
        # The oldest lines name no conversation, so a day's prompts in one project count as one.
        self.session = string(record.get("sessionId")) or f"prompts-{digest(self.project, self.at.date())}"
        if self.session not in self._transcripts:
            text = string(record["display"])
            self.prompt(digest("history", self.session, record.get("timestamp"), text), text)

    @cached_property
    def _transcripts(self) -> set[str]:
        return {path.stem for path in self.path.parent.glob("projects/*/*.jsonl")}
