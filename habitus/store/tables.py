"""The store's tables, over one database."""

from __future__ import annotations

from habitus.store.backlog import Backlog
from habitus.store.branchings import Branchings
from habitus.store.claims import Claims
from habitus.store.database import Database
from habitus.store.erasures import Erasures
from habitus.store.handoffs import StoredHandoffs
from habitus.store.journal import Journal
from habitus.store.logs import Logs
from habitus.store.memories import Memories
from habitus.store.passages import Passages
from habitus.store.projects import Projects
from habitus.store.statements import Statements
from habitus.store.verdicts import Verdicts


class Tables:
    def __init__(self, db: Database, device: str) -> None:
        self.db = db
        self.device = device
        self.logs = Logs(db)
        self.projects = Projects(db, device)
        self.journal = Journal(db)
        self.backlog = Backlog(db)
        self.claims = Claims(db)
        self.statements = Statements(db, self.claims)
        self.verdicts = Verdicts(db)
        self.memories = Memories(db)
        self.erasures = Erasures(db)
        self.branchings = Branchings(db)
        self.passages = Passages(db)
        self.handoffs = StoredHandoffs(db)
