"""Pi: one JSON Lines file for each conversation, with all its branches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import all_records
from habitus.sources.parsing.streams import (
    modified,
)
from habitus.sources.parsing.templates import command_behind, template_files
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import (
    Json,
)
from habitus.tools.pi.entries import EntryReader, is_session


class Pi(Source):
    name = "pi"
    title = "Pi"
    variables = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")

    def roots(self, places: Places) -> list[Path]:
        return [places.folder("PI_CODING_AGENT_SESSION_DIR", agent_folder(places) / "sessions")]

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "*.jsonl", "*/*.jsonl")

    def recognises(self, path: Path, head: bytes) -> bool:
        return is_session(head)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out = Transcript(self.name, modified(path))
        _Reader(out, [agent_folder(places), path.parent.parent.parent]).read(list(all_records(path, out)), path.stem)
        yield out.whole(cursor)


def agent_folder(places: Places) -> Path:
    return places.folder("PI_CODING_AGENT_DIR", ".pi/agent")


class _Reader(EntryReader):
    """Pi logs a prompt template as if its text had been typed."""

    def __init__(self, out: Transcript, folders: list[Path]) -> None:
        super().__init__(out)
        self._folders = folders
        self._templates: dict[str, str] | None = None

    def user(self, key: str, text: str, message: Json) -> None:
        if self._templates is None:
            folders = [*self._folders, *([Path(self.out.project, ".pi")] if self.out.project else [])]
            self._templates = template_files(file for folder in folders for file in folder.glob("prompts/*.md"))
        if command := command_behind(text, self._templates):
            self.out.prompt(key, command, "command")
        else:
            super().user(key, text, message)
