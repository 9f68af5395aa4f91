"""Chat messages: reading them as an app gives them, and writing them as the OpenAI and Anthropic clients take them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict, cast

from habitus.errors import HabitusError
from habitus.store.tables.branchings import Style
from habitus.text.strings import estimate_tokens

Speaker = Literal["system", "user", "assistant", "tool"]
Block = dict[str, Any]
Content = str | Sequence[Any] | None

_TOOL_BLOCKS = ("tool_use", "tool_result")
_ATTACHMENT_TOKENS = 1000
"""A guess at what an image or a document costs."""


class ChatMessage(TypedDict):
    role: Speaker
    content: Any
    """Text, or a list of blocks if it was recorded as one."""
    tool_calls: NotRequired[list[dict[str, Any]]]
    tool_call_id: NotRequired[str]


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str
    """As JSON."""


@dataclass(frozen=True)
class Message:
    role: Speaker
    content: str | list[Block]
    calls: tuple[ToolCall, ...] = ()
    answers: str | None = None
    """For a tool's result: the id of its call."""
    failed: bool = False

    @property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "\n".join(block["text"] for block in self.content if block["type"] == "text")

    @property
    def blocks(self) -> list[Block]:
        if isinstance(self.content, str):
            return [{"type": "text", "text": self.content}] if self.content.strip() else []
        return [block for block in self.content if block["type"] != "text" or block["text"].strip()]

    @property
    def tokens(self) -> int:
        attachments = sum(block["type"] != "text" for block in self.blocks)
        calls = "".join(call.name + call.arguments for call in self.calls)
        return estimate_tokens(self.text + calls) + attachments * _ATTACHMENT_TOKENS + 4

    def labelled(self, label: str) -> Message:
        if isinstance(self.content, str):
            return replace(self, content=label + self.content)
        return replace(self, content=[{"type": "text", "text": label.strip()}, *self.content])


def read_messages(
    role: Speaker, content: Content, tool_calls: Sequence[Any] | None, tool_call_id: str | None
) -> tuple[list[Message], Style | None]:
    """What an app recorded as messages, with the style of its tool calls if it has any. Results come first."""
    try:
        calls = [_plain(call) for call in tool_calls or ()]
        found = [ToolCall(call["id"], call["function"]["name"], str(call["function"]["arguments"])) for call in calls]
        blocks = _content(content)
        messages, style = [], "openai" if found or role == "tool" else None
        for block in blocks if isinstance(blocks, list) else ():
            if block["type"] == "tool_use":
                found.append(ToolCall(block["id"], block["name"], json.dumps(block["input"], ensure_ascii=False)))
            elif block["type"] == "tool_result":
                result = _content(block.get("content"))
                messages.append(Message("tool", result, (), block["tool_use_id"], bool(block.get("is_error"))))
    except (AttributeError, KeyError, TypeError) as error:
        raise HabitusError(
            f"content must be text or a list of blocks, and tool_calls a list, as the clients give them ({error!r})."
        ) from None
    if isinstance(blocks, list) and len(rest := [b for b in blocks if b["type"] not in _TOOL_BLOCKS]) < len(blocks):
        blocks, style = rest, "anthropic"
    if found and role != "assistant":
        raise HabitusError("Only an assistant's message can have tool calls.")
    own = [Message(role, blocks, tuple(found), tool_call_id)] if blocks or not messages else []
    return messages + own, cast("Style | None", style)


def _content(content: Content) -> str | list[Block]:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list | tuple):
        raise TypeError(type(content).__name__)
    blocks = [{"type": "text", "text": block} if isinstance(block, str) else _plain(block) for block in content]
    if not all(isinstance(block["text" if block["type"] == "text" else "type"], str) for block in blocks):
        raise TypeError("text")
    return blocks


def _plain(value: Any) -> Block:
    """The clients' replies hold pydantic models."""
    return dict(value) if isinstance(value, Mapping) else value.model_dump(mode="json", exclude_none=True)


def paired(messages: Sequence[Message]) -> list[Message]:
    """Without empty messages, and with each tool call followed by its result, as both providers demand.

    A call that was never answered is dropped, unless it is the last thing said. A result with no call becomes text.
    """
    kept: list[Message] = []
    waiting: list[str] = []

    def drop_unanswered() -> None:
        if waiting:
            at = max(place for place, message in enumerate(kept) if message.calls)
            kept[at] = replace(kept[at], calls=tuple(call for call in kept[at].calls if call.id not in waiting))

    for message in messages:
        if message.role == "tool" and (answers := message.answers or next(iter(waiting), None)) in waiting:
            waiting.remove(answers)
            kept.append(replace(message, answers=answers))
        elif message.role == "tool" or message.blocks or message.calls:
            drop_unanswered()
            waiting = [call.id for call in message.calls]
            is_stray = message.role == "tool"
            kept.append(Message("user", message.content).labelled("[A tool's result] ") if is_stray else message)
    return [message for message in kept if message.role == "tool" or message.blocks or message.calls]


