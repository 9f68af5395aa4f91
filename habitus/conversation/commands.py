"""`/fork` lines, and a plain request to compare the branches."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import Protocol

from habitus.conversation.branches import tidy
from habitus.errors import HabitusError
from habitus.text.strings import CJK, normalize, terms

USAGE = (
    "/fork create NAME [--from N] | switch NAME | list | tree | compare [NAME, NAME] | merge [NAME] | "
    "rename [OLD ->] NEW | delete NAME"
)
_QUOTES = "\"'“”「」"
_BETWEEN_NAMES = re.compile(rf"(?:[\s,，、{_QUOTES}和与]|(?:and|vs\.?|with|và|với)(?=\s))*", re.IGNORECASE)
_COMPARE = re.compile(
    r"\b(compar(e|ing|ison)|contrast|so sanh|doi chieu)\b|比较(?:一下|下|这|那|两|各|几|所有)|对比|比一比"
)
_ALTERNATIVES = re.compile(
    r"\b(branch(es)?|solutions|approaches|options|alternatives|designs|ideas|plans|them|both|the two\W*$"
    r"|giai phap|phuong an|nhanh|hai cach|lua chon|ca hai)\b|方案|分支|做法|思路|两者|它们"
)
_CLAUSE_END = re.compile(
    r"[.?!;,。？！，]|\b(?:and|then) (?=tell|say|pick|recommend|give|show)|\b(?:roi|va) (?=cho|chon)"
)
_IDLE = re.compile(
    r"\b(?:can|could|would|you|please|now|let|s|us|ok|so|the|these|those|two|three|all|of|our|my|your|for|me|we|have|a|an"
    r"|do|make|give|between|side|by|above|again|and|hay|giup|toi|minh|ban|hai|ba|cac|nay|do|tren|di|nhe|voi|nhau|thu)\b"
    r"|比较|[请帮我你把一下这那两三几个种的吧们各所有]"
)


class Branches(Protocol):
    """What a `/fork` line can do to a conversation."""

    @property
    def current(self) -> str: ...
    def create(self, name: str, from_message: int | None = None) -> None: ...
    def switch(self, name: str) -> None: ...
    def tree(self) -> str: ...
    def compare(self, *names: str) -> str: ...
    def merge(self, name: str | None = None) -> str: ...
    def rename(self, old: str, new: str) -> None: ...
    def delete(self, name: str) -> None: ...
    def list(self) -> list[str]: ...


def is_command(message: str) -> bool:
    return message.split(maxsplit=1)[:1] == ["/fork"]


def run_command(conversation: Branches, line: str) -> str:
    """Carry out a `/fork` line, and return what to show the person."""
    _, verb, argument = [*tidy(line).split(" ", 2), "", ""][:3]
    names, name = conversation.list(), argument.strip(_QUOTES)
    match verb.lower():
        case "create":
            name, *start = re.split(r" ?--from[ =]", argument, maxsplit=1)
            if start and not re.fullmatch(r"\d{1,9}", start[0]):
                raise HabitusError("--from takes the number of the last message to inherit, such as --from 2.")
            conversation.create(name.strip(_QUOTES), int(start[0]) if start else None)
        case "switch":
            conversation.switch(name)
        case "list" | "":
            return "\n".join(f"{'*' if each == conversation.current else ' '} {each}" for each in names)
        case "tree":
            return conversation.tree()
        case "compare":
            return conversation.compare(*_names_in(argument, names))
        case "merge":
            return conversation.merge(name or None)
        case "rename":
            conversation.rename(*_old_and_new(argument, names, conversation.current))
        case "delete":
            conversation.delete(name)
            return f"Deleted. On the branch {conversation.current}."
        case _:
            raise HabitusError(f"There is no `/fork {verb}`. Use {USAGE}")
    return f"On the branch {conversation.current}."


def asks_to_compare(message: str, names: Collection[str], discussed: Callable[[], str]) -> list[str] | None:
    """The branches that a message asks to compare, or an empty list for all. None if it is about something else.

    "Compare the two solutions" means the branches only if it names nothing that they have not `discussed`.
    """
    words = normalize(message[:500])
    if len(names) < 2 or not (_COMPARE.search(words) or words.startswith(("比较", "请比较"))):
        return None
    mentioned = [name for name in names if _name_pattern(normalize(name)).search(words)]
    if len(mentioned) > 1:
        return mentioned
    request = next((part for part in _CLAUSE_END.split(words) if _COMPARE.search(part)), words)
    rest = set(terms(_IDLE.sub(" ", _ALTERNATIVES.sub(" ", _COMPARE.sub(" ", request)))))
    return [] if _ALTERNATIVES.search(request) and (not rest or rest <= set(terms(discussed()))) else None


def _name_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W{CJK}]){re.escape(name)}(?![^\W{CJK}])", re.IGNORECASE)


def _leading_name(text: str, names: Collection[str]) -> str | None:
    """Names may hold spaces, so the longest known one counts."""
    return max((name for name in names if _name_pattern(name).match(text)), key=len, default=None)


def _names_in(text: str, names: Collection[str]) -> list[str]:
    found = []
    while text:
        if not _leading_name(text, names):
            text = _BETWEEN_NAMES.sub("", text, count=1)
        if name := _leading_name(text, names) or text:
            found.append(name)
            text = text[len(name) :]
    return found


def _old_and_new(text: str, names: Collection[str], current: str) -> tuple[str, str]:
    text = text.lstrip(_QUOTES)
    old, arrow, new = text.partition("->")
    if not arrow:
        known = _leading_name(text, names)
        old, new = (known, text[len(known) :].lstrip(f"{_QUOTES} ,").removeprefix("to ")) if known else (current, text)
    return old.strip(f"{_QUOTES} "), new.strip(f"{_QUOTES} ")
