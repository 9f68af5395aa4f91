"""Whether a command that runs in a model's shell is the person's word: whether the log shows them asking for it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Literal

from habitus.context import Context
from habitus.core.syncing import Syncing
from habitus.model import Event, Memory
from habitus.store.db.fulltext import keywords
from habitus.store.tables.journal import Selection
from habitus.targets.environment import named_session, shell_tool
from habitus.text.strings import normalize

Verb = Literal["remember", "accept", "edit", "pin"]

_ASKS: dict[Verb, str] = {
    "remember": r"remember|memor(?:y|ise|ize)|\bnote\b|\bsave\b|\bnho\b|\bluu\b|记住|记下|记得|记忆|保存",
    "accept": r"accept|approve|chap nhan|\bduyet\b|接受|采纳|批准",
    "edit": r"\bedit|reword|change|update|rename|\bsua\b|\bdoi\b|改|编辑",
    "pin": r"\bpin\b|\bghim\b|置顶|固定",
}
"""In English, Vietnamese and Chinese, as `normalize` leaves them."""
_NEGATION = r"\b(?:not|no|never|dont|stop|avoid|khong|cam|dung bao gio)\b|n['’]t\b|[不别勿]|禁止"
_REFUSES = rf"(?:{_NEGATION}|\bdung\b)\W*(?:\w+\W+)?要?$"
_FILLER = {"alway", "pleas", "user", "shoul", "must", "their", "they", "i'm", "prefe", "luon", "总是"}
_RECENT = timedelta(hours=1)


class AgentShell:
    """A model's shell, and what the person last typed in the conversation that it belongs to."""

    def __init__(self, context: Context, tool: str, folder: str | os.PathLike[str] | None) -> None:
        self.tool = tool
        self._typed = _last_typed(context, tool, folder)

    @classmethod
    def current(cls, context: Context, folder: str | os.PathLike[str] | None) -> AgentShell | None:
        """None in a person's terminal or script."""
        return cls(context, tool, folder) if (tool := shell_tool()) else None

    def asked(self, verb: Verb, *, text: str | None = None, memories: Sequence[Memory] = ()) -> bool:
        """Whether they typed the command or asked for it, with these words and naming these memories."""
        for message in self._typed:
            said = normalize(message.text)
            asks = any(not re.search(_REFUSES, said[: m.start()][-30:]) for m in re.finditer(_ASKS[verb], said))
            whole_sentence = verb == "remember" and text is not None and _gist(text) in map(_gist, _sentences(said))
            named = all(_names(said, memory) for memory in memories)
            if (asks or whole_sentence) and named and (text is None or _says(said, text)):
                return True
        return False


def _last_typed(context: Context, tool: str, folder: str | os.PathLike[str] | None) -> list[Event]:
    """Their last message, and a command line that they typed after it. A script's prompt is not theirs."""
    Syncing(context).read()
    journal, named = context.store.journal, named_session()
    roots = context.roots_of(context.project_of(folder)) if folder else None
    found = journal.conversations(session=named[1], limit=5) if named else []
    found = found or journal.conversations(projects=roots, limit=5)
    conversation = next((each for each in found if tool in (each.tool, "agent")), None)
    newest = journal.newest()
    if conversation is None or newest is None or (not named and newest - conversation.last_at > _RECENT):
        return []
    events = list(
        journal.events(Selection(conversation.tool, conversation.session, roles=["human", "injected"]), last=20)
    )
    last = max((number for number, event in enumerate(events) if event.role == "human"), default=0)
    trusted = context.settings.sources.trust_headless
    return [
        event
        for event in events[last:]
        if (event.role == "human" or (event.injection == "command" and "habitus" in event.text))
        and (trusted or not event.headless)
    ]


def _sentences(said: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+|[\n。！？]", said)


def _gist(text: str) -> str:
    return " ".join(re.findall(r"\w+", normalize(text)))


def _stems(text: str) -> set[str]:
    return {
        word.removesuffix("s")[:5] for piece in re.findall(r".{1,80}(?:\s|$)|.{1,40}", text) for word in keywords(piece)
    }


def _says(said: str, text: str) -> bool:
    """Whether `text` adds no word to a sentence or two of theirs, and neither adds a negation nor drops one."""
    wanted, negated = _stems(text) - _FILLER, bool(re.search(_NEGATION, normalize(text)))
    sentences = _sentences(said)
    for stretch in (*sentences, *map(" ".join, pairwise(sentences))):
        if wanted and wanted <= _stems(stretch):
            return bool(re.search(_NEGATION, stretch)) == negated
    return False


def _names(said: str, memory: Memory) -> bool:
    """By the start of its id, or by most of its words."""
    words = _stems(memory.text) - _FILLER
    by_id = any(memory.id.startswith(start) for start in re.findall(r"(?<![0-9a-z])[0-9a-f]{4,}(?![0-9a-z])", said))
    return by_id or len(words & _stems(said)) > len(words) / 2
