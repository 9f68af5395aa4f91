"""The store's tables, over one database."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from habitus.store.db.database import Database
from habitus.store.tables.backlog import Backlog
from habitus.store.tables.erasures import Erasures
from habitus.store.tables.guarding import Guarding
from habitus.store.tables.handoffs import StoredHandoffs
from habitus.store.tables.memories import Memories
from habitus.store.tables.passages import Passages
from habitus.store.tables.polishing import Polishing
from habitus.store.tables.projects import Projects
from habitus.store.tables.redated import Redated
from habitus.store.tables.spaces import SpaceFolders

if TYPE_CHECKING:
    from habitus.store.tables.branchings import Branchings
    from habitus.store.tables.journal import Journal
    from habitus.store.tables.logs import Logs
    from habitus.store.tables.statements import Statements
    from habitus.store.tables.texts import DistinctTexts
    from habitus.store.tables.verdicts import Verdicts


class Tables:
    """Every table. Those that need pydantic are imported on first use, since `pack` and `search` read none of them."""

    def __init__(self, db: Database, device: str) -> None:
        self.db = db
        self.device = device
        self.projects = Projects(db, device)
        self.spaces = SpaceFolders(db, self.projects)
        self.redated = Redated(db)
        self.backlog = Backlog(db)
        self.memories = Memories(db)
        self.erasures = Erasures(db)
        self.polishing = Polishing(db)
        self.passages = Passages(db)
        self.handoffs = StoredHandoffs(db)
        self.guarding = Guarding(db)

    @cached_property
    def logs(self) -> Logs:
        from habitus.store.tables.logs import Logs

        return Logs(self.db)

    @cached_property
    def journal(self) -> Journal:
        from habitus.store.tables.journal import Journal

        return Journal(self.db)

    @cached_property
    def texts(self) -> DistinctTexts:
        from habitus.store.tables.texts import DistinctTexts

        return DistinctTexts(self.db)

    @cached_property
    def statements(self) -> Statements:
        from habitus.store.tables.statements import Statements

        return Statements(self.db, self.texts)

    @cached_property
    def verdicts(self) -> Verdicts:
        from habitus.store.tables.verdicts import Verdicts

        return Verdicts(self.db)

    @cached_property
    def branchings(self) -> Branchings:
        from habitus.store.tables.branchings import Branchings

        return Branchings(self.db)
