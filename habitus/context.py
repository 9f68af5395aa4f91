"""What every operation needs: the settings, the store, the worker and the connected tools."""

from __future__ import annotations

import glob
import os
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from habitus.config import Settings, load_settings
from habitus.memory import Memory
from habitus.places import Places
from habitus.store.store import Store
from habitus.store.tables.projects import Checkout
from habitus.system.paths import Paths
from habitus.system.projects import matches_any, project_root
from habitus.system.spaces import PREFIX, Spaces
from habitus.text.strings import valid_text

if TYPE_CHECKING:
    from habitus.targets.connect.connections import Connections
    from habitus.worker.client import Worker


class Context:
    def __init__(self, home: str | os.PathLike[str] | Paths | None = None, settings: Settings | None = None) -> None:
        self.paths = home if isinstance(home, Paths) else Paths.locate(home)
        self.given_settings = settings or load_settings(self.paths.config)
        """As the person wrote them."""
        self.store = Store(self.paths)
        self.problems: list[str] = []
        """What went wrong the last time the packs were written."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def settings(self) -> Settings:
        """The settings, with each space that they name spelled out as its folders."""
        given = self.given_settings
        excluded, private = given.sources.exclude_projects, given.devices.private_projects
        if not (excluded or private) or not (spaces := self.spaces).folders:
            return given
        return replace(
            given,
            sources=replace(given.sources, exclude_projects=spaces.expand(excluded)),
            devices=replace(given.devices, private_projects=spaces.expand(private)),
        )

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.given_settings = settings

    @property
    def spaces(self) -> Spaces:
        return self.store.spaces.current()

    @cached_property
    def worker(self) -> Worker:
        from habitus.worker.client import Worker

        return Worker(self.paths, self.given_settings, self.store.key)

    @property
    def connections(self) -> Connections:
        from habitus.targets.connect.connections import Connections

        return Connections(self.paths, self.settings, self.places(), self.spaces)

    def places(self, *more_projects: Path) -> Places:
        known = [Path(checkout.root) for checkout in self.store.projects.local() if os.path.isabs(checkout.root)]
        return Places.current(tuple(dict.fromkeys([*known, *more_projects])))

    def project_of(self, folder: str | os.PathLike[str]) -> str:
        """What memories call the project that `folder` is in."""
        root = valid_text(project_root(os.path.abspath(os.path.expanduser(folder))))
        return self.store.projects.roots().get(root) or self.store.projects.label_for(self._checkout(root))

    def roots_of(self, project: str) -> list[str]:
        """Its checkouts on this machine, as the journal names them."""
        return [root for root, label in self.store.projects.roots().items() if label == project] or [project]

    def realms_of(self, project: str | None) -> frozenset[str]:
        """The realms whose memories hold in the project: that of its space, if it has one."""
        return self.spaces.realms(project)

    def roots_beside(self, project: str) -> list[str]:
        """Its checkouts on this machine, and those of the other projects in its space that are not walled off."""
        spaces, walled = self.spaces, self.excluded_projects() | self.private_projects(alone=True)
        name = spaces.name_of(project)
        roots = self.store.projects.roots().items()
        beside = [root for root, label in roots if name and spaces.name_of(label) == name and label not in walled]
        return list(dict.fromkeys([*self.roots_of(project), *beside]))

    def excluded_projects(self) -> set[str]:
        return self._projects_matching(self.settings.sources.excluded_folders)

    def private_projects(self, *, alone: bool = False) -> set[str]:
        """With `alone`, not those that are private only as a part of their space."""
        patterns = (self.given_settings if alone else self.settings).devices.private_projects
        if alone:
            patterns = [each for each in patterns if each.removeprefix(PREFIX) not in self.spaces.folders.values()]
        # A statement knows its project and not its folder, so marking a folder marks the repository around it.
        around = [glob.escape(project_root(os.path.expanduser(pattern))) for pattern in patterns]
        return self._projects_matching([*patterns, *around])

    def pack_memories(self, memories: list[Memory] | None = None) -> list[Memory]:
        """What tools may be told, of `memories` or else of all the active ones.

        What was said only in excluded projects is left out, and what only in private ones is narrowed to its project.
        """
        store = self.store
        memories = store.memories.having(["active"]) if memories is None else memories
        excluded, private = self.excluded_projects(), self.private_projects(alone=True)
        if not (excluded or private):
            return memories
        labels: dict[tuple[str, Any], str] = store.projects.labels()
        said_in, widened, allowed = store.memories.said_in(), store.memories.widened(), []
        for memory in memories:
            projects = {labels.get(place) for place in said_in[memory.id]}
            if memory.project in excluded or (projects and projects <= excluded):
                continue
            if memory.scope == "user" and memory.id not in widened and projects and projects <= private | excluded:
                memory = replace(memory, scope="project", project=min(each for each in private if each in projects))
            allowed.append(memory)
        return allowed

    def note_projects(self, roots: Collection[str], *, again: bool = False) -> None:
        """Record how each project is known on other machines. With `again`, look for a remote that was added."""
        known = {checkout.root: checkout for checkout in self.store.projects.local()}
        wanted = [root for root in roots if root not in known or (again and os.path.isdir(root))]
        if changed := [checkout for root in wanted if (checkout := self._checkout(root)) != known.get(root)]:
            self.store.projects.put(changed)

    def is_replaced(self) -> bool:
        """Whether the store was restored or removed since it was opened here."""
        return self.store.db.is_replaced()

    def close(self) -> None:
        if "worker" in vars(self):
            self.worker.close()
        self.store.close()

    def _projects_matching(self, patterns: Collection[str]) -> set[str]:
        """Those with a checkout, on any machine, that fits a pattern."""
        labels = self.store.projects.labels() if patterns else {}
        return {label for (_, root), label in labels.items() if matches_any(root, patterns)}

    def _checkout(self, root: str) -> Checkout:
        from habitus.system.git import remote_of, root_commit_of

        return Checkout(self.store.device, root, remote_of(root), root_commit_of(root))
