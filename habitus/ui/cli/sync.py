"""`sync`, `import` and `reextract`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.ingest.projects import ProjectTracker
from habitus.system.projects import project_root, workspace_root
from habitus.ui.cli.output import counted, current_folder, existing_folder, say
from habitus.ui.cli.progress import progress_bar, summarise


def sync() -> None:
    """Read what is new in every tool's logs, and rewrite the packs."""
    with Habitus() as habitus, progress_bar() as progress:
        report = habitus.syncing.sync(progress, here=workspace_root(here) if (here := current_folder()) else None)
    summarise(report)


def import_(
    path: Annotated[Path | None, typer.Argument(help="A log, a folder of logs, or an export.")] = None,
    rules: Annotated[
        bool,
        typer.Option("--rules", help="Offer the lines of your rule files (CLAUDE.md, AGENTS.md, ...) as candidates."),
    ] = False,
) -> None:
    """Read one file or folder, whichever tool wrote it."""
    if rules:
        with Habitus() as habitus:
            candidates, unfit, problems = habitus.writing.import_rules(existing_folder(path))
        say(f"{counted(len(candidates), 'line')} of your rule files now wait in `habitus review`.")
        if unfit:
            say(f"Left out {counted(unfit, 'line')} too long for a memory.")
        for problem in problems:
            say(problem)
        return
    if path is None:
        raise HabitusError("Give a file or folder to import, or --rules for your rule files.")
    from habitus.core.export import import_export, is_export

    own = is_export(path)
    with Habitus() as habitus, progress_bar() as progress:
        report = import_export(habitus, path, progress) if own else habitus.syncing.import_logs(path, progress)
    summarise(report)
    if report.unread:
        raise HabitusError(f"{counted(len(report.unread), 'file')} could not be read in full.")
    if not own and not any(tally.seen for tally in report.tools.values()):
        say(f"{path} holds no typed message.")


def move(
    old: Annotated[Path, typer.Argument(help="The folder that the project had. It need not exist.")],
    new: Annotated[Path, typer.Argument(help="The folder that it has now.")],
) -> None:
    """Give a project's memories and conversations to another folder, as after a rename."""
    source, target = os.path.realpath(old.expanduser()), project_root(existing_folder(new).absolute())
    with Habitus() as habitus:
        ProjectTracker(habitus).move(source, target)
        problems = habitus.publish()
    say(f"What was said in {source} now belongs to {target}.")
    for problem in problems:
        say(problem)


def reextract() -> None:
    """Apply the present extractor to the whole journal. Your verdicts are kept."""
    with Habitus() as habitus, progress_bar() as progress:
        report = habitus.syncing.reextract(progress)
        counts = habitus.counts()
    summarise(report)
    say(f"Memories: {counts.get('active', 0)} active, {counts.get('candidate', 0)} to review.")
