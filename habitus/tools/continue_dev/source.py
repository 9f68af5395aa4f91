"""Continue: one JSON document for each conversation, rewritten whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.streams import document_has_fields, listed_in, modified, read_document
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import Json, dig, digest, local_path, mapping, objects, sequence, string, text_of

_INDEX = "sessions.json"


class Continue(Source):
    name = "continue"
    title = "Continue"
    variables = ("CONTINUE_GLOBAL_DIR",)

    def roots(self, places: Places) -> list[Path]:
        return [places.folder("CONTINUE_GLOBAL_DIR", ".continue") / "sessions"]

    def find(self, root: Path) -> Iterable[Path]:
        return [path for path in files_under(root, "*.json") if path.name != _INDEX]

    def recognises(self, path: Path, head: bytes) -> bool:
        return document_has_fields(head, b"{", "history", "(?:workspaceDirectory|contextItems)")

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        out, document = Transcript(self.name, modified(path)), mapping(read_document(path))
        out.begin(document.get("sessionId"), local_path(document.get("workspaceDirectory")))
        out.guess_time(listed_in(path.with_name(_INDEX), "sessionId", out.session, "dateCreated").get("dateCreated"))
        previous: Json = {}
        for item in objects(document.get("history")):
            out.attempt(_item, out, item, bool(previous.get("conversationSummary")))
            previous = item
        asked = [event.key for event in out.events if event.permission == "pending"]
        # Compaction drops old prompts from the file, so only questions are ever withdrawn.
        out.withdrawn += sorted(set(sequence(dig(cursor, "asked"))).difference(asked))
        yield out.batch({"asked": asked})


def _item(out: Transcript, item: Json, follows_summary: bool) -> None:
    role, text = dig(item, "message", "role"), text_of(dig(item, "message", "content"))
    summary = string(item.get("conversationSummary"))
    if role == "user":
        text = _typed(item.get("editorState")) if isinstance(item.get("editorState"), dict) else text
        automatic = follows_summary and text == "continue" and not item.get("editorState")
        out.prompt(out.content_key(out.session, role, automatic, text), text, "other" if automatic else None)
        rules = [rule.get("sourceFile") or rule.get("ruleFile") for rule in objects(item.get("appliedRules"))]
        out.rules(digest(out.session, "rules", rules), map(local_path, rules))
    elif role == "assistant" and text != summary:
        out.reply(out.content_key(out.session, role, text), text)
    for state in objects(item.get("toolCallStates") or [item.get("toolCallState")]):
        _tool(out, state)
    if summary:
        out.inject(digest(out.session, "compaction", summary), "compaction", "")
        out.inject(digest(out.session, "summary", summary), "summary", summary)


def _typed(document: object) -> str:
    """The editor's paragraphs are what was typed; the message also holds the selected code."""
    paragraphs = [node for node in objects(dig(document, "content")) if node.get("type") == "paragraph"]
    return "\n".join("".join(map(_inline, objects(paragraph.get("content")))) for paragraph in paragraphs)


def _inline(node: Json) -> str:
    return "\n" if node.get("type") == "hardBreak" else string(node.get("text") or dig(node, "attrs", "label"))


def _tool(out: Transcript, state: Json) -> None:
    call, status = digest(out.session, state.get("toolCallId")), state.get("status")
    if status == "generating":
        return
    function = mapping(dig(state, "toolCall", "function"))
    out.call(call, function.get("name"), function.get("arguments") or state.get("parsedArgs"))
    if status == "generated":
        out.pending(call)
    elif status in ("done", "errored", "canceled"):
        output = "\n".join(string(part.get("content")) for part in objects(state.get("output")))
        out.result(call, output, failed=status != "done", permission="denied" if status == "canceled" else None)
