"""Copilot Chat in VS Code: a log of operations on one conversation's state, or in older versions the state itself."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from habitus.model import Permission
from habitus.places import Places
from habitus.sources.base import Batch, Cursor
from habitus.sources.parsing.databases import DatabaseSource, has_key, is_database, open_database, stored, tables
from habitus.sources.parsing.editors import EDITOR_VARIABLES, VS_CODE, workspace_project
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import all_records
from habitus.sources.parsing.streams import document_has_fields, head_records, modified, read_document, read_head
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import Json, dig, digest, integer, local_path, mapping, objects, sequence, string

_OLDEST = "interactive.sessions"
_FOLDERS = ("workspaceStorage", "globalStorage/emptyWindowChatSessions", "globalStorage/transferredChatSessions")
_OPERATIONS = re.compile(rb'\s*\{\s*"kind": ?0, ?"v"')
_ANSWERS: dict[int | None, Permission] = {0: "denied", 4: "approved", 5: "denied"}
_STILL_ANSWERING = (0, 4)


class Copilot(DatabaseSource):
    name = "copilot"
    title = "Copilot Chat in VS Code"
    variables = (*EDITOR_VARIABLES, "VSCODE_PORTABLE")

    def roots(self, places: Places) -> list[Path]:
        editors = [places.app(name) for name in VS_CODE]
        if places.env.get("VSCODE_PORTABLE"):
            editors.append(places.folder("VSCODE_PORTABLE", "") / "user-data")
        return [editor / "User" / folder for editor in editors for folder in _FOLDERS]

    def find(self, root: Path) -> Iterable[Path]:
        if root.name.lower().endswith("chatsessions"):
            found = files_under(root, "*.json", "*.jsonl")
        else:
            found = files_under(root, "*/state.vscdb", "*/chatSessions/*.json", "*/chatSessions/*.jsonl")
        logs = {path for path in found if path.suffix == ".jsonl"}
        return [path for path in found if path in logs or path.with_suffix(".jsonl") not in logs]

    def recognises(self, path: Path, head: bytes) -> bool:
        if is_database(head):
            return has_key(path, _OLDEST)
        is_state = document_has_fields(head, b"{", "requests", "(?:creationDate|responderUsername|requestId)")
        return is_state or _is_operations(head)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out, head = Transcript(self.name, modified(path)), read_head(path, 4096)
        out.name_prefix = "copilot_"
        if is_database(head):
            with open_database(path) as query:
                states = objects(stored(query, _OLDEST)) if "ItemTable" in tables(query) else []
            for state in states:
                _conversation(out, state, workspace_project(path.parent), live=False)
            yield out.batch({})
            return
        live = path.suffix == ".jsonl" or _is_operations(read_head(path))
        state = _replay(path, out) if live else mapping(read_document(path))
        _conversation(out, state, workspace_project(path.parent.parent), live)
        # A file caught while it is being rewritten has withdrawn nothing.
        yield out.whole(cursor) if state else out.batch(cursor or {})


def _is_operations(head: bytes) -> bool:
    first = next(head_records(head), {})
    return _OPERATIONS.match(head) is not None or (first.get("kind") == 0 and "requests" in mapping(first.get("v")))


def _replay(path: Path, out: Transcript) -> Json:
    root: Json = {}
    for operation in all_records(path, out):
        out.attempt(_apply, root, operation)
    return mapping(root.get("state"))


def _apply(root: Json, operation: Json) -> None:
    *steps, last = ["state", *sequence(operation.get("k"))]
    holder: Any = root
    for step in steps:
        holder = holder[step]
    kind = operation["kind"]
    if kind in (0, 1):
        holder[last] = operation.get("v")
    elif kind == 3:
        holder[last] = None
    elif kind == 2:
        items = sequence(holder.get(last) if isinstance(holder, dict) else holder[last])
        holder[last] = items
        if operation.get("i") is not None:
            del items[operation["i"] :]
        items += sequence(operation.get("v"))


def _conversation(out: Transcript, state: Json, project: str | None, live: bool) -> None:
    requests = objects(state.get("requests"))
    out.begin(state.get("sessionId") or digest([request.get("requestId") for request in requests[:1]]), project)
    out.guess_time(state.get("creationDate"))
    window = integer(dig(state, "inputState", "selectedModel", "metadata", "maxInputTokens"))
    for request in requests:
        progress = dig(request, "modelState", "value")
        answering = progress in _STILL_ANSWERING or (live and progress is None and not request.get("result"))
        out.attempt(_request, out, request, answering and request is requests[-1], window)


def _request(out: Transcript, request: Json, answering: bool, window: int | None) -> None:
    out.set_time(request.get("timestamp"))
    text = string(dig(request, "message", "text") or request.get("message"))
    key = digest(request.get("requestId") or out.content_key(out.session, text), text)
    kinds = {part.get("kind") for part in objects(dig(request, "message", "parts"))}
    if request.get("isSystemInitiated") or request.get("confirmation"):
        out.prompt(key, text, "other")
    else:
        out.prompt(key, text, "command" if kinds & {"slash", "subcommand", "prompt"} else None)
    variables = objects(dig(request, "variableData", "variables"))
    rules = [_path(each.get("value")) for each in variables if ".instructions" in string(each.get("id"))]
    out.rules(digest(out.session, "rules", rules), rules)
    model, words = string(request.get("modelId")) or None, ""
    for number, part in enumerate(objects(request.get("response"))):
        kind = part.get("kind")
        if kind is None:
            words += string(part.get("value"))
        elif kind == "inlineReference":
            words += _path(part.get("inlineReference")) or string(part.get("name"))
        elif kind == "toolInvocationSerialized":
            out.reply(out.content_key(key, words), words, model=model)
            words = ""
            _tool(out, digest(key, part.get("toolCallId") or number), part, answering)
        elif kind == "textEditGroup" and not answering:
            call = out.content_key(key, "edit", _path(part.get("uri")))
            out.call(call, "edit", {"path": _path(part.get("uri"))})
            out.result(call, "")
    if not answering:
        out.reply(out.content_key(key, words), words, model=model)
        holders = (request, dig(request, "result", "usage"), dig(request, "result", "metadata"))
        out.usage(f"usage:{key}", max(integer(dig(holder, "promptTokens")) or 0 for holder in holders), window, model)


def _path(uri: Any) -> str | None:
    return local_path(dig(uri, "fsPath") or dig(uri, "path") or uri)


def _tool(out: Transcript, call: str, part: Json, answering: bool) -> None:
    data, confirmed = mapping(part.get("toolSpecificData")), part.get("isConfirmed")
    line = mapping(data.get("commandLine"))
    arguments = {
        "command": line.get("userEdited") or line.get("original") or data.get("command"),
        "paths": list(mapping(dig(part, "invocationMessage", "uris"))),
        "query": dig(part, "invocationMessage", "value") or part.get("invocationMessage"),
    }
    out.call(call, part.get("toolId"), {name: value for name, value in arguments.items() if value})
    permission = "denied" if confirmed is False else _ANSWERS.get(integer(dig(confirmed, "type")))
    if answering and confirmed is None:
        out.pending(call)
    elif not answering or permission == "denied":
        out.result(
            call,
            string(dig(data, "terminalCommandOutput", "text")),
            exit_code=integer(dig(data, "terminalCommandState", "exitCode")),
            failed=dig(part, "resultDetails", "isError") is True,
            permission=permission,
        )
