"""`Profile`: a person's memories, for a Python program. Each method does what the command of its name does."""

from __future__ import annotations

import os
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Self, get_args

from habitus.conversation.arguments import check_choice, check_count, check_text
from habitus.conversation.stores import Folder, open_store
from habitus.core.authorship import AgentShell
from habitus.errors import HabitusError
from habitus.memory import Importance, Kind, Memory, Scope, Status
from habitus.system.clock import now
from habitus.system.projects import workspace_root


class Profile:
    """The machine's owner's memories or, with `user`, those of one user of your app.

    `project` is the default for each method's own. `home` is the store's folder. Ids may be prefixes.
    """

    def __init__(self, project: Folder | None = None, user: str | None = None, home: Folder | None = None) -> None:
        self._project, self._user = _existing(project), user
        self._habitus = open_store(home, user)
        self._close = weakref.finalize(self, self._habitus.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let the worker go. It also happens when the object is dropped."""
        self._close()

    def remember(
        self,
        text: str,
        *,
        project: Folder | None = None,
        kind: Kind | None = None,
        scope: Scope | None = None,
        importance: Importance | None = None,
        tags: Sequence[str] | None = None,
    ) -> Memory:
        """Add a memory, active at once. With a project it holds only there, unless `scope` is `user`."""
        check_text("text", text)
        for name, value, choices in (
            ("kind", kind, Kind),
            ("scope", scope, Scope),
            ("importance", importance, Importance),
        ):
            check_choice(name, value, (*get_args(choices), None))
        folder, writing = self._folder(project), self._habitus.writing
        scope = scope or ("project" if folder else None)
        if (shell := self._agent_shell()) and not shell.asked("remember", text=text):
            return writing.propose(text, shell.tool, folder or Path.cwd(), kind=kind, scope=scope)
        tags = [tags] if isinstance(tags, str) else tags
        return writing.remember(text, folder or Path.cwd(), kind=kind, scope=scope, importance=importance, tags=tags)

    def search(self, query: str, *, project: Folder | None = None, limit: int = 10) -> list[Memory]:
        """The active memories that match by keywords or meaning, best first. A project narrows them."""
        check_text("query", query)
        check_count("limit", limit)
        return self._habitus.search(query, folder=self._folder(project), limit=limit, meaning="if_needed").memories

    def memories(self, *, project: Folder | None = None, status: Status = "active") -> list[Memory]:
        """All the memories of a status; `candidate` is the inbox. With a project, only those that hold there."""
        check_choice("status", status, get_args(Status))
        found = self._habitus.memories([status])
        if (folder := self._folder(project)) is None:
            return found
        label = self._habitus.project_of(folder)
        return [memory for memory in found if memory.holds_in(label, self._habitus.realms_of(label))]

    def pack(self, *, project: Folder | None = None, budget: int | None = None) -> str:
        """The pack as Markdown, for the project or else for the current folder."""
        check_count("budget", budget)
        return self._habitus.pack(self._folder(project) or Path.cwd(), budget).markdown()

    def accept(self, id: str) -> Memory:
        """Make a candidate active, or bring back a superseded or rejected memory."""
        memory = self._memory(id)
        if (shell := self._agent_shell()) and not shell.asked("accept", memories=[memory]):
            raise HabitusError(_unasked(shell))
        self._habitus.review.accept(memory.id)
        return self._memory(memory.id)

    def reject(self, id: str) -> Memory:
        """Keep a memory out of the pack and the inbox, even if it is said again."""
        memory = self._memory(id)
        self._habitus.review.reject(memory.id)
        return self._memory(memory.id)

    def edit(self, id: str, text: str) -> Memory:
        """Reword a memory, which also accepts it."""
        check_text("text", text)
        memory = self._memory(id)
        if (shell := self._agent_shell()) and not shell.asked("edit", text=text, memories=[memory]):
            return self._habitus.writing.propose(text, shell.tool, Path.cwd(), kind=memory.kind, scope=memory.scope)
        self._habitus.review.edit(memory.id, text)
        return self._memory(memory.id)

    def forget(self, id: str) -> None:
        """Blank a memory wherever habitus holds it. It cannot be undone. Raises if a copy could not be removed."""
        self._habitus.review.forget(self._memory(id).id)
        if problems := list(self._habitus.problems):
            raise HabitusError(" ".join(["It is forgotten, but:", *problems]))

    def sync(self) -> list[Memory]:
        """Learn from what is new, and return the memories and candidates that it gave.

        The owner's profile reads every tool's logs. A user's reads only what your app recorded.
        """
        started = now()
        report = self._habitus.syncing.sync(here=workspace_root(self._project or Path.cwd()))
        if report.failure:
            raise HabitusError(report.failure)
        return [
            each
            for each in self._habitus.store.memories.learned_since(started)
            if each.status in ("active", "candidate")
        ]

    def _folder(self, project: Folder | None) -> Path | None:
        return _existing(project) or self._project

    def _memory(self, id: str) -> Memory:
        check_text("id", id)
        return self._habitus.memory(id)

    def _agent_shell(self) -> AgentShell | None:
        """A script that a model runs must not put words in the owner's mouth, as a command must not."""
        return AgentShell.current(self._habitus, Path.cwd()) if self._user is None else None


def _existing(project: Folder | None) -> Path | None:
    if project is None:
        return None
    if not os.path.isdir(folder := os.path.abspath(os.path.expanduser(project))):
        raise HabitusError(f"project must be a folder, and {folder} is none.")
    return Path(folder)


def _unasked(shell: AgentShell) -> str:
    return f"This runs in the shell of a model ({shell.tool}), and the person did not ask for it. Use `habitus review`."
