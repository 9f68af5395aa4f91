"""Where Hermes keeps its files, and which of its conversations are the person's own."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places

VARIABLES = ("HERMES_HOME", "LOCALAPPDATA")
OWN_SCREENS = ("cli", "tui", "desktop", "acp")
"""On any other, such as a chat channel, the writer may be somebody else."""


def hermes_home(places: Places) -> Path:
    on_windows = places.folder("LOCALAPPDATA", "AppData/Local") / "hermes"
    return places.folder("HERMES_HOME", on_windows if places.platform == "win32" else ".hermes")
