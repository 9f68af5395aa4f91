"""Giving a project's reviewed rules and decisions to its team, through a block in a file that git carries."""

from __future__ import annotations

import json
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from habitus.context import Context
from habitus.errors import HabitusError
from habitus.memory import Memory
from habitus.store.db.identifiers import fingerprint
from habitus.system.files import decode
from habitus.system.projects import workspace_root
from habitus.text.team_block import BEGIN, END, team_block_span, team_lines

if TYPE_CHECKING:
    from habitus.targets.connect.pending import PendingFile

FILE = "AGENTS.md"
_HEADING = "## Rules and decisions of this project"
_SHARED = "shared"
"""The store's note of which lines went into which file, by their fingerprints."""
_LARGEST_FILE = 1_000_000


class Share(NamedTuple):
    file: PendingFile
    lines: list[str]
    """This person's. The block may have colleagues' lines as well."""
    unreviewed: int
    """The project's active memories that are left out until the person accepts them."""


def plan_share(context: Context, folder: Path, file: Path | None = None) -> Share:
    """The change that would bring the block up to date. Nothing is written."""
    from habitus.pack.escape import as_text
    from habitus.targets.connect.pending import PendingFile, changing
    from habitus.targets.edits.base import gap_after, newline_of

    workspace, project = workspace_root(folder), context.project_of(folder)
    path = file.expanduser().absolute() if file else workspace / FILE
    if not file and not Path(os.path.realpath(path)).is_relative_to(workspace):
        raise HabitusError(f"{path} is a link out of the project. Name the file to write with --file.")
    fitting = [
        each for each in context.pack_memories(context.store.memories.active_in(project)) if _fits(context, each)
    ]
    lines = [as_text(memory.text) for memory in fitting if _is_reviewed(context, memory)]
    with changing(path):
        pending = PendingFile(path)
        text, wanted = pending.text, {fingerprint(line): line for line in lines}
        # A colleague's lines stay, and every line keeps its place, so that git has little to merge.
        withdrawn = _own_lines(context, project, pending.real) - wanted.keys()
        block = {key: line for line in team_lines(text) if (key := fingerprint(line)) not in withdrawn} | wanted
        if list(block.values()) != team_lines(text):
            body = "\n".join([BEGIN, _HEADING, "", *(f"- {line}" for line in block.values()), END, ""]) if block else ""
            span = team_block_span(text)
            before, after = (text[: span[0]], text[span[1] :]) if span else (text + (text and gap_after(text)), "")
            pending.text = before + body.replace("\n", newline_of(text)) + after
        if not pending.existed:
            pending.mode = 0o644
    return Share(pending, lines, len(fitting) - len(lines))


def share(context: Context, plan: Share) -> None:
    from habitus.targets.connect.pending import PendingFile, changing

    with changing(plan.file.path):
        if PendingFile(plan.file.path).text != plan.file.original:
            raise ValueError("it was changed meanwhile")
        plan.file.save()
    shared = _shared(context) | {str(plan.file.real): sorted(map(fingerprint, plan.lines))}
    context.store.db.set_meta(_SHARED, json.dumps(shared))


def shared_lines(file: Path) -> list[str]:
    """What the file's block says; nothing if it has none, or cannot be read."""
    with suppress(OSError, ValueError):
        if file.is_file() and file.stat().st_size <= _LARGEST_FILE:
            return team_lines(decode(file.read_bytes(), "replace"))
    return []


def still_shared(context: Context, phrases: Collection[str]) -> list[str]:
    """A line for each block that holds words which were just removed. Only `habitus share` writes to one."""
    from habitus.store.forgetting import blank

    def is_removed(line: str, ours: list[str]) -> bool:
        purged = fingerprint(line) in ours and not context.store.statements.of_texts([fingerprint(line)])
        return purged or blank(line, phrases) != line

    return [
        f"{file} still holds what was removed, as may git's history. `habitus share` there takes it out of the file."
        for file, ours in _shared(context).items()
        if any(is_removed(line, ours) for line in shared_lines(Path(file)))
    ]


def _shared(context: Context) -> dict[str, list[str]]:
    return dict(json.loads(context.store.db.meta(_SHARED) or "{}"))


def _own_lines(context: Context, project: str, file: Path) -> set[str]:
    """The fingerprints of what this person has shared, here or from another machine, or has since given up."""
    store = context.store
    known = store.memories.having(["active", "superseded", "rejected"])
    memories = [memory for memory in known if memory.project == project]
    given_up = [memory.text for memory in memories if memory.status != "active"]
    reworded = [said.quote for m in memories if _has_origin(context, m, "edited") for said in m.evidence]
    forgotten = (words for verdict in store.verdicts.forgets() for words in verdict.fingerprints)
    return {*_shared(context).get(str(file), ()), *map(fingerprint, [*given_up, *reworded]), *forgotten}


def _fits(context: Context, memory: Memory) -> bool:
    """Whether it is about the project, and not about the person, their machine or a credential."""
    from habitus.text.credentials import has_credential

    # Looked up again, since a private project's general memories come narrowed to it.
    stored = context.store.memories.find(memory.id)
    if stored.scope != "project" or memory.kind == "identity" or memory.profile or has_credential(memory.text):
        return False
    if "[redacted:" in memory.text or not memory.holds_in(memory.project, context.realms_of(memory.project)):
        return False
    return not any(statement.about_machine for statement in context.store.statements.of_memory(memory.id))


def _is_reviewed(context: Context, memory: Memory) -> bool:
    from habitus.model import in_force

    statements = context.store.statements.of_memory(memory.id)
    keys = {statement.key for statement in statements}
    verdicts = in_force(context.store.verdicts.about({statement.message for statement in statements}))
    return _has_origin(context, memory, "remembered") or any(
        verdict.ruling in ("accept", "edit", "pin", "merge", "keep")
        and any(span.key in keys for span in verdict.targets)
        for verdict in verdicts
    )


def _has_origin(context: Context, memory: Memory, origin: str) -> bool:
    return any(statement.origin == origin for statement in context.store.statements.of_memory(memory.id))
