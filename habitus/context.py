"""What every operation needs: the settings, the store, the worker and the connected tools."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from habitus.config import Settings, load_settings
from habitus.places import Places
from habitus.store.store import Store
from habitus.store.tables.projects import Checkout
from habitus.system.paths import Paths
from habitus.system.projects import project_root

if TYPE_CHECKING:
    from habitus.targets.connect.connections import Connections
    from habitus.worker.client import Worker


class Context:
    def __init__(self, home: str | os.PathLike[str] | Paths | None = None, settings: Settings | None = None) -> None:
        self.paths = home if isinstance(home, Paths) else Paths.locate(home)
        self.settings = settings or load_settings(self.paths.config)
        self.store = Store(self.paths)
        self.problems: list[str] = []
        """What went wrong the last time the packs were written."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def worker(self) -> Worker:
        from habitus.worker.client import Worker

        return Worker(self.paths, self.settings, self.store.key)

    @property
    def connections(self) -> Connections:
        from habitus.targets.connect.connections import Connections

        return Connections(self.paths, self.settings, self.places())

    def places(self, *more_projects: Path) -> Places:
        known = [Path(checkout.root) for checkout in self.store.projects.local() if os.path.isabs(checkout.root)]
        return Places.current(tuple(dict.fromkeys([*known, *more_projects])))

    def project_of(self, folder: str | os.PathLike[str]) -> str:
        """What memories call the project that `folder` is in."""
        root = project_root(os.path.abspath(os.path.expanduser(folder)))
        return self.store.projects.roots().get(root) or self.store.projects.label_for(self._checkout(root))

    def roots_of(self, project: str) -> list[str]:
        """Its checkouts on this machine, as the journal names them."""
        return [root for root, label in self.store.projects.roots().items() if label == project] or [project]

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

    def _checkout(self, root: str) -> Checkout:
        from habitus.system.git import remote_of, root_commit_of

        return Checkout(self.store.device, root, remote_of(root), root_commit_of(root))
