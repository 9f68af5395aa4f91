"""The progress bar and the closing summary of a run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from habitus.errors import HabitusError
from habitus.ingest.reports import Progress, Report, no_progress
from habitus.ui.cli.output import say, show_table

_STAGES = {"reading": "Reading logs", "learning": "Finding memories"}


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield no_progress
        return
    from rich import progress

    columns = ("{task.description}", progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("Looking for logs", total=None)
        yield lambda stage, done, total: bar.update(task, description=_STAGES[stage], completed=done, total=total + 1)


def summarise(report: Report) -> None:
    """Raises if extraction could not finish."""
    tallies = {tool: t for tool, t in sorted(report.tools.items()) if t.files or t.typed or t.memories or t.candidates}
    if tallies:
        rows = [(tool, t.files, t.typed, t.memories, t.candidates) for tool, t in tallies.items()]
        show_table(("tool", "files", "new typed messages", "new memories", "to review"), rows, stderr=True)
    elif report.looked:
        say("Found no logs. Looked in:")
        for tool, roots in report.looked.items():
            if roots:
                more = f" (and {len(roots) - 2} more)" if len(roots) > 2 else ""
                say(f"  {tool}: {', '.join(map(str, roots[:2]))}{more}")
        say("`habitus import PATH` reads logs from elsewhere, and `habitus demo` shows what a pack looks like.")
    for tool, tally in sorted(report.tools.items()):
        for reason, count in tally.skipped.most_common():
            say(f"{tool}: skipped {count}: {reason}")
    for note in report.notes:
        say(note)
    if report.failure:
        raise HabitusError(report.failure)
