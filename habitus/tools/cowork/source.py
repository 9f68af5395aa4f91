"""Claude Cowork: Claude Code's transcripts, in a folder for each conversation inside Claude Desktop's own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.streams import (
    neighbour_json,
    read_head,
)
from habitus.sources.parsing.values import (
    Json,
    mapping,
    sequence,
    string,
)
from habitus.tools.claude_ai.desktop import DESKTOP_VARIABLES, desktop_folders
from habitus.tools.claude_code.source import ClaudeCode, TranscriptReader

FOLDER = "local-agent-mode-sessions"


class Cowork(Source):
    name = "cowork"
    title = "Claude Cowork"
    variables = DESKTOP_VARIABLES

    def roots(self, places: Places) -> list[Path]:
        return [folder / FOLDER for folder in desktop_folders(places)]

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "*/*/local_*/.claude/projects/*/**/*.jsonl")

    def recognises(self, path: Path, head: bytes) -> bool:
        return self.is_usual_place(path) and ClaudeCode().recognises(path, head)

    def is_usual_place(self, path: Path) -> bool:
        return FOLDER in path.parts or b'"local-agent"' in read_head(path, 1 << 16)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        # The audit log beside the transcripts repeats them.
        return iter(()) if path.name == "audit.jsonl" else _Reader(self.name, path).batches(cursor)


class _Reader(TranscriptReader):
    def __init__(self, tool: str, path: Path) -> None:
        super().__init__(tool, path)
        own = next((folder for folder in path.parents if folder.name.startswith("local_")), None)
        self._about = mapping(neighbour_json(own.with_name(f"{own.name}.json"))) if own else {}

    def enter(self, cwd: str) -> None:
        """Set the project to the folder that the person chose. The log's own is a sandbox's."""
        chosen = [folder for folder in sequence(self._about.get("userSelectedFolders")) if string(folder)]
        self.project, self.folders = chosen[0] if chosen else None, tuple(chosen[1:])

    def is_scripted(self, record: Json) -> bool:
        return bool(self._about.get("scheduledTaskId"))
