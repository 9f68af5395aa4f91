"""The projects known here and on the person's other machines, and which of them are the same."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import NamedTuple

import orjson

from habitus.store.db.database import Database

_MOVES = "moved projects"


class Checkout(NamedTuple):
    """A project's folder on one machine."""

    device: str
    root: str
    remote: str | None = None
    root_commit: str | None = None

    @property
    def name(self) -> str:
        # This class splits on both kinds of slash.
        return PureWindowsPath(self.root).name

    def same_repository(self, other: Checkout) -> bool:
        """Whether a remote, or across machines a first commit, shows the two to be one repository."""
        if self.remote and other.remote:
            return self.remote == other.remote
        # Projects begun from one template share a first commit, so on one machine only a remote joins them.
        return self.device != other.device and self.root_commit is not None and self.root_commit == other.root_commit

    def may_be(self, other: Checkout) -> bool:
        """Alike in name, with nothing better to tell them apart."""
        told_apart = (self.remote and other.remote) or (self.root_commit and other.root_commit)
        return self.device != other.device and self.name == other.name and not told_apart


class Move(NamedTuple):
    """A folder whose conversations belong to another checkout."""

    root: str
    """The folder as logs name it."""
    filed: str
    """The folder as the store names it."""
    project: str
    until: int | None
    """In microseconds. What is said in `root` later is not moved."""


class Projects:
    def __init__(self, db: Database, device: str) -> None:
        self._db = db
        self._device = device

    def all(self) -> list[Checkout]:
        return [Checkout(*row) for row in self._db.rows("SELECT * FROM projects ORDER BY rowid")]

    def local(self) -> list[Checkout]:
        return [checkout for checkout in self.all() if checkout.device == self._device]

    def put(self, checkouts: Iterable[Checkout]) -> None:
        with self._db.writing():
            before = self.labels()
            self._db.run_many(
                """INSERT INTO projects VALUES (?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET remote = excluded.remote, root_commit = excluded.root_commit""",
                checkouts,
            )
            after = self.labels()
            if any(after[checkout] != label for checkout, label in before.items()):
                self._db.run("INSERT OR IGNORE INTO unsettled SELECT key FROM claims")

    def remotes(self) -> dict[str, str]:
        """The git remote of each checkout here that has one."""
        return {checkout.root: checkout.remote for checkout in self.local() if checkout.remote}

    def moves(self) -> list[Move]:
        return [Move(*fields) for fields in orjson.loads(self._db.meta(_MOVES) or "[]")]

    def join(self, root: str, project: str) -> None:
        """Count `root`, a folder that is gone, as a part of the checkout at `project`."""
        self._add_move(Move(root, root, project, None))

    def move(self, root: str, project: str | None, until: int) -> None:
        """Give all that was said in `root` before `until` to the checkout at `project`, or set it aside.

        It is filed under a made-up folder inside `root`. That frees the path for another project, while a pattern that
        keeps `root` private still covers it.
        """
        filed = os.path.join(root, f"~{len(self.moves()) + 1}", PureWindowsPath(project or root).name)
        with self._db.writing():
            self._db.run("UPDATE projects SET root = ? WHERE device = ? AND root = ?", filed, self._device, root)
            self._db.run("UPDATE conversations SET project = ? WHERE project = ? AND first_at < ?", filed, root, until)
            self._db.run("UPDATE events SET project = ? WHERE project = ? AND +at < ?", filed, root, until)
            self._db.run(
                """UPDATE statements SET body = json_set(body, '$.project', ?)
                   WHERE device = ? AND body ->> 'project' = ?""",
                *(filed, self._device, root),
            )
            self._db.count_change("statements")
            # What had been moved here goes along.
            earlier = [each._replace(project=filed) if each.project == root else each for each in self.moves()]
            self._db.set_meta(_MOVES, orjson.dumps([*map(tuple, earlier)]).decode())
            self._add_move(Move(root, filed, project or filed, until))

    def span(self, root: str) -> tuple[int | None, int | None]:
        """When the first conversation in `root` began, and when the last one ended."""
        [(first, last)] = self._db.rows("SELECT min(first_at), max(last_at) FROM conversations WHERE project = ?", root)
        return first, last

    def _add_move(self, move: Move) -> None:
        with self._db.writing():
            self._db.set_meta(_MOVES, orjson.dumps([*map(tuple, self.moves()), tuple(move)]).decode())
            self._db.run("INSERT OR IGNORE INTO unsettled SELECT key FROM claims")

    def label_for(self, checkout: Checkout) -> str:
        """The label that a checkout here shares with a known project, else its own root."""
        known = self.labels()
        after = self.labels(checkout)
        return next((known[other] for other in known if after[other] == after[checkout[:2]]), checkout.root)

    def labels(self, *more: Checkout) -> dict[tuple[str, str], str]:
        """What memories call each (device, root): the root of its first checkout here, if it has one."""
        labels: dict[tuple[str, str], str] = {}
        checkouts = [*self.all(), *more]
        # Here only a remote joins two, so a thousand folders need not be compared in pairs.
        by_remote: dict[str, str] = {}
        placed = [checkout for checkout in checkouts if checkout.device == self._device]
        moved = {move.filed: move.project for move in self.moves() if move.filed != move.project}
        for checkout in placed:
            remote, root = checkout.remote, checkout.root
            if root not in moved:
                labels[checkout[:2]] = by_remote.setdefault(remote, root) if remote else root
        for checkout in placed:
            if (root := checkout.root) in moved:
                passed = set()
                while root in moved and root not in passed:
                    passed.add(root)
                    root = moved[root]
                labels[checkout[:2]] = labels.get((self._device, root), root)
        for checkout in sorted((c for c in checkouts if c.device != self._device), key=lambda c: c[:2]):
            alike = [other for other in placed if checkout.same_repository(other)][:1]
            if not alike:
                alike = [other for other in placed if checkout.may_be(other)]
                alike = [other for other in alike if other.root == checkout.root] or alike
            matches = {labels[other[:2]] for other in alike}
            labels[checkout[:2]] = matches.pop() if len(matches) == 1 else f"{checkout.root}@{checkout.device[:6]}"
            placed.append(checkout)
        return labels

    def roots(self) -> dict[str, str]:
        """The label of each checkout on this machine."""
        return {root: label for (device, root), label in self.labels().items() if device == self._device}
