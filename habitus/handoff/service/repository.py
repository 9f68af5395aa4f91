"""Where a contract is kept: in the store, in a private copy for the hooks, and in its workspace."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterable
from itertools import count
from pathlib import Path
from typing import Any

from habitus.context import Context
from habitus.handoff.contract import Contract
from habitus.handoff.files import FOLDER, MARKDOWN, TWIN, HandoffFiles, read_placed, read_record, text_digest, text_of
from habitus.handoff.render import markdown
from habitus.handoff.service.placed import EDITED, IGNORE, held_in, placements, remove_files
from habitus.store.tables.handoffs import StoredHandoff
from habitus.system.clock import now
from habitus.system.files import write_atomic

_HOOK_TOKENS = 1800
"""The most for the hooks' copy, which leaves them room for the pack as well."""


def contract_of(stored: StoredHandoff) -> Contract:
    return Contract.model_validate_json(stored.body)


class HandoffRepository:
    """Saves handoffs to the store and the workspace. Hold the `handoff` lock."""

    def __init__(self, context: Context) -> None:
        self._settings = context.settings.handoff
        self._stored = context.store.handoffs
        self.files = HandoffFiles(context.paths.handoffs)

    def markdown(self, contract: Contract) -> str:
        return markdown(contract, self._settings.budget)

    def keep(self, contract: Contract, project: str, workspace: str, *, received: bool = False) -> bool:
        """Save it in the store and for the hooks. Returns False if the store held just this already."""
        body = contract.model_dump_json(exclude_none=True)
        before = self._stored.get(contract.tool, contract.session)
        if changed := not before or (before.body, before.workspace) != (body, workspace):
            names = (contract.tool, contract.session, project, workspace)
            self._stored.put(StoredHandoff(*names, contract.at, now(), received, body))
        copy = markdown(contract, min(self._settings.budget, _HOOK_TOKENS))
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
        texts = self._texts(contract)
        try:
            self._keep_edited(workspace)
            if not self._settings.commit:
                _write(folder / ".gitignore", IGNORE)
            elif text_of(read_placed(workspace, ".gitignore") or b"") == IGNORE:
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
        """The names of the files in `.habitus/` that are not as we wrote them."""
        record = read_record(self.files.placed(workspace))
        return [
            name
            for name in (MARKDOWN, TWIN)
            if os.path.lexists(workspace / FOLDER / name)
            and text_digest(read_placed(workspace, name) or b"") != record.get(name)
        ]

    def renew_placed(
        self, erase: Callable[[str], str], changed: Collection[tuple[str, str]], roots: Iterable[Path]
    ) -> list[str]:
        """Bring each workspace's files in line with the store. Returns a sentence for each that is out of reach.

        `changed` names the conversations whose handoffs have just lost something, and `roots` the known projects.
        """
        problems = []
        for record, workspaces in placements(self.files, roots):
            stored, was = self._stored.get(record["tool"], record["session"]), Path(record["workspace"])
            found = [problem for workspace in workspaces for problem in self._renew(workspace, record, stored, erase)]
            if not workspaces and (record["tool"], record["session"]) in changed:
                problems.append(f"{was} is gone. If it was moved, delete {FOLDER}/ in it, which still has the text.")
            elif not workspaces:
                continue
            if not found and (stored is None or was not in workspaces):
                self.files.placed(was).unlink()
            problems += found
        return problems

    def _renew(
        self, workspace: Path, record: dict[str, Any], stored: StoredHandoff | None, erase: Callable[[str], str]
    ) -> list[str]:
        """Write the files again if they are as we left them. One that was edited only has `erase` applied."""
        held = held_in(workspace)
        if stored is None:
            return remove_files(held)
        ours = [path for path, content in held.items() if text_digest(content) == record.get(path.name)]
        texts = self._texts(contract_of(stored))
        digests = {name: text_digest(text.encode()) for name, text in texts.items()}
        problems = []
        for path, content in held.items():
            wanted = texts[path.name] if path in ours else erase(text_of(content))
            try:
                if text_of(wanted.encode()) != text_of(content):
                    write_atomic(path, wanted)
            except OSError as error:
                problems.append(
                    f"{path} still has the text, and cannot be written ({error.strerror}). Delete it yourself."
                )
                digests[path.name] = record.get(path.name, "")
        write_atomic(self.files.placed(workspace), json.dumps(record | digests | {"workspace": str(workspace)}))
        return problems

    def _texts(self, contract: Contract) -> dict[str, str]:
        return {MARKDOWN: self.markdown(contract), TWIN: contract.model_dump_json(indent=2, exclude_none=True) + "\n"}

    def _keep_edited(self, workspace: Path) -> None:
        """Move a `HANDOFF.md` that was edited since we wrote it out of the way, so that the edits are not lost."""
        written = read_record(self.files.placed(workspace)).get(MARKDOWN)
        if written and (content := read_placed(workspace, MARKDOWN)) and text_digest(content) != written:
            names = (workspace / FOLDER / EDITED.format(number) for number in count(1))
            (workspace / FOLDER / MARKDOWN).rename(next(name for name in names if not os.path.lexists(name)))


def _write(path: Path, text: str) -> None:
    if path.is_symlink():
        path.unlink()
    write_atomic(path, text)
