"""`review`."""

from __future__ import annotations

import sys
from pathlib import Path

from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.ui.cli.output import at_terminal, current_folder, say


def review() -> None:
    """See what habitus believes and why, and change it with one key."""
    # Textual draws on stderr.
    if not (at_terminal() and sys.stderr.isatty()):
        raise HabitusError(
            "The review needs a terminal. In a script, use `habitus list --status candidate` and `habitus accept ID`."
        )
    with Habitus() as habitus:
        open_review(habitus)


def open_review(habitus: Habitus, greeting: str = "", *, confirming: bool = False) -> None:
    # A thread that is writing the packs must hand over quickly to the one that answers a key.
    sys.setswitchinterval(0.001)
    from habitus.ui.tui.app import run_review

    problems, fork = run_review(habitus, current_folder() or Path.home(), greeting, confirming=confirming)
    for problem in problems:
        say(problem)
    if fork:
        from habitus.ui.cli.fork import open_fork

        habitus.close()
        open_fork(fork)
