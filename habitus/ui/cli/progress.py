"""The progress bar and the closing summary of a run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console

from habitus.errors import HabitusError
from habitus.ingest.reports import Progress, Report
from habitus.ui.cli.output import say, show_table
from habitus.worker.preparing import NOTICE

_STAGES = {"reading": "Reading logs", "learning": "Finding memories"}
_PREPARING = "Preparing the language model, once"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    if not console.is_terminal:
        notice = cache(lambda: say(NOTICE))
        yield lambda stage, done, total: notice() if stage == "preparing" else None
        return
    from rich import progress

    columns = ("{task.description}", progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console, transient=True) as bar:
        counting = bar.add_task("Looking for logs", total=None)
        # A task that was once given a total cannot go back to having none.
        endless = bar.add_task("", total=None, visible=False)

        def show(stage: str, done: int, total: int) -> None:
            if stage == "preparing":
                doing = f"Downloading the language model, once: {done / 1e6:.0f} MB" if done else _PREPARING
                bar.update(endless, description=doing, visible=True)
                bar.update(counting, visible=False)
            else:
                bar.update(counting, description=_STAGES[stage], completed=done, total=total + 1, visible=True)
                bar.update(endless, visible=False)

        yield show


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
