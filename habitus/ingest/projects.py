"""Keeps a project's memories with it when its folder is renamed or moved, or a worktree is removed."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import orjson

from habitus.context import Context
from habitus.errors import HabitusError
from habitus.model import Event
from habitus.store.tables.projects import Checkout, Move
from habitus.system.clock import microseconds, now
from habitus.system.git import plain_remote, remote_of, root_commit_of
from habitus.system.projects import project_root

_SEARCHED = "folders searched for renamed projects"
_MOST_NEIGHBOURS = 200


class ProjectTracker:
    """Records the projects that one import meets, and follows those whose folder has gone."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._projects = context.store.projects
        self._noted: set[str] = set()
        self._moves: dict[str, list[Move]] = {}
        self._load_moves()

    def filed(self, event: Event) -> Event:
        """The event, under the name that its project has had in the store since it was moved."""
        if not (moves := self._moves.get(event.project or "")):
            return event
        move = next((move for move in moves if move.until and microseconds(event.at) < move.until), None)
        # What is read late was still said in the old project, unless another one has its path by now.
        move = move or (None if os.path.isdir(moves[-1].root) else moves[-1])
        return event.model_copy(update={"project": move.filed}) if move else event

    def note(self, roots: Collection[str], remotes: Mapping[str, str]) -> None:
        """Record the checkouts at `roots`. `remotes` are what the log says, by working folder."""
        if not (new := sorted(set(roots) - self._noted)):
            return
        self._noted.update(new)
        known = {checkout.root: checkout for checkout in self._projects.local()}
        for folder, url in remotes.items():
            root = project_root(folder)
            if root in new and not os.path.isdir(root) and not (root in known and known[root].remote):
                self._projects.put([Checkout(self._context.store.device, root, plain_remote(url))])
        for root in new:
            if root in known and os.path.isdir(root):
                self._release_if_replaced(known[root])
        self._context.note_projects(
            [root for root in new if root not in self._moves or os.path.isdir(root)], again=True
        )

    def follow(self) -> None:
        """Give each checkout whose folder is gone to the one that has plainly taken its place."""
        filed = {move.filed for move in self._projects.moves()}
        gone = [each for each in self._projects.local() if each.root not in filed and not os.path.isdir(each.root)]
        if not gone:
            return
        self._note_neighbours([checkout for checkout in gone if checkout.root_commit])
        present = [checkout for checkout in self._projects.local() if os.path.isdir(checkout.root)]
        for checkout in gone:
            if checkout.root_commit and (successor := self._successor(checkout, present)):
                self._move(checkout.root, successor)
            elif not checkout.root_commit and (repository := self._repository_of_worktree(checkout, present)):
                self._projects.join(checkout.root, repository)

    def move(self, old: str, new: str) -> None:
        """Give what was said in the folder `old` to the project at `new`, because the person says so."""
        if old not in self._projects.roots():
            raise HabitusError(f"No conversation was read in {old}. `habitus journal` shows each one's folder.")
        if old == new:
            raise HabitusError(f"Both folders are in one project, {new}.")
        self._context.note_projects([new])
        self._move(old, new, microseconds(now()) if os.path.isdir(old) else None)

    def _move(self, root: str, project: str | None, until: int | None = None) -> None:
        """Without `until`, up to the end of the last conversation that was read there."""
        self._projects.move(root, project, until or (self._projects.span(root)[1] or 0) + 1)
        self._load_moves()

    def _load_moves(self) -> None:
        self._moves = defaultdict(list)
        for move in self._projects.moves():
            self._moves[move.root].append(move)

    def _release_if_replaced(self, stored: Checkout) -> None:
        """Free the path if another repository now lies there. A new first commit alone may be a rewritten history."""
        if not stored.root_commit or (found := self._checkout(stored.root)).root_commit == stored.root_commit:
            return
        if stored.remote and stored.remote == found.remote:
            return
        others = [each for each in self._projects.local() if each.root != stored.root and os.path.isdir(each.root)]
        successor = self._successor(stored, [*others, *self._unknown_neighbours(stored)])
        if successor or (stored.remote and found.remote and found.root_commit):
            self._context.note_projects([successor] if successor else [])
            self._move(stored.root, successor)

    def _successor(self, gone: Checkout, present: list[Checkout]) -> str | None:
        if gone.remote and (clone := next((each for each in present if each.remote == gone.remote), None)):
            return clone.root
        # Projects begun from one template share a first commit, but then they were in use side by side.
        left = self._projects.span(gone.root)[1] or 0
        heirs = [
            each.root
            for each in present
            if each.root_commit == gone.root_commit
            and not (each.remote and gone.remote)
            and (self._projects.span(each.root)[0] or left) >= left
        ]
        return heirs[0] if len(heirs) == 1 else None

    def _repository_of_worktree(self, gone: Checkout, present: list[Checkout]) -> str | None:
        """By the remote that its log gave, else by a repository's name below a folder of worktrees."""
        if gone.remote:
            return next((each.root for each in present if each.remote == gone.remote), None)
        parts = PureWindowsPath(gone.root).parts
        below = next((parts[place + 1 :] for place, part in enumerate(parts) if "worktree" in part.lower()), ())
        named = [
            each.root for each in present if below and each.name in below[:2] and (each.root_commit or each.remote)
        ]
        return named[0] if len(named) == 1 else None

    def _note_neighbours(self, gone: list[Checkout]) -> None:
        """Look for a renamed repository beside where it was. A folder is searched again only when it has changed."""
        db = self._context.store.db
        before, searched = orjson.loads(db.meta(_SEARCHED) or "{}"), {}
        for checkout in gone:
            with suppress(OSError):
                searched[checkout.root] = os.stat(os.path.dirname(checkout.root)).st_mtime_ns
                if searched[checkout.root] != before.get(checkout.root):
                    found = self._unknown_neighbours(checkout)
                    self._projects.put([each for each in found if each.root_commit == checkout.root_commit])
        if searched != before:
            db.set_meta(_SEARCHED, orjson.dumps(searched).decode())

    def _unknown_neighbours(self, checkout: Checkout) -> Iterator[Checkout]:
        known = self._projects.roots()
        for git in sorted(Path(checkout.root).parent.glob("*/.git"))[:_MOST_NEIGHBOURS]:
            if (root := str(git.parent)) not in known and root.isprintable() and git.is_dir():
                yield self._checkout(root)

    def _checkout(self, root: str) -> Checkout:
        return Checkout(self._context.store.device, root, remote_of(root), root_commit_of(root))
