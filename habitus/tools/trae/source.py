"""Trae: its conversations are encrypted, but its prompt list, its older sessions and its CLI's rollouts are not."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor
from habitus.sources.parsing.databases import DatabaseSource, has_key, is_database, open_database, stored, tables
from habitus.sources.parsing.editors import EDITOR_VARIABLES, workspace_project
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.streams import modified, read_head
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import Json, dig, digest, objects, string
from habitus.text.redact import redact
from habitus.tools.codex.source import Codex, RolloutReader, rollouts

_PROMPTS = "icube-ai-agent-storage-input-history"
_SESSIONS = "memento/icube-ai-agent-storage"


class Trae(DatabaseSource):
    name = "trae"
    title = "Trae"
    variables = EDITOR_VARIABLES
    limitation = "Trae encrypts its conversations: only your prompts can be read, without replies or tool calls."

    def roots(self, places: Places) -> list[Path]:
        editors = [places.app(name) / "User/workspaceStorage" for name in ("Trae", "Trae CN", "TRAE SOLO CN")]
        return [*editors, places.home / ".trae/cli/sessions", places.home / ".trae/cli/archived_sessions"]

    def find(self, root: Path) -> Iterable[Path]:
        databases = files_under(root, "*/state.vscdb")
        return databases or rollouts(root)

    def recognises(self, path: Path, head: bytes) -> bool:
        if is_database(head):
            return has_key(path, _PROMPTS, _SESSIONS)
        return self.is_usual_place(path) and Codex().recognises(path, head)

    def is_usual_place(self, path: Path) -> bool:
        return ".trae" in path.parts

    def why_unreadable(self, path: Path) -> str | None:
        encrypted = path.parts[-2:] == ("ai-agent", "database.db")
        return "Trae encrypts its history; `habitus connect trae` captures new prompts" if encrypted else None

    def key_of_captured(self, prompt: str) -> str | None:
        return _prompt_key(prompt)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        if path.suffix != ".vscdb" and not is_database(read_head(path, 16)):
            yield from RolloutReader(self.name, path).batches(cursor)
            return
        with open_database(path) as query:
            sessions, prompts = [
                stored(query, key) if "ItemTable" in tables(query) else None for key in (_SESSIONS, _PROMPTS)
            ]
        out, project = Transcript(self.name, modified(path)), workspace_project(path.parent)
        seen: set[str] = set()
        for session in objects(dig(sessions, "list")):
            out.begin(session.get("sessionId"), project)
            out.guess_time(session.get("createdAt"))
            for message in objects(session.get("messages")):
                out.attempt(_message, out, message, seen)
        out.begin(f"prompts-{digest(project)}", project)
        out.guess_time(modified(path).isoformat())
        for entry in objects(prompts):
            text = string(entry.get("inputText"))
            out.prompt(_prompt_key(text), text)
        yield out.batch({})


def _prompt_key(text: str) -> str:
    """A key made from the words alone, redacted as the hook's copy is. The prompt list has nothing else."""
    return digest("trae prompt", redact(unicodedata.normalize("NFC", text.strip()[:4000]))[0][:1000])


def _message(out: Transcript, message: Json, seen: set[str]) -> None:
    out.set_time(message.get("timestamp"))
    text = string(message.get("content") or dig(message, "agentTaskContent", "proposal"))
    key = out.content_key(out.session, message.get("role"), text)
    if message.get("role") == "user":
        # The first saying shares its key with the prompt list's copy.
        listed = _prompt_key(text)
        out.prompt(key if listed in seen else listed, text)
        seen.add(listed)
    elif message.get("role") == "assistant":
        out.reply(key, text)
