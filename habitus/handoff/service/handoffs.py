"""What the command line, the MCP server, the daemon and the device sync do with handoffs."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from habitus.context import Context
from habitus.errors import HabitusError
from habitus.handoff.contract import Contract, Notes, Score
from habitus.handoff.files import FOLDER
from habitus.handoff.service.drafting import conversation_named, draft, workspace_for
from habitus.handoff.service.erasing import is_purged
from habitus.handoff.service.repository import HandoffRepository, contract_of
from habitus.handoff.service.workspace import moved_on, snapshot
from habitus.ingest.cleaning import plain_text
from habitus.store.db.locks import locked
from habitus.store.tables.branchings import API_TOOL
from habitus.store.tables.handoffs import StoredHandoff
from habitus.store.tables.journal import Conversation, Selection
from habitus.system.clock import now
from habitus.system.files import write_atomic
from habitus.system.projects import matches_any, project_root, workspace_root
from habitus.text.redact import redact
from habitus.text.strings import BLANK, one_line

Folder = str | os.PathLike[str]


class Summary(NamedTuple):
    tool: str
    session: str
    workspace: str
    at: datetime
    verdict: Score
    objective: str


class Written(NamedTuple):
    contract: Contract
    workspace: Path
    problem: str | None
    """Why it is not in the workspace."""


class Reading(NamedTuple):
    contract: Contract | None
    """From the store, never from the workspace's files."""
    foreign: list[str]
    """A sentence for each file there that we did not write."""
    moved_on: list[str]

    @property
    def problems(self) -> list[str]:
        missing = [] if self.contract else ["habitus has written no handoff for this workspace."]
        return [*missing, *self.foreign, *self.moved_on]

    def validity(self) -> dict[str, Any]:
        ours = self.contract is not None and not self.foreign
        return {"valid": not self.problems, "ours": ours, "moved_on": self.moved_on, "problems": self.problems}


