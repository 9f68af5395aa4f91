"""What every operation needs: the settings, the store, the worker and the connected tools."""

from __future__ import annotations

import os
from collections.abc import Collection
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from habitus.clock import now
from habitus.config import Settings, load_settings
from habitus.paths import Paths
from habitus.places import Places
from habitus.projects import project_root
from habitus.store.locks import locked, try_lock
from habitus.store.projects import Checkout
from habitus.store.store import Store

if TYPE_CHECKING:
    from habitus.targets.connections import Connections
    from habitus.worker.client import Worker


class Context:
    def __init__(self, home: str | os.PathLike[str] | Paths | None = None, settings: Settings | None = None) -> None:
        self.paths = home if isinstance(home, Paths) else Paths.locate(home)
        self.settings = settings or load_settings(self.paths.config)
        self.store = Store(self.paths)
        self.problems: list[str] = []
        """What went wrong the last time the packs were written."""

    @cached_property
    def worker(self) -> Worker:
        from habitus.worker.client import Worker

        return Worker(self.paths, self.settings, self.store.key)

    @property
    def connections(self) -> Connections:
        from habitus.targets.connections import Connections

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

    def publish(self) -> list[str]:
        """Fold what has changed, and rewrite the packs and the connected tools' files. Returns the problems."""
        self.store.settle()
        memories = self.store.memories
        with locked(self.paths, "publish"):
            self.problems = self.connections.publish(
                memories.having(["active"]),
                self.store.projects.roots(),
                new=memories.count_learned_since(now() - timedelta(days=1)),
                waiting=memories.counts().get("candidate", 0),
            )
        if unfinished := self.store.erasures.unfinished():
            self._finish_erasing(unfinished)
        return self.problems

    def after_erasing(self, phrases: Collection[str] = ()) -> None:
        """Take what the store has lost out of all else that we hold, as `publish` does after a forget or purge."""
        self.store.erasures.note(phrases)
        self.publish()

    def close(self) -> None:
        if "worker" in vars(self):
            self.worker.close()
        self.store.close()

    def _finish_erasing(self, unfinished: dict[str, list[str]]) -> None:
        from habitus.core.arrivals import blank_held_handoffs
        from habitus.core.handoffs.erasing import erase
        from habitus.store.index import discard
        from habitus.worker.protocol import LOCK

        phrases = {phrase for noted in unfinished.values() for phrase in noted}
        erase(self, phrases)
        blank_held_handoffs(self.store, phrases)
        self.store.erasures.finish(unfinished)
        self.store.db.wipe_log()
        if lock := try_lock(self.paths, LOCK):
            discard(self.paths.index)
            lock.release()
        else:
            self.worker.call("upkeep")

    def _checkout(self, root: str) -> Checkout:
        from habitus.git import remote_of, root_commit_of

        return Checkout(self.store.device, root, remote_of(root), root_commit_of(root))
