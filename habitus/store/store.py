"""One person's store: opening it, and the changes that must keep its promises."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from habitus.store import forgetting
from habitus.store.db.database import MIGRATIONS, Database
from habitus.store.db.identifiers import fingerprint
from habitus.store.db.locks import locked
from habitus.store.keys.key import load_key
from habitus.store.tables.every import Tables
from habitus.store.updating import update_memories
from habitus.system.files import private_folder, write_atomic
from habitus.system.paths import Paths

if TYPE_CHECKING:
    from habitus.model import Exclusion, Statement, Verdict


class Store(Tables):
    """After `admit`, `withdraw` or `record`, call `settle` to bring the memories up to date."""

    def __init__(self, paths: Paths, key: str | None = None) -> None:
        if private_folder(paths.home).stat().st_mode & 0o077:
            paths.home.chmod(0o700)
        self.paths = paths
        self.key = key or load_key(paths)
        existed = paths.store.exists()
        super().__init__(Database(paths.store, self.key), _device(paths))
        try:
            if (version := self.db.version()) < len(MIGRATIONS):
                if not version and existed and any(paths.backups.glob("*.db")):
                    # SQLite takes a file that was cut to nothing for a new database.
                    raise self.db.damaged()
                with locked(paths, "migrate"):
                    self.db.migrate()
            if self._ledger_size() != (self.db.meta("ledger bytes") or 0):
                self.record([])
                self.update_memories()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.db.close()

    def update_memories(self) -> None:
        update_memories(self)

    def exclusions(self) -> list[Exclusion]:
        from habitus.model import Exclusion

        return [Exclusion.model_validate_json(body) for body in self.db.column("SELECT body FROM bars")]

    def admit(self, statements: Iterable[Statement], *, link: bool = True) -> list[Statement]:
        """Store those that no forget or purge covers, and return the ones that are new or changed.

        With `link` off, reconciling waits for the worker, which must do it anyway.
        """
        admitted = []
        forgotten: dict[Verdict, list[Statement]] = defaultdict(list)
        with self.db.writing():
            purges = [bar for bar in self.exclusions() if bar.reason == "purge"]
            for statement in statements:
                subjects = [statement.message, fingerprint(statement.text), fingerprint(statement.quote)]
                verdicts = self.verdicts.about(subjects)
                if tombstone := next((v for v in verdicts if forgetting.covers(v, statement)), None):
                    forgotten[tombstone].append(statement)
                elif statement.origin != "edited" and any(bar.covers(statement) for bar in purges):
                    continue
                elif self.statements.put(forgetting.spared(statement, verdicts), link=link):
                    admitted.append(statement)
            for tombstone, covered in forgotten.items():
                forgetting.erase(self, tombstone, covered)
        return admitted

    def judged(self, statements: Collection[Statement]) -> list[Statement]:
        """Those that the person has ruled on, which neither a new extractor nor an edited log may take away."""
        verdicts = self.verdicts.about({statement.message for statement in statements})
        keys = {key for verdict in verdicts for key in (*verdict.spares, *(span.key for span in verdict.targets))}
        return [statement for statement in statements if statement.key in keys]

    def revise(self, message: str, statements: Sequence[Statement]) -> None:
        """Make these the message's statements, apart from the stretches that the person has ruled on."""
        earlier = self.statements.in_messages([message])
        judged = [*self.judged(earlier), *(s for s in earlier if s.origin != "said")] if earlier else []
        fresh = [new for new in statements if not any(new.span.overlaps(old.span) for old in judged)]
        # An unjudged statement in a judged one's sentence stays, whatever the extractor makes of it now.
        stays = {old.key for old in earlier if any(old.span.overlaps(other.span) for other in judged)}
        if stale := {old.key for old in earlier} - stays - {new.key for new in fresh}:
            self.statements.remove(stale)
        if fresh:
            self.admit(fresh, link=False)

    def unindexed(self) -> dict[str, int]:
        """The collections of the vector index that are behind, each with its next meta value `indexed NAME`."""
        changes = self.db.changes
        states = {"claims": changes("memories") + changes("vectors"), "passages": changes("passages")}
        return {name: state for name, state in states.items() if state != self.db.meta(f"indexed {name}")}

    def withdraw(self, messages: Collection[str]) -> None:
        """Take back messages that their log no longer stands by."""
        with self.db.writing():
            statements = self.statements.in_messages(messages)
            self.statements.remove({s.key for s in statements} - {s.key for s in self.judged(statements)})
            self.journal.remove(messages)

    def record(self, entries: Sequence[Verdict | Exclusion]) -> None:
        """Write the person's word to the ledger, then carry out all of it that this database has not seen."""
        from habitus.model import Exclusion
        from habitus.store.ledger import Ledger

        ledger = Ledger(self.paths.ledger)
        with self.db.writing():
            if new := [entry for entry in entries if isinstance(entry, Exclusion) or not self.verdicts.get(entry.id)]:
                ledger.append(new)
            seen, size = self.db.meta("ledger bytes") or 0, self._ledger_size()
            for entry in ledger.read(seen if seen <= size else 0):
                if isinstance(entry, Exclusion):
                    self._bar(entry)
                elif self.verdicts.put(entry) and entry.ruling == "forget":
                    covered = forgetting.covered(self, entry)
                    # Another machine may have reworded it meanwhile.
                    forgetting.erase(self, entry, [*covered, *self.edits_of(covered)])
            self.db.set_meta("ledger bytes", size)

    def purgeable(self, bar: Exclusion) -> tuple[list[str], list[Statement]]:
        """The messages and statements that a purge would remove."""
        from habitus.store.tables.journal import Selection

        projects = None if bar.project is None else [bar.project]
        messages = self.journal.keys(Selection(bar.tool, bar.session, projects, None, bar.since, bar.until))
        named = set(bar.messages)
        # An edit is a verdict, and goes only with its memory.
        said = (statement for statement in self.statements.all() if statement.origin != "edited")
        statements = [statement for statement in said if statement.message in named or bar.covers(statement)]
        return list({*messages, *self.journal.known(named)}), statements

    def edits_of(self, statements: Collection[Statement]) -> list[Statement]:
        """The person's rewordings of these statements, the undone ones too."""
        keys = {statement.key for statement in statements}
        verdicts = self.verdicts.about({statement.message for statement in statements})
        edits = [v.value for v in verdicts if v.ruling == "edit" and v.value and any(t.key in keys for t in v.targets)]
        return self.statements.with_keys(edits)

    def _ledger_size(self) -> int:
        return self.paths.ledger.stat().st_size if self.paths.ledger.exists() else 0

    def _bar(self, bar: Exclusion) -> None:
        self.db.run("INSERT OR REPLACE INTO bars VALUES (?, ?)", bar.id, bar.model_dump_json(exclude_defaults=True))
        self.db.count_change("bars")
        if bar.reason == "purge":
            messages, statements = self.purgeable(bar)
            edits = self.edits_of(statements)
            self.statements.remove([statement.key for statement in statements])
            chats = [each.session for each in self.branchings.all() if self.journal.recorders(each.session)]
            self.journal.remove(messages)
            self.erasures.note()
            self.branchings.drop(session for session in chats if not self.journal.recorders(session))
            self.update_memories()
            self.statements.remove([edit.key for edit in edits if not self.memories.holding(edit.key)])


def _device(paths: Paths) -> str:
    """Kept outside the database, so that a backup restored on another machine does not bring it along."""
    file = paths.state / "device"
    if not file.exists():
        with locked(paths, "key"):
            if not file.exists():
                write_atomic(file, os.urandom(8).hex())
    return file.read_text(encoding="ascii").strip()
