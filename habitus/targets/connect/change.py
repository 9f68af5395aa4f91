"""Connecting or disconnecting one tool: the edits, and the record that goes with them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from habitus.errors import HabitusError
from habitus.targets.connect.pending import PendingFile, changing
from habitus.targets.connect.record import Applied, Connection, Record
from habitus.targets.edits import Edit, OwnFile
from habitus.targets.edits.base import OccupiedError


class Change:
    """Edits to several files, made in memory from the files as they are now. Nothing is written before `commit`."""

    def __init__(self, record_file: Path) -> None:
        self._record_file = record_file
        self.record = Record.load(record_file)
        self._files: dict[Path, PendingFile] = {}
        self.notes: list[str] = []
        self.problems: list[str] = []

    @property
    def files(self) -> list[PendingFile]:
        return [file for file in self._files.values() if file.changed]

    def connect(self, tool: str, connection: Connection, edits: Sequence[Edit], pack: str) -> None:
        kept = {edit.identity for edit in edits if not isinstance(edit, OwnFile)}
        for applied in self.record.applied[::-1]:
            if tool in applied.owners and applied.edit.identity not in kept:
                self._release(tool, applied)
        for edit in edits:
            self._apply(tool, edit, pack)
        self.record.tools[tool] = connection

    def disconnect(self, tool: str, unrecorded: Sequence[Edit]) -> None:
        """Undo the tool's edits. If the record lacks the tool, `unrecorded` are undone instead."""
        if tool not in self.record.tools:
            shared = {applied.edit.identity for applied in self.record.applied}
            self.record.applied += [Applied(edit, {}, [tool]) for edit in unrecorded if edit.identity not in shared]
        for applied in self.record.applied[::-1]:
            if tool in applied.owners:
                try:
                    self._release(tool, applied)
                except HabitusError as error:
                    self.problems.append(str(error))
        self.problems = list(dict.fromkeys(self.problems))
        self.record.tools.pop(tool, None)

    def commit(self) -> None:
        """Write every file, or none."""
        files = self.files
        for file in files:
            if not file.existed:
                self.record.made += [str(path) for path in (file.real, *file.missing_folders())]
        try:
            for file in files:
                with changing(file.path):
                    file.save()
            self._tidy()
            with changing(self._record_file):
                self.record.save(self._record_file)
        except BaseException:
            for file in files:
                file.restore()
            self._tidy()
            raise

    def _apply(self, tool: str, edit: Edit, pack: str) -> None:
        earlier = next((applied for applied in self.record.applied if applied.edit.identity == edit.identity), None)
        with changing(edit.path):
            file = self._file(edit.path)
            if earlier and earlier.edit != edit and not edit.is_in(file.text):
                # The new version does not know the old one, such as our file's path before the store was moved.
                file.text = earlier.edit.undo(file.text, earlier.undo)
            try:
                file.text, undo = edit.apply(file.text, pack)
            except OccupiedError as error:
                self.notes.append(f"{error}, so that part was skipped.")
                return
            file.delete = False
            if isinstance(edit, OwnFile) and edit.executable and not file.existed:
                file.mode = 0o700
            file.check_writable()
        if earlier is None:
            self.record.applied.append(Applied(edit, undo, [tool]))
        else:
            earlier.edit, earlier.undo, earlier.owners = edit, earlier.undo | undo, sorted({*earlier.owners, tool})

    def _release(self, tool: str, applied: Applied) -> None:
        if applied.owners != [tool]:
            applied.owners.remove(tool)
            return
        others = (other for other in self.record.applied if other is not applied)
        if twin := next((other for other in others if other.edit.real_identity == applied.edit.real_identity), None):
            # Another tool reads the same file through a link, and needs the edit until it leaves too.
            twin.undo = twin.undo | applied.undo
            self.record.applied.remove(applied)
            return
        with changing(applied.edit.path):
            file = self._file(applied.edit.path)
            before, file.text = file.text, applied.edit.undo(file.text, applied.undo)
            try:
                file.check_writable()
            except ValueError:
                file.text = before
                raise
        was_recorded = tool in self.record.tools
        ours = str(file.real) in self.record.made if was_recorded else bool(file.original)
        file.delete = ours and not file.text
        self.record.applied.remove(applied)

    def _file(self, path: Path) -> PendingFile:
        file = PendingFile(path)
        return self._files.setdefault(file.real, file)

    def _tidy(self) -> None:
        """Remove the folders that we made and that are now empty, the deepest first."""
        made = sorted(set(self.record.made), reverse=True)
        for folder in map(Path, made):
            with suppress(OSError):
                folder.rmdir()
        self.record.made = [path for path in made if Path(path).exists()]
