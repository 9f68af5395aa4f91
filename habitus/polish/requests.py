"""What is sent: the instructions, some quotes, and the lines that the profile already has."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from habitus.context import Context
from habitus.extractors.language.private_names import private_name_in
from habitus.model import Memory
from habitus.polish.quotes import QUOTES_A_REQUEST, Quote, quotes_of
from habitus.text.credentials import mask_credentials
from habitus.text.strings import POLISH_MARK, estimate_tokens

MOST_TOKENS = 20_000
_QUOTE_TOKENS, _LINE_TOKENS = 16_000, 2_500
_TOKENS_AROUND_A_QUOTE = 22

INSTRUCTIONS = f"{POLISH_MARK}\n" + (files(__package__) / "instructions.txt").read_text("utf-8").strip()


@dataclass(frozen=True)
class Request:
    quotes: list[Quote]
    """All of one space, or of none."""

    @property
    def projects(self) -> list[str]:
        return list(dict.fromkeys(quote.project for quote in self.quotes))

    def document(self, context: Context, *, from_elsewhere: bool = True) -> dict[str, Any]:
        """Projects and conversations are numbered, so that no folder's name is sent."""
        projects = {project: number for number, project in enumerate(self.projects, 1)}
        conversations: dict[tuple[str, str], int] = defaultdict(lambda: len(conversations) + 1)
        ordered = sorted(self.quotes, key=lambda q: (projects[q.project], q.statement.at, q.statement.start))
        quotes = [
            {"id": quote.id, "text": " ".join(quote.statement.quote.split()), "project": projects[quote.project]}
            | {"conversation": conversations[quote.statement.tool, quote.statement.session]}
            for quote in ordered
        ]
        lines, room = [], _LINE_TOKENS
        for memory in present_lines(context, self.projects, from_elsewhere=from_elsewhere) if self.quotes else ():
            line = {"id": line_id(memory), "text": mask_credentials(memory.text), "scope": memory.scope}
            where = {"project": projects.get(memory.project or "", "another")} if memory.scope == "project" else {}
            if (room := room - estimate_tokens(memory.text) - _TOKENS_AROUND_A_QUOTE) >= 0:
                lines.append(line | where | {"final": memory.confirmed})
        return {"instructions": INSTRUCTIONS, "lines": lines, "quotes": quotes}

    def text(self, context: Context, *, from_elsewhere: bool = True) -> str:
        """One JSON object, with a quote on each line, so that the person can read what is sent."""
        parts = [
            f'"{name}": ' + (_json(value) if isinstance(value, str) else "[\n" + ",\n".join(map(_json, value)) + "\n]")
            for name, value in self.document(context, from_elsewhere=from_elsewhere).items()
        ]
        return "{" + ",\n".join(parts) + "}\n"


def line_id(memory: Memory) -> str:
    return f"m{memory.id}"


def open_projects(context: Context) -> list[str]:
    """Those that may be sent, the most recently used first."""
    labels, closed = context.store.projects.roots(), context.excluded_projects() | context.private_projects()
    used = (labels.get(each.project or "") for each in context.store.journal.conversations())
    return [project for project in dict.fromkeys(used) if project and project not in closed]


def plan(context: Context, project: str | None = None) -> Iterator[Request]:
    """The requests for what no model has read yet. Small projects of one space share a request."""
    read = context.store.polishing.read()
    sharing: dict[str | None, list[Quote]] = defaultdict(list)
    for each in (each for each in open_projects(context) if project in (None, each)):
        # A quote of a line that another machine polished has been read too.
        unread = [q for q in quotes_of(context, each) if q.id not in read and not (q.memory and q.memory.is_polished)]
        held = sharing[context.spaces.name_of(each)]
        if held and len(_first_part([*held, *unread])) < len(held) + len(unread):
            yield Request([*held])
            held.clear()
        while len(part := _first_part(unread)) < len(unread):
            yield Request(part)
            unread = unread[len(part) :]
        held += unread
    yield from (Request(held) for held in sharing.values() if held)


def present_lines(context: Context, projects: list[str], *, from_elsewhere: bool = True) -> list[Memory]:
    """The confirmed and polished lines that hold in these projects, then those that could come to, from others."""
    realms, allowed = context.realms_of(projects[0]), set(open_projects(context))
    settled = [m for m in context.pack_memories() if (m.confirmed or m.is_polished) and m.basis != "observed"]
    here = [memory for memory in settled if any(memory.holds_in(project, realms) for project in projects)]
    elsewhere = [
        memory
        for memory in settled
        if from_elsewhere and memory not in here and memory.project in allowed and not memory.confirmed
        if context.realms_of(memory.project) == realms and memory.kind == "preference"
        if private_name_in(memory.text) is None
    ]
    return here + elsewhere


def _first_part(quotes: list[Quote]) -> list[Quote]:
    room = _QUOTE_TOKENS
    for count, quote in enumerate(quotes[:QUOTES_A_REQUEST]):
        if (room := room - estimate_tokens(_json(quote.statement.quote)) - _TOKENS_AROUND_A_QUOTE) < 0:
            return quotes[:count]
    return quotes[:QUOTES_A_REQUEST]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
