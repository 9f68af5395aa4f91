"""ChatGPT's data export."""

from __future__ import annotations

from habitus.sources.parsing.exports import Export, live_branch
from habitus.sources.parsing.notes import single_notes
from habitus.sources.parsing.streams import document_has_fields
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import Json, dig, digest, mapping, moment, sequence, string, text_of


class ChatGpt(Export):
    name = "chatgpt"
    title = "ChatGPT"
    limitation = "ChatGPT keeps no log on this machine: export your data and give the zip to `habitus import`."

    def is_export(self, head: bytes) -> bool:
        return document_has_fields(head, b"", "mapping", "(?:create_time|current_node)") and head.lstrip()[:1] in b"[{"

    def read_conversation(self, out: Transcript, conversation: Json) -> None:
        if conversation.get("is_do_not_remember") is True:
            out.skipped["conversation marked not to be remembered"] += 1
            return
        nodes = {name: node for name, node in mapping(conversation.get("mapping")).items() if isinstance(node, dict)}
        out.begin(conversation.get("conversation_id") or conversation.get("id") or digest(*sorted(nodes)[:1]), None)
        out.guess_time(conversation.get("create_time"))
        leaf = conversation.get("current_node")
        if leaf not in nodes:
            leaf = max(
                reversed(nodes),
                key=lambda name: moment(dig(nodes[name], "message", "create_time")) or out.at,
                default=None,
            )
        branch = live_branch(nodes, leaf, lambda node: node.get("parent"))
        out.withdrawn += [digest(out.session, name) for name in sorted(nodes.keys() - branch)]
        for name in branch:
            if message := mapping(nodes[name].get("message")):
                out.attempt(
                    _message, out, digest(out.session, name), digest(out.session, nodes[name].get("parent")), message
                )


def _message(out: Transcript, key: str, parent: str, message: Json) -> None:
    content, role = mapping(message.get("content")), dig(message, "author", "role")
    kind = content.get("content_type")
    saved = text_of(content.get("parts")) if message.get("recipient") == "bio" else content.get("model_set_context")
    if string(saved) and not string(saved).lower().startswith("forget"):
        out.set_time(message.get("create_time"))
        for note in single_notes(string(saved)):
            out.note(note)
    if dig(message, "metadata", "is_visually_hidden_from_conversation"):
        return
    before = out.at
    out.set_time(message.get("create_time"))
    if out.at < before:
        out.guess_time(before.isoformat())
    # A part that is not a string is an image or a sound; speech has its transcript under `text`.
    parts = [string(dig(part, "text") or part) for part in sequence(content.get("parts"))]
    text = "\n".join(filter(None, parts)) or string(content.get("text"))
    if role == "tool":
        out.result(parent, text, stage=key)
    elif role == "assistant" and message.get("recipient") not in (None, "all"):
        out.call(key, message["recipient"], text)
    elif role == "assistant" and kind in ("text", "multimodal_text"):
        out.reply(key, text, model=string(dig(message, "metadata", "model_slug")) or None)
    elif role == "user" and kind in ("text", "multimodal_text"):
        out.prompt(key, text)
