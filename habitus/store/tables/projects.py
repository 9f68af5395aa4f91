"""The projects known here and on the person's other machines, and which of them are the same."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import NamedTuple

from habitus.store.db.database import Database


class Checkout(NamedTuple):
    device: str
    root: str
    remote: str | None = None
    root_commit: str | None = None

    @property
    def name(self) -> str:
        # This class splits on both kinds of slash.
        return PureWindowsPath(self.root).name

    def same_repository(self, other: Checkout) -> bool:
        if self.remote and other.remote:
            return self.remote == other.remote
        # Projects begun from one template share a first commit, so on one machine only a remote joins them.
        return self.device != other.device and self.root_commit is not None and self.root_commit == other.root_commit

    def may_be(self, other: Checkout) -> bool:
        """Alike in name, with nothing better to tell them apart."""
        told_apart = (self.remote and other.remote) or (self.root_commit and other.root_commit)
        return self.device != other.device and self.name == other.name and not told_apart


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
        for checkout in placed:
            remote, root = checkout.remote, checkout.root
            labels[checkout[:2]] = by_remote.setdefault(remote, root) if remote else root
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
