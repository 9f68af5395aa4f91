"""Cursor: the editor's database, the agent's transcripts and the CLI's store. A chat is read from the fullest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, UnreadableLogError
from habitus.sources.parsing.databases import DatabaseSource, has_key, is_database, open_database, stored, tables
from habitus.sources.parsing.editors import EDITOR_VARIABLES
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.streams import modified, read_head
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import dig
from habitus.tools.cursor import transcripts as cursor_transcripts
from habitus.tools.cursor.chats import OLDEST_CHATS, ChatReader
from habitus.tools.cursor.exported import is_export, read_export

_TRANSCRIPTS = ("*/agent-transcripts/*/*.jsonl", "*/agent-transcripts/*.jsonl", "*/agent-transcripts/*.txt")
_DATABASE = "User/globalStorage/state.vscdb"


class CursorEditor(DatabaseSource):
    name = "cursor"
    title = "Cursor"
    variables = (*EDITOR_VARIABLES, "CURSOR_DATA_DIR", "CURSOR_CONFIG_DIR")

    def roots(self, places: Places) -> list[Path]:
        editor = [places.app("Cursor") / "User" / folder for folder in ("globalStorage", "workspaceStorage")]
        agent = [home / folder for folder in ("projects", "chats") for home in _agent_homes(places)]
        return [*editor, *agent, places.folder("XDG_CONFIG_HOME", ".config") / "cursor/chats"]

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "state.vscdb", _DATABASE, "*/state.vscdb", *_TRANSCRIPTS, "*/*/store.db")

    def recognises(self, path: Path, head: bytes) -> bool:
        if not is_database(head):
            return cursor_transcripts.is_transcript(head) or is_export(head)
        with open_database(path) as query:
            present = tables(query)
        return "cursorDiskKV" in present or present >= {"blobs", "meta"} or has_key(path, OLDEST_CHATS)

    def is_prompt_list(self, path: Path) -> bool:
        return path.suffix == ".md"

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        everywhere = _with_imported_home(path, places)
        out = Transcript(self.name, modified(path))
        if path.suffix not in (".vscdb", ".db") and is_export(read_head(path, 2000)):
            read_export(out, path)
            yield out.whole(cursor)
            return
        if path.suffix not in (".vscdb", ".db") and not is_database(read_head(path, 16)):
            if not _editor_has(path.stem, everywhere):
                cursor_transcripts.read_transcript(out, path, places.projects)
            # Cursor has been seen to empty a transcript, which takes nothing back.
            yield out.whole(cursor) if out.events else out.batch(cursor or {})
            return
        transcripts = cache(lambda: _transcripts(everywhere))
        with open_database(path) as query:
            if "blobs" not in tables(query):
                reader = ChatReader(self.name, path, query, lambda chat: self._keys_in(transcripts().get(chat)))
                yield from reader.batches(cursor or {})
                return
            if path.parent.name not in transcripts() and not _editor_has(path.parent.name, everywhere):
                cursor_transcripts.read_store(out, path, query, places.projects)
        yield out.whole(cursor)

    def _keys_in(self, transcript: Path | None) -> list[str]:
        if transcript is None:
            return []
        with suppress(OSError, UnreadableLogError):
            out = Transcript(self.name, modified(transcript))
            cursor_transcripts.read_transcript(out, transcript, ())
            return [event.key for event in out.events]
        return []


def _agent_homes(places: Places) -> list[Path]:
    return list(dict.fromkeys(places.folder(name, ".cursor") for name in ("CURSOR_DATA_DIR", "CURSOR_CONFIG_DIR")))


def _with_imported_home(path: Path, places: Places) -> list[Places]:
    """A log imported from a copy of a home folder has its other copies there, laid out for any system."""
    marks = (".cursor", ".config", "Library", "AppData")
    homes = [folder.parent for folder in path.parents if folder.name in marks and folder.parent != places.home]
    return [places, *(Places(home, {}, system) for home in homes[:1] for system in ("linux", "darwin", "win32"))]


def _transcripts(everywhere: list[Places]) -> dict[str, Path]:
    folders = {home / "projects" for places in everywhere for home in _agent_homes(places)}
    return {path.stem: path for folder in folders for path in files_under(folder, *_TRANSCRIPTS)}


def _editor_has(chat: str, everywhere: list[Places]) -> bool:
    for database in filter(Path.is_file, (places.app("Cursor") / _DATABASE for places in everywhere)):
        with suppress(UnreadableLogError), open_database(database) as query:
            record = stored(query, f"composerData:{chat}", "cursorDiskKV")
            if dig(record, "fullConversationHeadersOnly") or dig(record, "conversation"):
                return True
    return False
