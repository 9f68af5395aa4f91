"""Where Goose keeps its files."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from habitus.places import Places

VARIABLES = ("GOOSE_PATH_ROOT", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA")


def goose_folder(places: Places, kind: Literal["config", "data"]) -> Path:
    if places.env.get("GOOSE_PATH_ROOT"):
        return places.folder("GOOSE_PATH_ROOT", "") / kind
    if places.platform == "win32":
        return places.app("Block") / "goose" / kind
    return (places.config if kind == "config" else places.data) / "goose"
