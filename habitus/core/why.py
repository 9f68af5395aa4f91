"""Answers "why did we choose that?" with the decision and the exchange around it, or else the closest passages."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.extractors.language.sentences import pieces
from habitus.memory import Memory, Status
from habitus.model import Event
from habitus.store.db.fulltext import keywords
from habitus.store.tables.branchings import API_TOOL
from habitus.text.strings import excerpt, normalize

_ASKING = re.compile(
    r"\b(?:why|how come|reasons?|cho+se?n?|choosing|choice|pick(?:ed)?|us(?:e|ed|ing)|decided?|decision|go|went|going"
    r"|switch(?:ed)?|moved?|again|instead|over|rather|than|not|didn'?t|don'?t|are|were|we|did|do|the|it|that|this|here"
    r"|(?:tại|vì|tai|vi) sao|sao|lý do|chúng ta|mình|lại|đã|chọn|chon|sử dụng|dùng|quyết định|chuyển sang"
    r"|thay vì|vậy)\b"
    r"|为什么|为何|为啥|原因|我们|咱们|当时|当初|选择|选用|选|决定|使用|采用|改用|换成|用|而不是|[了的呢吗要是]",
    re.IGNORECASE,
)
_TURNED_DOWN = re.compile(
    r"(?:\b(?:from|instead of|rather than|over|not|drop(?:ped)?|thay vì|bỏ|từ)\s|而不是|不用|从)\s?[^\s,，.。]+",
    re.IGNORECASE,
)
_REASON = re.compile(
    r"(?:\b(?:because|since|so that|so we|(?:the )?reason is(?: that)?|due to|bởi vì|(?<!thay )vì|để)\s"
    r"|因为|由于|为了)[^\n]+",
    re.IGNORECASE,
)
_PASSAGES = 5
_PASSAGE_CHARS = 600


@dataclass(frozen=True)
class Passage:
    role: str
    text: str
    tool: str
    session: str
    at: datetime


@dataclass
class Answer:
    question: str
    decision: Memory | None = None
    at: datetime | None = None
    reason: str | None = None
    reason_by: Literal["human", "assistant"] | None = None
    """The assistant's reason is only what it had said just before the person decided."""
    replaced: list[Memory] = field(default_factory=list)
    replaced_by: Memory | None = None
    exchange: list[Passage] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    """The closest ones, when no decision fits."""

    def plain(self) -> dict[str, Any]:
        """For JSON. A memory is given without its evidence, which may come from other projects."""

        def brief(memory: Memory | None) -> dict[str, str] | None:
            return {"id": memory.id, "text": memory.text, "status": memory.status} if memory else None

        def said(passage: Passage) -> dict[str, str]:
            return vars(passage) | {"at": passage.at.isoformat()}

        return {
            "question": self.question,
            "found": self.decision is not None,
            "note": None if self.decision else self.no_decision,
            "decision": brief(self.decision),
            "at": self.at and self.at.isoformat(),
            "reason": self.reason,
            "reason_by": self.reason_by,
            "replaced": list(map(brief, self.replaced)),
            "replaced_by": brief(self.replaced_by),
            "exchange": list(map(said, self.exchange)),
            "passages": list(map(said, self.passages)),
        }

    @property
    def no_decision(self) -> str:
        closest = "These are the closest passages." if self.passages else "No conversation mentions it either."
        return f"No decision about that is recorded in this project. {closest}"


