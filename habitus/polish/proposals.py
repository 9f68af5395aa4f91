"""Turns a reply into a checked proposal, and a proposal into verdicts."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import PureWindowsPath

import numpy as np

from habitus.context import Context
from habitus.core.review import Review
from habitus.core.writing import written_statement
from habitus.errors import HabitusError
from habitus.extractors.compare.meaning import meaning_of
from habitus.extractors.compare.relating import relate
from habitus.extractors.language.private_names import private_name_in
from habitus.model import DROPPED, Kind, Memory, Record, Ruling, Scope, Statement, Verdict, in_force
from habitus.polish.checking import flaw_in
from habitus.polish.quotes import Quote
from habitus.polish.replies import Line, Refusal, Reply
from habitus.polish.requests import Request, line_id, present_lines

_RESTATES = 0.88


class Worded(Record):
    """A line that its quotes bear out."""

    text: str
    kind: Kind
    scope: Scope
    cited: tuple[Statement, ...]
    replaces: tuple[str, ...]
    """The texts of the active memories whose place it takes."""


class Leaving(Record):
    """A memory that the model read and did not keep."""

    id: str
    text: str
    dropped: bool
    """It leaves the inbox too."""

    @property
    def fate(self) -> str:
        return "set aside" if self.dropped else "back to the inbox"


Part = Worded | Leaving


class Proposal(Record):
    worded_by: str
    lines: tuple[Worded, ...]
    leaving: tuple[Leaving, ...]
    refused: tuple[Refusal, ...]
    read: tuple[str, ...]
    """The ids of the quotes that the model was shown."""

    @property
    def parts(self) -> list[Part]:
        """The changes, each of which the person can accept or not."""
        return [*self.lines, *self.leaving]


def propose(context: Context, request: Request, reply: Reply, worded_by: str) -> Proposal:
    """Check each line. One that fails changes nothing, not even for the memories that it cites."""
    quotes = {quote.id: quote for quote in request.quotes}
    present = {line_id(m): m for m in present_lines(context, request.projects) if not m.confirmed}
    checker = _Checker(context, request, quotes, present)
    lines: list[Worded] = []
    refused = [*reply.malformed]
    for line in reply.lines:
        if isinstance(checked := checker.check(line, [each.text for each in lines]), str):
            refused.append(Refusal(text=line.text[:300], why=checked))
        else:
            lines.append(checked)
    cited = reply.cited
    kept = {quote.memory.id for name, quote in quotes.items() if name in cited and quote.memory}
    leaving = {
        memory.id: Leaving(id=memory.id, text=memory.text, dropped=name in reply.drop)
        for name, quote in sorted(quotes.items(), key=lambda pair: pair[0] in reply.drop)
        if (memory := quote.memory) and memory.id not in kept and _was_read_whole(context, memory, request)
        if memory.status == "active" or (memory.status == "candidate" and name in reply.drop)
    }
    ended = [
        Leaving(id=memory.id, text=memory.text, dropped=False)
        for name, memory in present.items()
        if name in {*reply.drop} - cited and (memory.scope == "user" or memory.project in request.projects)
    ]
    # A reply with no good line is no judgement of the raw ones.
    sound = bool(lines) or not refused
    return Proposal(
        worded_by=worded_by,
        lines=tuple(lines),
        leaving=(*(each for each in leaving.values() if lines or each.dropped), *ended) if sound else (),
        refused=tuple(refused),
        read=tuple(quotes) if sound else (),
    )


def apply(context: Context, proposal: Proposal, run: str, chosen: Collection[Part] | None = None) -> None:
    """Record it as verdicts of `run`. With `chosen`, only those parts. The caller rewrites the packs."""
    store, review = context.store, Review(context, publish=False)

    def record(ruling: Ruling, statements: Sequence[Statement], value: str | None) -> None:
        verdict = review.verdict(ruling, statements, value)
        store.record([verdict.model_copy(update={"run": run})])

    with store.db.writing():
        # The person may have ruled on a memory, or said more, while the proposal waited.
        leaving = [each for each in proposal.leaving if chosen is None or each in chosen]
        going = {m.id: m for m in store.memories.with_ids([each.id for each in leaving]) if not m.confirmed}
        for each in (each for each in leaving if each.id in going):
            record("demote", store.statements.of_memory(each.id), DROPPED if each.dropped else None)
        for line in (line for line in proposal.lines if chosen is None or line in chosen):
            holders = [memory for said in line.cited if (memory := store.memories.holding(said.key))]
            if not any(memory.confirmed or memory.status == "rejected" for memory in holders):
                words = _statement(context, line, proposal.worded_by)
                held = {each.key for each in store.statements.with_keys([said.key for said in line.cited])}
                store.admit([*(said for said in line.cited if said.key not in held), words], link=False)
                record("polish", [*line.cited, words], words.key)
        store.polishing.note_read(proposal.read, run)
        store.update_memories()


def undo_run(context: Context, run: str | None = None) -> int:
    """Take back a run, by default the last, and return how many changes it had.

    A line that the person has since confirmed is theirs, and stays.
    """
    store, review = context.store, Review(context, publish=False)
    standing = [verdict for verdict in in_force(store.verdicts.all()) if verdict.run and run in (None, verdict.run)]
    undone = [verdict for verdict in standing if not _was_confirmed(context, verdict)]
    if not undone:
        raise HabitusError("There is no run of `habitus polish` to undo.")
    last = [verdict for verdict in undone if verdict.run == undone[-1].run]
    with store.db.writing():
        for verdict in reversed(last):
            review.undo(verdict.id)
        store.polishing.forget_read(str(undone[-1].run))
    return len(last)


def new_run() -> str:
    return os.urandom(6).hex()


class _Checker:
    def __init__(
        self, context: Context, request: Request, quotes: dict[str, Quote], present: dict[str, Memory]
    ) -> None:
        self._context, self._quotes, self._present = context, quotes, present
        realms = context.realms_of(request.projects[0])
        self._ruled_on = [
            memory
            for memory in context.store.memories.having(["active", "rejected"])
            if memory.confirmed or memory.status == "rejected"
            if any(memory.holds_in(project, realms) for project in request.projects)
        ]

    def check(self, line: Line, earlier: list[str]) -> Worded | str:
        """The line as it would be stored, or why it is refused."""
        if not line.quotes or (unknown := [n for n in line.quotes if n not in self._quotes and n not in self._present]):
            return f"it cites {unknown[0][:20]!r}, which was not sent" if line.quotes else "it cites no quote"
        store, text = self._context.store, line.text
        sent = [self._quotes[name] for name in line.quotes if name in self._quotes]
        reworded = [self._present[name] for name in line.quotes if name in self._present]
        cited = {s.key: s for s in (*(q.statement for q in sent), *self._evidence(reworded))}
        if flaw := flaw_in(text, [said.quote for said in cited.values() if said.origin != "edited"], self._embed):
            return flaw
        labels = store.projects.labels()
        projects = {labels.get((s.device, s.project or ""), s.project) for s in cited.values()}
        names = [PureWindowsPath(project or "").name for project in projects]
        private = any(private_name_in(text, name, about_person=line.kind == "identity") is not None for name in names)
        if len(projects) > 1 and (private or line.scope == "project"):
            return "it would carry something of one project into another"
        if len({self._context.realms_of(project) for project in projects}) > 1:
            return "it mixes what was said inside a space with what was said outside it"
        if text in earlier:
            return "it is there twice"
        if ruled := self._ruled_on_already(text, projects):
            return f"you have already ruled on that: {ruled.text}"
        scope = "project" if len(projects) == 1 and (private or line.kind == "decision") else line.scope
        before = [m for m in (*(quote.memory for quote in sent), *reworded) if m and m.status == "active"]
        replaces = tuple(dict.fromkeys(memory.text for memory in before))
        return Worded(text=text, kind=line.kind, scope=scope, cited=tuple(cited.values()), replaces=replaces)

    def _evidence(self, lines: Iterable[Memory]) -> list[Statement]:
        """The quotes that earlier runs cited for these lines, and the lines' own statements."""
        store = self._context.store
        own = [s for memory in lines for s in store.statements.of_memory(memory.id) if s.origin == "edited"]
        verdicts = [v for v in store.verdicts.about({s.message for s in own}) if v.value in {s.key for s in own}]
        quoted = store.statements.with_keys({span.key for verdict in verdicts for span in verdict.targets})
        return [statement for statement in quoted if statement.origin != "edited"] + own

    def _ruled_on_already(self, text: str, projects: Collection[str | None]) -> Memory | None:
        """A memory that the line restates or reverses, and that the person accepted or rejected."""
        ruled = [memory for memory in self._ruled_on if memory.scope == "user" or memory.project in projects]
        own, *others = self._embed([text, *(memory.text for memory in ruled)])
        for memory, cosine in zip(ruled, (float(own @ other) for other in others), strict=True):
            relation = relate(meaning_of(text), meaning_of(memory.text), cosine)
            if relation == "same" or (memory.confirmed if relation == "opposes" else cosine >= _RESTATES):
                return memory
        return None

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.array(self._context.worker.call("embed", texts=list(texts)), np.float32)


def _statement(context: Context, line: Worded, worded_by: str) -> Statement:
    quotes = [said for said in line.cited if said.origin != "edited"]
    latest = max(quotes, key=lambda said: said.at)
    words = written_statement(context, line.text, "edited", project=latest.project, kind=line.kind, scope=line.scope)
    # It stays on this machine if any of its quotes does.
    own = {"worded_by": worded_by, "about_machine": any(said.about_machine for said in quotes), "score": 0.9}
    return words.model_copy(update=own | {"revises": False, "importance": "high" if words.profile else "normal"})


def _was_read_whole(context: Context, memory: Memory, request: Request) -> bool:
    """Whether the model can judge it: it was said only in these projects, and is a raw line."""
    labels = context.store.projects.labels()
    statements = context.store.statements.of_memory(memory.id)
    here = all(labels.get((s.device, s.project or "")) in request.projects for s in statements)
    return here and not memory.is_polished


def _was_confirmed(context: Context, verdict: Verdict) -> bool:
    memory = context.store.memories.holding(verdict.value or "") if verdict.ruling == "polish" else None
    return bool(memory and memory.confirmed)