class Handoffs:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._stored = context.store.handoffs
        self._repository = HandoffRepository(context)

    def markdown(self, contract: Contract) -> str:
        return self._repository.markdown(contract)

    def latest(self, limit: int = 10) -> list[Summary]:
        """Newest first."""
        found = ((stored.workspace, contract_of(stored)) for stored in self._stored.newest(limit=limit))
        return [Summary(c.tool, c.session, workspace, c.at, c.verdict, c.objective) for workspace, c in found]

    def conversation(self, folder: Folder, tool: str | None = None, session: str | None = None) -> Conversation | None:
        """The project's latest, or the one whose id starts with `session`, read up to its last line."""
        from habitus.handoff.service.catching_up import catch_up

        project = project_root(os.path.abspath(folder))
        catch_up(self._context, project, tool=tool, session=session)
        journal = self._context.store.journal
        found = [
            each
            for each in journal.conversations(projects=[project], session=session or "", limit=50)
            # An app's chat is handed to another tool only if the person names it.
            if tool == each.tool or (tool is None and (session or each.tool != API_TOOL))
        ]
        if session and len({each.session for each in found}) > 1:
            found = [each for each in found if each.session == session]
            if not found:
                raise HabitusError(f"Several conversations have an id that starts {session!r}. Give more of it.")

        def has_work(each: Conversation) -> bool:
            return bool(each.opening) or any(journal.events(Selection(each.tool, each.session, roles=["tool_call"])))

        return next(filter(has_work, found), None)

    def draft(self, conversation: Conversation) -> Contract:
        """Its contract as of now. Nothing is written."""
        return draft(self._context, conversation)

    def write(self, folder: Folder, *, tool: str | None = None, session: str | None = None) -> Written:
        """The handoff of the latest conversation in the project of `folder`, be it from another machine."""
        workspace, project = workspace_root(folder), project_root(os.path.abspath(folder))
        conversation = self.conversation(folder, tool, session)
        self.deliver_received(project)
        for stored in self._stored.newest(project, limit=50):
            wanted = tool in (None, stored.tool) and stored.session.startswith(session or "")
            if wanted and (conversation is None or (stored.received and stored.at > conversation.last_at)):
                with locked(self._context.paths, "handoff"):
                    contract = contract_of(stored)
                    return Written(contract, workspace, self._repository.place(contract, workspace, announce=True))
        if conversation is None:
            raise HabitusError(self._why_none(project, tool, session))
        return self.write_conversation(conversation, workspace)

    def write_conversation(
        self, conversation: Conversation, workspace: Path | None = None, notes: Notes | None = None
    ) -> Written:
        with locked(self._context.paths, "handoff"):
            return self._write(conversation, draft(self._context, conversation, notes), workspace)

    def write_if_due(self, conversation: Conversation) -> Written | None:
        """Write it if the window is filling, on a red flag, or to keep up one that was written before."""
        with locked(self._context.paths, "handoff"):
            contract = draft(self._context, conversation)
            if contract.verdict == "normal" and not self._stored.get(contract.tool, contract.session):
                return None
            return self._write(conversation, contract, None)

    def notes(
        self, conversation: Conversation, next_step: str, done_condition: str, dead_ends: Sequence[str]
    ) -> Notes | None:
        """The agent's own word, made fit to keep and joined to what it said before."""
        if not (next_step or done_condition or dead_ends):
            return None
        stored = self._stored.get(conversation.tool, conversation.session)
        before = (contract_of(stored).agent_notes if stored else None) or Notes()
        next_step, done_condition, *dead_ends = (
            one_line(redact(plain_text(text))[0]) for text in (next_step, done_condition, *dead_ends)
        )
        return Notes(
            next_step=next_step,
            done_condition=done_condition or before.done_condition,
            dead_ends=tuple(dict.fromkeys(filter(None, [*before.dead_ends, *dead_ends]))),
            step=self._context.store.journal.extent(conversation.tool, conversation.session)[0],
        )

    def read(self, folder: Folder, conversation: Conversation | None = None) -> Reading:
        """The workspace's handoff, or that of `conversation`, checked against the workspace as it is now."""
        workspace = workspace_root(folder)
        if conversation:
            stored = self._stored.get(conversation.tool, conversation.session)
        else:
            newest = self._stored.newest(project_root(workspace), limit=1)
            stored = self._repository.placed_in(workspace) or next(iter(newest), None)
        foreign = [
            f"{FOLDER}/{name} was not written by habitus on this machine, or was altered. It grants no approval."
            for name in self._repository.foreign_files(workspace)
        ]
        if stored is None:
            return Reading(None, foreign, [])
        contract = contract_of(stored)
        changes = moved_on(contract.workspace, workspace)
        source = conversation_named(self._context, stored.tool, stored.session)
        if source and source.last_at > contract.at:
            changes.append("Its conversation has gone on since.")
        return Reading(contract, foreign, changes)

    def note_taken_over(self, conversation: Conversation, contract: Contract) -> None:
        """Note that `conversation` was given `contract`, which it takes over if it turns out to continue that work."""
        if (conversation.tool, conversation.session) != (contract.tool, contract.session):
            told = self._repository.files.told(conversation.tool, conversation.session)
            write_atomic(told, contract.origin.model_dump_json())

    def travelling(self) -> dict[str, str]:
        """By project root, the latest handoff that was written on this machine."""
        return {stored.project: stored.body for stored in reversed(self._stored.newest()) if not stored.received}

    def receive(self, root: str, payload: str) -> None:
        """Take in a handoff that the person's own key vouches for."""
        contract = _parsed(payload)
        with locked(self._context.paths, "handoff"):
            held = self._stored.get(contract.tool, contract.session)
            if self._refuses(contract, root) or (held and not _supersedes(contract, held)):
                return
            newest = self._stored.newest(root, limit=1)
            changed = self._repository.keep(contract, root, root, received=True)
            if changed and all(other.at <= contract.at for other in newest):
                self._repository.place(contract, Path(root), announce=not held or held.at < contract.at)

    def deliver_received(self, *more_roots: str) -> None:
        """Give received handoffs to checkouts of the same repository. Never match by name: they carry approvals."""
        projects = self._context.store.projects
        for device, root, payload in self._stored.held():
            self._context.note_projects(more_roots, again=True)
            theirs = [checkout for checkout in projects.all() if checkout[:2] == (device, root)]
            ours = [c for c in projects.local() if os.path.isdir(c.root) and any(map(c.same_repository, theirs))]
            for checkout in ours:
                self.receive(checkout.root, payload)
            if ours:
                self._stored.release(device, root, payload)

    def restore(self, exported: dict[str, Any]) -> None:
        """Take in an item of `exported`. No workspace is written to."""
        contract = _parsed(json.dumps(exported.get("contract")))
        project, workspace = str(exported.get("project")), str(exported.get("workspace"))
        with locked(self._context.paths, "handoff"):
            if not self._stored.get(contract.tool, contract.session) and not self._refuses(contract, project):
                self._repository.keep(contract, project, workspace, received=bool(exported.get("received")))

    def exported(self) -> list[dict[str, Any]]:
        return [
            {"project": s.project, "workspace": s.workspace, "received": s.received, "contract": json.loads(s.body)}
            for s in reversed(self._stored.newest())
        ]

    def _refuses(self, contract: Contract, project: str) -> bool:
        sources = self._context.settings.sources
        candidate = StoredHandoff(contract.tool, contract.session, project, project, contract.at, now(), True, "")
        return (
            contract.tool in sources.exclude_tools
            or matches_any(project, sources.excluded_folders)
            or is_purged(self._context, candidate)
        )

    def _write(self, conversation: Conversation, contract: Contract, workspace: Path | None) -> Written:
        workspace = workspace_root(workspace) if workspace else workspace_for(self._context, conversation, contract)
        contract = contract.model_copy(update={"workspace": snapshot(workspace, contract.edited)})
        self._repository.keep(contract, conversation.project or str(workspace), str(workspace))
        return Written(contract, workspace, self._repository.place(contract, workspace, announce=True))

    def _why_none(self, project: str, tool: str | None, session: str | None) -> str:
        if self._context.paths.paused.exists():
            return "habitus is paused, so no log was read. `habitus resume` ends the pause."
        which = f" {tool}" * bool(tool) + " conversation" + f" with an id that starts {session!r}" * bool(session)
        return f"Found no{which} in {project}. Give the folder of a project in which you have used an AI tool."


def _parsed(payload: str) -> Contract:
    try:
        return Contract.model_validate_json(payload)
    except ValidationError:
        raise HabitusError("A handoff is damaged, or from a newer habitus. Upgrade habitus on this machine.") from None


def _supersedes(contract: Contract, held: StoredHandoff) -> bool:
    """Of two that end at the same time, the one from which more was forgotten wins."""
    if contract.at != held.at:
        return contract.at > held.at
    return held.received and contract.model_dump_json().count(BLANK) >= held.body.count(BLANK)
