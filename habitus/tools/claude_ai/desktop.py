"""Where Claude Desktop keeps its files."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places

DESKTOP_VARIABLES = ("XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA")


def desktop_folders(places: Places) -> list[Path]:
    """The folder that it reads comes first. Installed on Windows as an MSIX package, it has a private one."""
    packages = places.folder("LOCALAPPDATA", "AppData/Local") / "Packages"
    private = sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude")) if places.platform == "win32" else []
    return [*private, places.app("Claude")]
