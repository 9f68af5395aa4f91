"""Claude.ai's data export."""

from __future__ import annotations

from pathlib import Path

from habitus.sources.parsing.exports import Export, live_branch
from habitus.sources.parsing.streams import document_has_fields, read_head
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import Json, digest, moment, objects, string, text_of
from habitus.tools.claude_ai.memories import has_memories, read_memories


class ClaudeAi(Export):
    name = "claude-ai"
    title = "Claude.ai"
    limitation = "Claude.ai keeps no log on this machine: export your data and give the zip to `habitus import`."

    def is_export(self, head: bytes) -> bool:
        listed = document_has_fields(head, b"", "chat_messages") or document_has_fields(
            head, b"", "uuid", "messages", "sender"
        )
        return listed and head.lstrip()[:1] in b"[{"

    def recognises(self, path: Path, head: bytes) -> bool:
        return super().recognises(path, head) or has_memories(path, head)

    def read_rest(self, out: Transcript, path: Path) -> None:
        if has_memories(path, read_head(path)):
            read_memories(out, path)

    def read_conversation(self, out: Transcript, conversation: Json) -> None:
        listed = objects(conversation.get("chat_messages") or conversation.get("messages"))
        messages = {message.get("uuid") or number: message for number, message in enumerate(listed)}
        out.begin(conversation.get("uuid"), None)
        out.guess_time(conversation.get("created_at"))
        branch = list(messages)
        if any(message.get("parent_message_uuid") in messages for message in listed):
            leaf = conversation.get("current_leaf_message_uuid")
            if leaf not in messages:
                leaf = max(reversed(messages), key=lambda name: moment(messages[name].get("created_at")) or out.at)
            branch = live_branch(messages, leaf, lambda message: message.get("parent_message_uuid"))
        out.withdrawn += sorted(digest(out.session, name) for name in messages.keys() - branch)
        for name in branch:
            out.attempt(_message, out, digest(out.session, name), messages[name])


def _message(out: Transcript, key: str, message: Json) -> None:
    out.set_time(message.get("created_at"))
    blocks = objects(message.get("content"))
    text = text_of(blocks) or string(message.get("text"))
    if message.get("sender") == "human":
        out.prompt(key, text)
        return
    call = key
    for number, block in enumerate(blocks):
        if block.get("type") == "tool_use":
            call = f"{key}:{number}"
            out.call(call, block.get("name"), block.get("input"))
        elif block.get("type") == "tool_result":
            out.result(call, text_of(block.get("content")), failed=block.get("is_error") is True)
    out.reply(key, text)
