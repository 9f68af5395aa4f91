"""The person's verdicts on memories. Each returns the verdict, which `undo` takes back."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from typing import Literal

from habitus.context import Context
from habitus.core.publish import publish
from habitus.core.writing import noted_root, written_statement
from habitus.errors import HabitusError
from habitus.model import REPLACED, Memory, Ruling, Scope, Statement, Verdict, in_force
from habitus.store import forgetting
from habitus.store.db.identifiers import fingerprint
from habitus.store.tables.redated import horizon
from habitus.system.clock import microseconds, now
from habitus.system.spaces import PREFIX


class Review:
    """Records verdicts on memories, named by an id or its start. With `publish` off, the caller rewrites the packs."""

    def __init__(self, context: Context, *, publish: bool = True) -> None:
        self._context = context
        self._store = context.store
        self._publish = publish

    def accept(self, *ids: str) -> Verdict:
        """Make memories active: candidates, rejected ones, or superseded ones, which replace their successors."""
        return self._rule("accept", ids)

    def reject(self, *ids: str) -> Verdict:
        return self._rule("reject", ids)

    def pin(self, *ids: str) -> Verdict:
        return self._rule("pin", ids)

    def unpin(self, *ids: str) -> Verdict:
        return self._rule("unpin", ids)

    def keep(self, *ids: str) -> Verdict:
        """Confirm that all of them hold. It ends a conflict among them, and dismisses a suggestion to prune them."""
        return self._rule("keep", ids)

    def merge(self, *ids: str) -> Verdict:
        """Join memories. The first keeps its words, and gains the evidence of the rest."""
        memories = [self._store.memories.find(each) for each in ids]
        if len({memory.id for memory in memories}) < 2:
            raise HabitusError("A merge needs two different memories.")
        if len({memory.realm for memory in memories}) > 1:
            raise HabitusError("They hold in different spaces. Make them hold everywhere first, or reject one.")
        return self._rule("merge", ids)

    def set_scope(self, scope: Scope | Literal["space"], *ids: str) -> Verdict:
        """Change where memories hold: in the `project` or `space` that they were said in, or everywhere (`user`)."""
        for each in ids:
            if scope == "space" and not (self._store.memories.find(each).realm or "").startswith(PREFIX):
                raise HabitusError(f"{each} is in no space. `habitus space list` shows them.")
            if scope == "project" and not any(statement.project for statement in self._statements([each])):
                raise HabitusError(
                    f"{each} was not said in any project. Name one: `habitus edit {each} --project DIR`."
                )
        return self._rule("scope", ids, scope)

    def edit(self, memory_id: str, text: str) -> Verdict:
        """Reword a memory, which accepts it too."""
        memory = self._store.memories.find(memory_id)
        said_in = self._statements([memory.id])[0].project
        words = written_statement(self._context, text, "edited", project=said_in, kind=memory.kind, scope=memory.scope)
        with self._store.db.writing():
            self._store.admit([words])
            verdict = self._record("edit", [*self._statements([memory.id]), words], words.key)
        return self._published(verdict)

    def place(self, memory_id: str, folder: str | os.PathLike[str]) -> list[Verdict]:
        """Accept a memory for the project of `folder` alone. A decision from a web chat has no project until then."""
        memory = self._store.memories.find(memory_id)
        root = noted_root(self._context, folder)
        if memory.realm and memory.realm not in self._context.realms_of(self._context.project_of(folder)):
            raise HabitusError(f"{root} is outside its space. Make it hold everywhere first, with --scope user.")
        # Its words are written again in that project, which is then the last that it was said in.
        words = written_statement(self._context, memory.text, "edited", project=root, kind=memory.kind, scope="project")
        with self._store.db.writing():
            self._store.admit([words])
            statements = [*self._statements([memory.id]), words]
            verdicts = [self._record("edit", statements, words.key), self._record("scope", statements, "project")]
        self._published(verdicts[-1])
        return verdicts

    def undo(self, verdict_id: str) -> Verdict:
        earlier = self._store.verdicts.get(verdict_id)
        if earlier is None or earlier.ruling in ("forget", "undo"):
            raise HabitusError("That cannot be undone.")
        with self._store.db.writing():
            verdict = self.verdict("undo", [], earlier.id).model_copy(update={"targets": earlier.targets})
            self._store.record([verdict])
            self._store.update_memories()
        return self._published(verdict)

    def forget(self, *ids: str) -> Verdict:
        """Blank them wherever we hold them. It cannot be undone."""
        from habitus.core.syncing import Syncing

        store = self._store
        if store.journal.newest():
            # A reply that quotes the sentence may lie unread.
            Syncing(self._context).read()
        with store.db.writing():
            memories = [store.memories.find(each) for each in ids]
            going = {memory.id for memory in memories}
            if replaced := [each for memory in memories for each in memory.replaces if each not in going]:
                # They would otherwise come back, with nothing left that replaces them.
                self._record("reject", self._statements(replaced), REPLACED)
            statements = self._statements(ids)
            statements += store.edits_of(statements)
            words = sorted({fingerprint(text) for s in statements for text in (s.text, s.quote)})
            verdict = self.verdict("forget", statements).model_copy(update={"fingerprints": tuple(words)})
            spares = [s.key for s in forgetting.covered(store, verdict) if self._stands_apart(s, memories, statements)]
            verdict = verdict.model_copy(update={"spares": tuple(spares)})
            store.record([verdict])
            store.update_memories()
        publish(self._context)
        return verdict

    def carry_over(self, leaving: Collection[str]) -> None:
        """Before these statements are purged, repeat the verdicts on them for what stays of their memories."""
        store = self._store
        for memory in {m.id: m for key in leaving if (m := store.memories.holding(key)) and not m.replaced_by}.values():
            statements = store.statements.of_memory(memory.id)
            staying = [statement for statement in statements if statement.key not in leaving]
            said = {statement.key for statement in staying if statement.origin != "edited"}
            verdicts = store.verdicts.about({statement.message for statement in statements})
            standing = [
                (verdict, named)
                for verdict in in_force(verdicts)
                if verdict.ruling not in ("undo", "forget", "merge", "polish", "demote")
                if (named := {span.key for span in verdict.targets}) & {statement.key for statement in statements}
            ]
            if said and any(said.isdisjoint(named) for _, named in standing):
                for verdict, _ in standing:
                    self._record(verdict.ruling, staying, verdict.value)

    def _stands_apart(self, statement: Statement, forgotten: list[Memory], theirs: list[Statement]) -> bool:
        """Whether it is another memory's: one that only shares the sentence, or the same choice in another project."""
        memory = self._store.memories.holding(statement.key)
        if memory is None or memory in forgotten:
            return False
        if memory.status == "active" and memory.project not in (None, *(other.project for other in forgotten)):
            return True
        return fingerprint(statement.text) not in {fingerprint(other.text) for other in theirs}

    def _statements(self, ids: Sequence[str]) -> list[Statement]:
        memories = dict.fromkeys(self._store.memories.find(each).id for each in ids)
        return [statement for memory in memories for statement in self._store.statements.of_memory(memory)]

    def _rule(self, ruling: Ruling, ids: Sequence[str], value: str | None = None) -> Verdict:
        with self._store.db.writing():
            verdict = self._record(ruling, self._statements(ids), value)
        return self._published(verdict)

    def _record(self, ruling: Ruling, statements: Sequence[Statement], value: str | None) -> Verdict:
        verdict = self.verdict(ruling, statements, value)
        self._store.record([verdict])
        self._store.update_memories()
        return verdict

    def verdict(self, ruling: Ruling, statements: Sequence[Statement], value: str | None = None) -> Verdict:
        """Make a verdict, without recording it."""
        at = max([now(), *(statement.at for statement in statements if microseconds(statement.at) <= horizon())])
        # It must come after what it overturns on every machine, also on one whose clock is ahead of ours.
        related = self._store.texts.links({fingerprint(statement.text) for statement in statements})
        seen = [*statements, *self._store.statements.of_texts({each for others in related.values() for each in others})]
        earlier = self._store.verdicts.about({statement.message for statement in seen})
        clocks = [self._store.verdicts.latest_clock(), *(verdict.clock for verdict in earlier)]
        latest = max(*clocks, *(microseconds(each) for each in (at, *(statement.at for statement in seen))))
        return Verdict(
            id=os.urandom(12).hex(),
            ruling=ruling,
            targets=tuple(dict.fromkeys(statement.span for statement in statements)),
            at=at,
            clock=latest + 1,
            device=self._store.device,
            value=value,
        )

    def _published(self, verdict: Verdict) -> Verdict:
        if self._publish:
            publish(self._context)
        return verdict
