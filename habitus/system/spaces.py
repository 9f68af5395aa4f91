"""Which space a folder is in. Hooks import this, so it needs only the standard library."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import PurePath

PREFIX = "space:"
"""Before its name, a space is a memory's realm, and can stand in the config wherever a project can."""


class Spaces:
    """A space is a named set of folders. What is learned in the projects under them holds there and nowhere else."""

    def __init__(self, folders: Mapping[str, str] | None = None, projects: Mapping[str, str] | None = None) -> None:
        """Both give a space's name: by folder, and by project for those that have any checkout under a folder."""
        self.folders = dict(folders or {})
        self.projects = dict(projects or {})
        self._by_path = {PurePath(os.path.normcase(folder)): name for folder, name in self.folders.items()}

    def name_of(self, place: str | None) -> str | None:
        """The space of a project or a folder. Of two folders that cover it, the nearer decides."""
        if place is None or not self.folders:
            return None
        path = PurePath(os.path.normcase(place))
        covering = (self._by_path[each] for each in (path, *path.parents) if each in self._by_path)
        return self.projects.get(place) or next(covering, None)

    def realm(self, place: str | None) -> str | None:
        return PREFIX + name if (name := self.name_of(place)) else None

    def realms(self, place: str | None) -> frozenset[str]:
        """As a pack takes them."""
        return frozenset(filter(None, [self.realm(place)]))

    def expand(self, patterns: Iterable[str]) -> list[str]:
        """Patterns of projects, with the folders of each space that one of them names."""
        from glob import escape

        patterns = list(patterns)
        named = {pattern.removeprefix(PREFIX).lower() for pattern in patterns}
        places = [place for place, name in (self.folders | self.projects).items() if name in named]
        spaces = {PREFIX + name for name in self.folders.values()}
        return [*(pattern for pattern in patterns if pattern not in spaces), *map(escape, places)]
