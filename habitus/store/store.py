"""One person's store: opening it, and the changes that must keep its promises."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from habitus.store.db.database import MIGRATIONS, Database
from habitus.store.db.errors import DamagedStoreError
from habitus.store.db.identifiers import fingerprint
from habitus.store.db.locks import locked
from habitus.store.keys.key import load_key
from habitus.store.tables.every import Tables
from habitus.store.updating import update_memories
from habitus.system.files import private_folder, write_atomic
from habitus.system.paths import Paths

if TYPE_CHECKING:
    from habitus.model import Exclusion, Statement, Verdict
    from habitus.store.ledger import Entry

REDACTION = 2
"""Raise it when `redact` finds more than it did. Every store is then scanned once, when it is next opened."""


class Store(Tables):
    """The open store. After `admit`, `withdraw` or `record`, call `update_memories`."""

    def __init__(self, paths: Paths, key: str | None = None, *, copy: Path | None = None) -> None:
        """With `copy`, that backup is opened instead of the store itself."""
        if private_folder(paths.home).stat().st_mode & 0o077:
            paths.home.chmod(0o700)
        self.paths = paths
        # In this order, since another process may be making the store just now.
        was_made = made_mark(paths).exists() or any(paths.backups.glob("*.db"))
        if was_made and not (copy or paths.store.exists()):
            raise DamagedStoreError(
                f"{paths.store} is missing. `habitus restore` brings back the latest backup; "
                "`habitus restore --empty` starts again from the logs."
            )
        self.key = key or load_key(paths)
        super().__init__(Database(copy or paths.store, self.key), _device(paths))
        try:
            # SQLite takes a file that was cut to nothing for a new database.
            if was_made and not self.db.version():
                raise self.db.damaged()
            self._upgrade()
            if not copy:
                self._catch_up()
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
        from habitus.store import forgetting

        admitted = []
        forgotten: dict[Verdict, list[Statement]] = defaultdict(list)
        with self.db.writing():
            purges = [exclusion for exclusion in self.exclusions() if exclusion.reason == "purge"]
            for statement in statements:
                subjects = [statement.message, fingerprint(statement.text), fingerprint(statement.quote)]
                verdicts = self.redated.verdicts(self.verdicts.about(subjects))
                if forget := next((v for v in verdicts if forgetting.covers(v, statement)), None):
                    forgotten[forget].append(statement)
                elif statement.origin != "edited" and any(exclusion.covers(statement) for exclusion in purges):
                    continue
                elif self.statements.put(forgetting.spared(statement, verdicts), link=link):
                    admitted.append(statement)
            for forget, covered in forgotten.items():
                forgetting.erase(self, forget, covered)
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

    def record(self, entries: Sequence[Entry]) -> None:
        """Write the person's word to the ledger, then carry out all of it that this database has not seen."""
        from habitus.model import Verdict
        from habitus.store.ledger import Ledger

        ledger = Ledger(self.paths.ledger)
        with self.db.writing():
            seen = self.db.meta("ledger bytes") or 0
            if self._ledger_size() < seen:
                # It was lost or cut short, and a restore would need it.
                ledger.append([*self.exclusions(), *self.spaces.all(), *self.verdicts.all()])
                seen = 0
            if new := [each for each in entries if not (isinstance(each, Verdict) and self.verdicts.get(each.id))]:
                ledger.append(new)
            self.replay(seen)

    def replay(self, offset: int) -> bool:
        """Carry out the ledger from `offset` on. True if that held a forget or a purge which was not known here."""
        from habitus.model import Exclusion, Verdict
        from habitus.store import forgetting
        from habitus.store.ledger import Ledger

        erased = False
        with self.db.writing():
            size = self._ledger_size()
            for entry in Ledger(self.paths.ledger).read(offset):
                if isinstance(entry, Exclusion):
                    erased |= self._exclude(entry)
                elif not isinstance(entry, Verdict):
                    self.spaces.put(entry)
                elif self.verdicts.put(entry) and entry.ruling == "forget":
                    covered = forgetting.covered(self, entry)
                    self.redated.note([], [entry])
                    # Another machine may have reworded it meanwhile.
                    forgetting.erase(self, entry, [*covered, *self.edits_of(covered)])
                    erased = True
            self.db.set_meta("ledger bytes", size)
        return erased

    def purgeable(self, exclusion: Exclusion) -> tuple[list[str], list[Statement]]:
        """The messages and statements that a purge would remove."""
        from habitus.store.tables.journal import Selection

        projects = None if exclusion.project is None else [exclusion.project]
        messages = self.journal.keys(
            Selection(exclusion.tool, exclusion.session, projects, None, exclusion.since, exclusion.until)
        )
        named = set(exclusion.messages)
        # An edit is a verdict, and goes only with its memory.
        said = (statement for statement in self.statements.all() if statement.origin != "edited")
        statements = [statement for statement in said if statement.message in named or exclusion.covers(statement)]
        return list({*messages, *self.journal.known(named)}), statements

    def edits_of(self, statements: Collection[Statement]) -> list[Statement]:
        """The person's rewordings of these statements, the undone ones too."""
        keys = {statement.key for statement in statements}
        verdicts = self.verdicts.about({statement.message for statement in statements})
        edits = [
            v.value
            for v in verdicts
            if v.ruling in ("edit", "polish") and v.value and any(t.key in keys for t in v.targets)
        ]
        return self.statements.with_keys(edits)

    def _ledger_size(self) -> int:
        return self.paths.ledger.stat().st_size if self.paths.ledger.exists() else 0

    def _upgrade(self) -> None:
        if self.db.version() == len(MIGRATIONS) and self.db.meta("redaction") == REDACTION:
            return
        from habitus.store.rescanning import rescan

        with locked(self.paths, "migrate"):
            self.db.migrate()
            if self.db.meta("redaction") != REDACTION:
                rescan(self, REDACTION)
                self.update_memories()

    def _catch_up(self) -> None:
        """Take account of what happened while the store was closed."""
        if not made_mark(self.paths).exists():
            write_atomic(made_mark(self.paths), "")
        if behind := self._ledger_size() != (self.db.meta("ledger bytes") or 0):
            self.record([])
        if behind or self.redated.clock_went_back():
            self.update_memories()

    def _exclude(self, exclusion: Exclusion) -> bool:
        """Store a pause or a purge. True if it is a new purge, which is then carried out."""
        sql = "INSERT INTO bars VALUES (?, ?) ON CONFLICT DO UPDATE SET body = ?2 WHERE body != ?2"
        if not self.db.run(sql, exclusion.id, exclusion.model_dump_json(exclude_defaults=True)):
            return False
        self.db.count_change("bars")
        if exclusion.reason != "purge":
            return False
        messages, statements = self.purgeable(exclusion)
        edits = self.edits_of(statements)
        self.statements.remove([statement.key for statement in statements])
        chats = [each.session for each in self.branchings.all() if self.journal.recorders(each.session)]
        self.journal.remove(messages)
        self.erasures.note()
        self.branchings.drop(session for session in chats if not self.journal.recorders(session))
        self.update_memories()
        self.statements.remove([edit.key for edit in edits if not self.memories.holding(edit.key)])
        return True


def made_mark(paths: Paths) -> Path:
    """A file that says that there is a store, so that its loss is noticed."""
    return paths.state / "store-made"


def _device(paths: Paths) -> str:
    """This machine's id. It lies outside the database, so that a backup does not bring it to another machine."""
    file = paths.state / "device"

    def read() -> str | None:
        name = file.read_bytes().strip() if file.exists() else b""
        return name.decode() if name.isalnum() else None

    if device := read():
        return device
    with locked(paths, "key"):
        write_atomic(file, device := read() or os.urandom(8).hex())
    return device
