"""Windsurf: its own history is encrypted, but it writes a plain transcript once a hook asks for one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from habitus.model import Permission
from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.editors import parent_folder
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import all_records
from habitus.sources.parsing.streams import head_records, modified
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import Json, dig, digest, integer, local_path, mapping, sequence, string

_TOOLS = ("run_command", "code_action", "view_file", "list_directory", "find", "grep_search", "mcp_tool")
_WEB_TOOLS = ("read_url_content", "search_web")
_ACKNOWLEDGED: dict[str, Permission] = {
    "ACKNOWLEDGEMENT_TYPE_ACCEPT": "approved",
    "ACKNOWLEDGEMENT_TYPE_REJECT": "denied",
}


class Windsurf(Source):
    name = "windsurf"
    title = "Windsurf"
    limitation = (
        "Windsurf encrypts its history. Versions with Cascade (before 3.9.19) write transcripts once connected."
    )

    def roots(self, places: Places) -> list[Path]:
        return [places.home / ".windsurf/transcripts"]

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "*.jsonl")

    def recognises(self, path: Path, head: bytes) -> bool:
        return any(
            record.get("type") in ("user_input", "planner_response") and record["type"] in record
            for record in head_records(head)
        )

    def why_unreadable(self, path: Path) -> str | None:
        return "Windsurf encrypts its history, which cannot be read" if path.suffix == ".pb" else None

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out = Transcript(self.name, modified(path))
        steps = [(string(step.get("type")), step) for step in all_records(path, out)]
        details = [mapping(step.get(kind)) for kind, step in steps]
        out.begin(path.stem, _project(details))
        # The file holds no id, and its name can change. Its opening exchange tells it from other conversations.
        opening = digest(
            *(detail.get(field) for detail in details[:2] for field in ("user_response", "response", "command", "path"))
        )
        for (kind, step), detail in zip(steps, details, strict=True):
            out.attempt(_step, out, opening, kind, step.get("status"), detail)
        yield out.whole(cursor)


def _project(details: list[Json]) -> str | None:
    if folder := next(filter(None, (local_path(detail.get("cwd")) for detail in details)), None):
        return folder
    files = (local_path(detail.get("path")) for detail in details if {"content", "new_content"} & detail.keys())
    return min((parent_folder(file) for file in files if file), key=len, default=None)


def _step(out: Transcript, opening: str, kind: str, status: object, detail: Json) -> None:
    if kind == "user_input":
        text = string(detail.get("user_response")).strip()
        out.prompt(out.content_key(opening, kind, text), text)
        rules = [name for names in mapping(detail.get("rules_applied")).values() for name in sequence(names)]
        out.rules(digest(opening, "rules", rules), rules)
    elif kind == "planner_response":
        text = string(detail.get("response"))
        out.reply(out.content_key(opening, kind, text), text)
    elif kind in _TOOLS or kind in _WEB_TOOLS:
        call = out.content_key(opening, kind, detail.get("command"), detail.get("path"))
        out.call(call, kind, detail)
        if status in ("done", "error", "canceled"):
            answer = _ACKNOWLEDGED.get(string(detail.get("acknowledgement_type")))
            out.result(
                call,
                string(detail.get("output") or detail.get("content") or dig(detail, "result")),
                exit_code=integer(detail.get("exit_code")),
                failed=status != "done",
                permission="denied" if detail.get("user_rejected") is True else answer,
            )
