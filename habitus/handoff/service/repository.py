"""Where a contract is kept: in the store, in a private copy for the hooks, and in its workspace."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from pathlib import Path

from habitus.context import Context
from habitus.handoff.contract import Contract
from habitus.handoff.files import FOLDER, MARKDOWN, TWIN, HandoffFiles, read_placed, read_record, text_digest, text_of
from habitus.handoff.render import markdown
from habitus.store.tables.handoffs import StoredHandoff
from habitus.system.clock import now
from habitus.system.files import write_atomic

_IGNORE = "# Written by habitus. Set handoff.commit to let git see this folder.\n*\n"
_MOST_CHARS = 6_500
"""Folding to this leaves a hook room for the pack as well."""


def contract_of(stored: StoredHandoff) -> Contract:
    return Contract.model_validate_json(stored.body)


class HandoffRepository:
    """Its callers hold the `handoff` lock."""

    def __init__(self, context: Context) -> None:
        self._settings = context.settings.handoff
        self._stored = context.store.handoffs
        self.files = HandoffFiles(context.paths.handoffs)

    def markdown(self, contract: Contract) -> str:
        return markdown(contract, self._settings.budget)

    def keep(self, contract: Contract, project: str, workspace: str, *, received: bool = False) -> bool:
        """False if the store held just this already."""
        body = contract.model_dump_json(exclude_none=True)
        before = self._stored.get(contract.tool, contract.session)
        if changed := not before or (before.body, before.workspace) != (body, workspace):
            names = (contract.tool, contract.session, project, workspace)
            self._stored.put(StoredHandoff(*names, contract.at, now(), received, body))
        copy = markdown(contract, self._settings.budget, _MOST_CHARS)
        write_atomic(self.files.copy(contract.tool, contract.session), copy)
        return changed

    def drop(self, tool: str, session: str) -> None:
        self._stored.remove(tool, session)
        self.files.copy(tool, session).unlink(missing_ok=True)

    def place(self, contract: Contract, workspace: Path, *, announce: bool) -> str | None:
        """Make it the workspace's handoff. Returns why that could not be done."""
        folder = workspace / FOLDER
        if not workspace.is_absolute() or not workspace.is_dir():
            return f"{workspace} is not a folder on this machine, so the handoff is only in the store."
        if os.path.realpath(folder) != os.path.join(os.path.realpath(workspace), FOLDER):
            return f"{folder} is a link, which habitus does not write through. Remove it to get {MARKDOWN}."
        texts = {
            MARKDOWN: self.markdown(contract),
            TWIN: contract.model_dump_json(indent=2, exclude_none=True) + "\n",
        }
        try:
            if not self._settings.commit:
                _write(folder / ".gitignore", _IGNORE)
            elif text_of(read_placed(workspace, ".gitignore") or b"") == _IGNORE:
                (folder / ".gitignore").unlink()
            for name, text in texts.items():
                _write(folder / name, text)
        except OSError as error:
            return f"{folder} cannot be written ({error.strerror}), so the handoff is only in the store."
        record = {"workspace": str(workspace), "tool": contract.tool, "session": contract.session}
        record |= {name: text_digest(text.encode()) for name, text in texts.items()}
        if write_atomic(self.files.placed(workspace), json.dumps(record)) and announce:
            write_atomic(self.files.unannounced(workspace), record[MARKDOWN])
        return None

    def placed_in(self, workspace: Path) -> StoredHandoff | None:
        record = read_record(self.files.placed(workspace))
        return self._stored.get(record["tool"], record["session"]) if record else None

    def foreign_files(self, workspace: Path) -> list[str]:
        """Those in `.habitus/` that are not as we wrote them."""
        record = read_record(self.files.placed(workspace))
        return [
            name
            for name in (MARKDOWN, TWIN)
            if os.path.lexists(workspace / FOLDER / name)
            and text_digest(read_placed(workspace, name) or b"") != record.get(name)
        ]

    def renew_placed(self, erase: Callable[[str], str]) -> None:
        """Bring each workspace's files in line with the store. One that was altered only has `erase` applied."""
        for record in filter(None, map(read_record, sorted(self.files.workspaces.glob("*.json")))):
            workspace = Path(record["workspace"])
            held = {name: data for name in (MARKDOWN, TWIN) if (data := read_placed(workspace, name)) is not None}
            if (stored := self.placed_in(workspace)) is None:
                for path in (*(workspace / FOLDER / name for name in held), self.files.placed(workspace)):
                    path.unlink()
            elif self.foreign_files(workspace):
                for name, content in held.items():
                    if (erased := erase(text := text_of(content))) != text:
                        write_atomic(workspace / FOLDER / name, erased)
            elif held:
                self.place(contract_of(stored), workspace, announce=False)


def _write(path: Path, text: str) -> None:
    if path.is_symlink():
        path.unlink()
    write_atomic(path, text)
