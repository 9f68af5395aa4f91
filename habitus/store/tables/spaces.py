"""The folders that make up each space."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from habitus.store.db.database import Database
from habitus.store.tables.projects import Projects
from habitus.system.spaces import Spaces


class SpaceFolder(NamedTuple):
    folder: str
    space: str | None
    """None once the folder was taken out, so that an older record cannot put it back."""
    clock: int


class SpaceFolders:
    def __init__(self, db: Database, projects: Projects) -> None:
        self._db = db
        self._projects = projects

    def all(self) -> list[SpaceFolder]:
        return [SpaceFolder(*row) for row in self._db.rows("SELECT * FROM space_folders ORDER BY folder")]

    def news(self, folders: Iterable[SpaceFolder]) -> list[SpaceFolder]:
        """Those that are later than what is known of their folder."""
        known = {each.folder: each.clock for each in self.all()}
        return [each for each in folders if each.clock > known.get(each.folder, 0)]

    def put(self, folder: SpaceFolder) -> None:
        if self.news([folder]):
            self._db.run("INSERT OR REPLACE INTO space_folders VALUES (?, ?, ?)", *folder)
            self._db.count_change("spaces")

    def current(self) -> Spaces:
        folders = {each.folder: each.space for each in self.all() if each.space}
        if not folders:
            return Spaces()
        by_path, checkouts = Spaces(folders), sorted(self._projects.labels().items())
        return Spaces(folders, {label: name for (_, root), label in checkouts if (name := by_path.name_of(root))})
