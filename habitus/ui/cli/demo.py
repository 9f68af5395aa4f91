"""`demo`."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from habitus.config import Settings, load_settings
from habitus.core.facade import Habitus
from habitus.core.safekeeping import throwaway_store
from habitus.demo import PROJECT, load_demo
from habitus.system.paths import Paths
from habitus.ui.cli.output import say
from habitus.ui.cli.progress import progress_bar, summarise


def demo() -> None:
    """Make a pack from a small invented history. Your own store and logs are not touched."""
    settings = Settings(embedding=load_settings(Paths.locate().config).embedding)
    with (
        tempfile.TemporaryDirectory() as folder,
        Habitus(throwaway_store(Path(folder, "store")), settings) as habitus,
    ):
        with progress_bar() as progress:
            report = load_demo(habitus, Path(folder), progress)
        summarise(report)
        say(f"\nEvery tool would start with this in the project {PROJECT}:\n")
        sys.stdout.write(habitus.pack(Path(folder, PROJECT)).markdown())