def why(habitus: Habitus, question: str, folder: str | os.PathLike[str], *, for_tool: bool = False) -> Answer:
    """Within the project of `folder`. A tool is told of no candidate, and of no application's chats."""
    subject = _ASKING.sub(" ", question[:1000])
    if not (words := keywords(subject)):
        raise HabitusError('Name what was chosen, as in: habitus why "why did we choose SQLite?"')
    project, answer = habitus.project_of(folder), Answer(question)
    statuses: list[Status] = ["active", "superseded"] if for_tool else ["active", "superseded", "candidate", "dormant"]
    realms = habitus.realms_of(project)
    known = {
        each.id: each for each in habitus.pack_memories(habitus.memories(statuses)) if each.holds_in(project, realms)
    }
    names = keywords(" ".join(re.findall(r"(?<=\s)[A-Z][A-Za-z]+", subject)))
    fitting = [memory for memory in known.values() if _is_about(memory, words, names)]
    if not fitting:
        found = habitus.search_journal(subject, folder=folder, limit=_PASSAGES, with_apps=not for_tool)
        answer.passages = [_passage(event, subject) for event in found]
        return answer
    answer.decision = decision = max(fitting, key=lambda memory: _rank(memory, words))
    answer.at = decision.evidence[0].at
    answer.replaced = [known[other] for other in decision.replaces if other in known]
    answer.replaced_by = known.get(decision.replaced_by or "")
    _explain(habitus, answer, decision, set(habitus.roots_beside(project)), subject, for_tool)
    return answer


def _is_about(memory: Memory, words: list[str], names: list[str]) -> bool:
    text = " ".join([memory.text, *memory.tags, *(evidence.quote for evidence in memory.evidence[:5])])
    return memory.kind != "identity" and _share(words, text) > 0.5 and (not names or _share(names, text) > 0)


def _rank(memory: Memory, words: list[str]) -> tuple[object, ...]:
    """In "move from Postgres to SQLite", it is not Postgres that was chosen."""
    chosen = _share(words, _TURNED_DOWN.sub(" ", memory.text))
    standing = {"active": 2, "superseded": 1}.get(memory.status, 0)
    return chosen, _share(words, memory.text), memory.kind == "decision", standing, memory.evidence[-1].at


def _share(words: list[str], text: str) -> float:
    """How many of the words the text has. A long one may have another ending there."""
    text = normalize(text)
    stems = (word[: max(5, len(word) - 3)] + ("(?![a-z])" if len(word) < 4 else "") for word in words)
    return sum(bool(re.search(f"(?<![a-z]){stem}" if stem.isascii() else stem, text)) for stem in stems) / len(words)


def _explain(habitus: Habitus, answer: Answer, decision: Memory, roots: set[str], subject: str, for_tool: bool) -> None:
    """Add the reason and the exchange, from the first saying in this project that gives a reason, or else the first."""
    queries, sayings = habitus.queries, []
    for said in queries.statements_of(decision):
        message = queries.message(said.message)
        if message and message.project in roots and not (for_tool and message.tool == API_TOOL):
            sayings.append((message, _reason_in(message.text, said.start, said.end)))
    message, reason = next((each for each in sayings if each[1]), sayings[0] if sayings else (None, None))
    reason = reason or _reason_in(decision.text, 0, len(decision.text))
    answer.reason, answer.reason_by = reason, "human" if reason else None
    if message is None:
        return
    before, after = queries.neighbours(message, "assistant")
    answer.exchange = [_passage(event, subject) for event in (*before, message, *after)]
    words = keywords(subject)
    for reply in before if not reason else ():
        about = [each for each in re.split(r"(?<=[.!?])\s+|[\n。]", reply.text) if _share(words, each) > 0.5]
        if argued := next(filter(_REASON.search, about), None):
            answer.reason, answer.reason_by = argued.strip()[:_PASSAGE_CHARS], "assistant"


def _reason_in(text: str, start: int, end: int) -> str | None:
    """The reason in the sentence at `text[start:end]`, or in the one after it."""
    following = next((piece.end for piece in pieces(text) if piece.start >= end), end)
    for stretch in (text[start:end], text[end:following]):
        if found := _REASON.search(stretch):
            return found[0].strip().rstrip(".。")
    # "We go with SQLite: it needs no server."
    found = re.search(r"(?::|;| [-–—]) (\S+ \S+ [^\n]+)", text[start:end])
    return found and found[1].strip().rstrip(".")


def _passage(event: Event, subject: str) -> Passage:
    return Passage(event.role, excerpt(event.text, subject, _PASSAGE_CHARS), event.tool, event.session, event.at)