def latest_within(messages: Sequence[Message], budget: int) -> list[Message]:
    """The latest whole exchanges that fit `budget` tokens. If not even the last does, its texts are shortened."""
    start, cost = len(messages), 0
    for place in reversed(range(len(messages))):
        if (cost := cost + messages[place].tokens) > budget:
            break
        start = place if messages[place].role == "user" or place == 0 else start
    if start < len(messages) or not messages:
        return list(messages[start:])
    last = list(messages[max((place for place, each in enumerate(messages) if each.role == "user"), default=0) :])
    # The short ones go first, so that what they leave is shared among the long ones.
    for done, place in enumerate(sorted(range(len(last)), key=lambda place: last[place].tokens)):
        if (over := last[place].tokens - budget // (len(last) - done)) > 0:
            text = shortened(last[place].text, estimate_tokens(last[place].text) - over)
            last[place] = replace(last[place], content=text or "…")
        budget -= last[place].tokens
    if budget < 0:
        raise HabitusError("The last exchange does not fit the budget, even when shortened. Give a larger one.")
    return last


def shortened(text: str, tokens: int) -> str:
    """The start of `text` within `tokens`, with an ellipsis if it was cut."""
    short = text
    while short and (cost := estimate_tokens(short + "…\n")) > tokens:
        short = short[: len(short) * max(tokens, 0) // (cost + 1)]
    return text if short == text else short + "…"


def written(messages: Sequence[Message], style: Style, *, convert: bool = False) -> list[ChatMessage]:
    """`messages` in a provider's shape. With `convert`, images are too, and blocks that it lacks are dropped."""
    if convert:
        messages = [
            m if isinstance(m.content, str) else replace(m, content=[*_converted(m, style)] or "") for m in messages
        ]
    return list(_for_openai(messages) if style == "openai" else _for_anthropic(messages))


def _for_openai(messages: Sequence[Message]) -> Iterator[ChatMessage]:
    for message in messages:
        shaped: ChatMessage = {"role": message.role, "content": _copied(message) or (None if message.calls else "")}
        if message.calls:
            shaped["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in message.calls
            ]
        if message.answers:
            shaped["tool_call_id"] = message.answers
        yield shaped


def _for_anthropic(messages: Sequence[Message]) -> list[ChatMessage]:
    shaped: list[ChatMessage] = []
    for before, message in zip([None, *messages], messages, strict=False):
        if message.role == "tool":
            result = {"type": "tool_result", "tool_use_id": message.answers, "content": _copied(message)}
            if before is None or before.role != "tool":
                shaped.append({"role": "user", "content": []})
            shaped[-1]["content"].append(result | ({"is_error": True} if message.failed else {}))
        elif message.calls:
            uses = [
                {"type": "tool_use", "id": c.id, "name": c.name, "input": _object(c.arguments)} for c in message.calls
            ]
            shaped.append({"role": message.role, "content": [*message.blocks, *uses]})
        else:
            shaped.append({"role": message.role, "content": _copied(message)})
    return shaped


def _copied(message: Message) -> str | list[Block]:
    return message.content if isinstance(message.content, str) else [dict(block) for block in message.blocks]


def _object(arguments: str) -> Block:
    """Redaction, or the model, may have left arguments that are no JSON object."""
    with suppress(ValueError):
        if isinstance(parsed := json.loads(arguments), dict):
            return parsed
    return {"arguments": arguments}


def _converted(message: Message, style: Style) -> Iterator[Block]:
    for block in message.blocks:
        kind = block["type"]
        if kind == "image" and style == "openai":
            source = block["source"]
            url = source.get("url") or f"data:{source.get('media_type')};base64,{source.get('data')}"
            yield {"type": "image_url", "image_url": {"url": url}}
        elif kind == "image_url" and style == "anthropic":
            url = block["image_url"]["url"]
            media_type, inline, data = url.removeprefix("data:").partition(";base64,")
            source = (
                {"type": "base64", "media_type": media_type, "data": data} if inline else {"type": "url", "url": url}
            )
            yield {"type": "image", "source": source}
        elif kind == "text" or (kind in ("image_url", "input_audio", "file", "refusal")) == (style == "openai"):
            yield block
