"""Finds the handoffs that we wrote into workspaces, and removes them. It needs no store."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from habitus.handoff.files import FOLDER, MARKDOWN, TWIN, HandoffFiles, read_placed, read_record, text_digest, text_of
from habitus.system.paths import Paths

IGNORE = "# Written by habitus. Set handoff.commit to let git see this folder.\n*\n"
EDITED = "HANDOFF.edited-{}.md"
"""Where a handoff that someone edited is kept, when the next one takes its place."""


def placements(files: HandoffFiles, roots: Iterable[Path]) -> Iterator[tuple[dict[str, Any], list[Path]]]:
    """Each record of a written handoff, with the workspaces that hold it now: none, if it was moved out of sight.

    A workspace that was renamed or copied is known by its files' digests. It is looked for among the projects in
    `roots`, and beside the place where it was.
    """
    records = list(filter(None, map(read_record, sorted(files.workspaces.glob("*.json")))))
    recorded = {Path(record["workspace"]) for record in records}
    others = set(roots)
    for gone in (workspace for workspace in recorded if not os.path.isdir(workspace)):
        with suppress(OSError):
            others.update(gone.parent.iterdir())
    digests = {
        other: {text_digest(content) for name in (MARKDOWN, TWIN) if (content := read_placed(other, name))}
        for other in sorted(others - recorded)
    }
    for record in records:
        copies = [other for other, held in digests.items() if held & {record[MARKDOWN], record[TWIN]}]
        yield record, [Path(record["workspace"])] * os.path.isdir(record["workspace"]) + copies


def held_in(workspace: Path) -> dict[Path, bytes]:
    """The handoff's files in a workspace, with the edited copies that we kept there."""
    names = [MARKDOWN, TWIN]
    with suppress(OSError):
        names += sorted(path.name for path in (workspace / FOLDER).glob(EDITED.format("*")))
    return {
        workspace / FOLDER / name: content for name in names if (content := read_placed(workspace, name)) is not None
    }


def written_files(paths: Paths, roots: Iterable[Path] = ()) -> list[Path]:
    """Every file that we wrote into a workspace's `.habitus/`. `roots` are the known projects."""
    found = []
    for _, workspaces in placements(HandoffFiles(paths.handoffs), roots):
        for workspace in workspaces:
            ours = text_of(read_placed(workspace, ".gitignore") or b"") == IGNORE
            found += [*held_in(workspace), *[workspace / FOLDER / ".gitignore"] * ours]
    return found


def remove_files(written: Iterable[Path]) -> list[str]:
    """Delete these files, and each `.habitus/` that is then empty. Returns a sentence for each that stays."""
    problems = []
    for path in written:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            problems.append(f"{path} could not be removed ({error.strerror}). Delete it yourself.")
        with suppress(OSError):
            path.parent.rmdir()
    return problems
