"""The one object behind the command line, the TUI, the MCP server, the daemon and the Python API."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from habitus.context import Context
from habitus.core.publish import propagate_deletion, publish
from habitus.core.search import Found, Meaning, search_memories
from habitus.core.sharing import FILE, shared_lines
from habitus.memory import Kind, Memory, Status
from habitus.store.tables.memories import ACTIVE, SHOWN
from habitus.system.projects import workspace_root

if TYPE_CHECKING:
    from habitus.core.queries import Queries
    from habitus.core.review import Review
    from habitus.core.syncing import Syncing
    from habitus.core.writing import Writing
    from habitus.guard.service import Guard
    from habitus.model import Event
    from habitus.pack.build import Pack

__all__ = ["ACTIVE", "SHOWN", "Habitus"]


class Habitus(Context):
    """Safe to share between threads. Each group of operations is imported on first use, to keep `pack` quick."""

    @property
    def queries(self) -> Queries:
        from habitus.core.queries import Queries

        return Queries(self)

    @property
    def syncing(self) -> Syncing:
        from habitus.core.syncing import Syncing

        return Syncing(self)

    @property
    def review(self) -> Review:
        from habitus.core.review import Review

        return Review(self)

    @property
    def writing(self) -> Writing:
        from habitus.core.writing import Writing

        return Writing(self)

    @property
    def guard(self) -> Guard:
        from habitus.guard.service import Guard

        return Guard(self)

    def publish(self) -> list[str]:
        """Rewrite the packs and the connected tools' files. Returns the problems."""
        return publish(self)

    def propagate_deletion(self, phrases: Collection[str] = ()) -> None:
        propagate_deletion(self, phrases)

    def memories(self, statuses: Collection[Status] = ACTIVE) -> list[Memory]:
        return self.store.memories.having(statuses)

    def memory(self, prefix: str) -> Memory:
        return self.store.memories.find(prefix)

    def memories_with_ids(self, ids: Collection[str]) -> list[Memory]:
        return self.store.memories.with_ids(ids)

    def related(self, memory: Memory) -> list[tuple[str, Memory]]:
        """The memories that this one replaces, contradicts and so on, each with how."""
        relations = {
            "replaces": memory.replaces,
            "replaced by": (memory.replaced_by,) if memory.replaced_by else (),
            "may contradict": memory.conflicts,
            "overrides here": memory.overrides,
        }
        return [(how, other) for how, ids in relations.items() for other in self.memories_with_ids(ids)]

    def counts(self) -> dict[Status, int]:
        """How many memories have each status."""
        return self.store.memories.counts()

    def pack(
        self,
        folder: str | os.PathLike[str] | None,
        budget: int | None = None,
        tool: str | None = None,
        kinds: Collection[Kind] = (),
    ) -> Pack:
        """The person's memories and those of the project of `folder`. With `tool`, just as that one gets it."""
        from habitus.pack.build import build_pack

        project = None if folder is None else self.project_of(folder)
        budget = self.settings.pack.budget if budget is None else budget
        memories = self.pack_memories(None if tool else self.store.memories.active_in(project))
        memories = [memory for memory in memories if not kinds or memory.kind in kinds]
        if tool:
            return self.connections.pack_for(tool, memories, project, budget)
        shared = [] if folder is None else shared_lines(workspace_root(os.path.expanduser(folder)) / FILE)
        return build_pack(memories, project, budget, already_said=shared, realms=self.realms_of(project))

    def search(
        self,
        query: str,
        *,
        statuses: Collection[Status] = ACTIVE,
        folder: str | os.PathLike[str] | None = None,
        limit: int = 10,
        meaning: Meaning = "if_warm",
    ) -> Found:
        """With `folder`, only what a tool there could be told is found."""
        project = None if folder is None else self.project_of(folder)
        return search_memories(self, query, statuses=statuses, project=project, limit=limit, meaning=meaning)

    def search_journal(
        self, query: str, *, folder: str | os.PathLike[str] | None, limit: int = 20, with_apps: bool = True
    ) -> list[Event]:
        """What the person and the assistants said, by keywords: in the project of `folder` and its space, or in all."""
        from habitus.store.tables.journal import SPOKEN, Selection

        projects = None if folder is None else self.roots_beside(self.project_of(folder))
        selection = Selection(projects=projects, roles=SPOKEN)
        if with_apps:
            return self.store.journal.search(query, selection, limit)
        from habitus.store.tables.branchings import API_TOOL

        # The journal cannot leave a tool out, so ever more are asked for until enough are left.
        asked = limit
        while True:
            found = self.store.journal.search(query, selection, asked)
            kept = [event for event in found if event.tool != API_TOOL]
            if len(kept) >= limit or len(found) < asked:
                return kept[:limit]
            asked *= 4

    def explain(self, text: str, before: str = "") -> dict[str, Any]:
        """What would be made of a message, and why. Nothing is stored."""
        from habitus.ingest.cleaning import KEPT_CHARS, plain_text
        from habitus.text.redact import redact_clipped

        text, before = (redact_clipped(plain_text(each), KEPT_CHARS["human"])[0] for each in (text, before))
        return dict(self.worker.call("explain", text=text, before=before))
