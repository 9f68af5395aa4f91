"""Adding and removing one member of a JSON text that may hold comments and trailing commas.

Nothing else in the text moves, and `remove` is the exact inverse of `append`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from habitus.targets.edits.base import newline_of

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRIVIA = re.compile(rf"(?:[ \t\r\n]+|{_COMMENT.pattern})*+", re.DOTALL)
_STRING_OR_EXTRA = re.compile(
    rf'"(?:[^"\\]|\\.)*+"?|(?P<extra>{_COMMENT.pattern}|,(?={_TRIVIA.pattern}[}}\]]))|/\*.*', re.DOTALL
)
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    key: str | int
    value: Any
    start: int
    value_start: int
    end: int
    comma: int | None


class Container(NamedTuple):
    """An object or an array, by the places of its brackets."""

    opening: int
    closing: int
    is_object: bool
    members: list[Member]

    def get(self, key: str | int) -> Member | None:
        """Of a repeated key, the last counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def descend(text: str, keys: Sequence[str | int]) -> list[Container]:
    """The top-level object, and then the container at each key, as far as they exist."""
    start = _skip(text, 0)
    if not text.startswith("{", start):
        raise ValueError("it is not a JSON object")
    try:
        plain = _plain(text)
        trail = [_container(text, plain, start)]
        if (end := _skip(text, trail[0].closing + 1)) != len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    for key in keys:
        if (member := trail[-1].get(key)) is None:
            break
        if not isinstance(member.value, dict | list):
            raise ValueError(f'"{key}" is neither an object nor a list')
        trail.append(_container(text, plain, member.value_start))
    return trail


def append(text: str, container: Container, key: str | None, value: object) -> str:
    """In an empty container the white space is replaced, so the caller keeps it for `remove`."""
    inside = text[container.opening + 1 : container.closing]
    at = container.opening + 1 + len(inside.rstrip())
    label = "" if key is None else f"{json.dumps(key)}: "
    outer, newline = _indent_at(text, container.opening), newline_of(text)
    if not container.members:
        indent = outer + _unit(text)
        tail = text[at:] if inside.strip() else newline + outer + text[container.closing :]
        return text[:at] + newline + indent + label + _written(text, value, indent) + tail
    first, last = container.members[0], container.members[-1]
    if "\n" in text[container.opening : first.start] + text[last.end : container.closing]:
        indent = _indent_at(text, last.start)
        added = newline + indent + label + _written(text, value, indent)
    else:
        added = " " + label + json.dumps(value, ensure_ascii=False)
    if last.comma is not None:
        return text[:at] + added + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + added + text[at:]


def replace(text: str, member: Member, value: object) -> str:
    if member.value == value:
        return text
    return text[: member.value_start] + _written(text, value, _indent_at(text, member.start)) + text[member.end :]


def remove(text: str, container: Container, member: Member, blank: str = "") -> str:
    """`blank` is what is left between the brackets if nothing else is."""
    before = text[: member.start].rstrip()
    after = text[member.end :] if member.comma is None else text[member.end : member.comma] + text[member.comma + 1 :]
    rest_of_line = after.partition("\n")[0].strip()
    previous = max([container.opening, *(other.comma or 0 for other in container.members if other.end < member.start)])
    if rest_of_line and any(last.startswith("//") for last in _COMMENT.findall(before, previous)[-1:]):
        before = text[: member.start]  # What follows must not slide into a comment.
    if len(before) == container.opening + 1 and after.lstrip().startswith(("}", "]")):
        return before + blank + after.lstrip()
    if member.comma is None and len(container.members) > 1:
        comma = container.members[-2].comma
        assert comma is not None
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _skip(text: str, at: int) -> int:
    found = _TRIVIA.match(text, at)
    return found.end() if found else at


def _plain(text: str) -> str:
    """With comments and trailing commas blanked, so that the C decoder reads it and every place stays the same."""
    try:
        # A settings file can be megabytes, and those that are hold no comments.
        json.loads(text)
    except json.JSONDecodeError:
        return _STRING_OR_EXTRA.sub(lambda found: re.sub(".", " ", found[0]) if found["extra"] else found[0], text)
    return text


def _container(text: str, plain: str, opening: int) -> Container:
    is_object = text[opening] == "{"
    members: list[Member] = []
    at = _skip(text, opening + 1)
    while not text.startswith("}" if is_object else "]", at):
        if members and members[-1].comma is None:
            raise json.JSONDecodeError("Expecting a comma or a closing bracket", text, at)
        start, key = at, len(members)
        if is_object:
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, at)
            if not isinstance(key, str) or not text.startswith(":", at):
                raise json.JSONDecodeError("Expecting a name and a colon", text, start)
            at = _skip(text, at + 1)
        value, end = _DECODER.raw_decode(plain, at)
        following = _skip(text, end)
        comma = following if text.startswith(",", following) else None
        members.append(Member(key, value, start, at, end, comma))
        at = following if comma is None else _skip(text, comma + 1)
    return Container(opening, at, is_object, members)


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit(text: str) -> str:
    found = _INDENT.search(text)
    return found[1] if found else "  "


def _written(text: str, value: object, indent: str) -> str:
    return json.dumps(value, indent=_unit(text), ensure_ascii=False).replace("\n", newline_of(text) + indent)
