"""What VS Code and its descendants have in common."""

from __future__ import annotations

from pathlib import Path

from habitus.sources.parsing.streams import neighbour_json
from habitus.sources.parsing.values import dig, local_path

EDITOR_VARIABLES = ("XDG_CONFIG_HOME", "APPDATA")
VS_CODE = ("Code", "Code - Insiders", "VSCodium")


def workspace_project(storage: Path) -> str | None:
    """The project that a `workspaceStorage/<hash>` folder belongs to."""
    described = neighbour_json(storage / "workspace.json")
    if file := local_path(dig(described, "workspace")):
        return parent_folder(file)
    return local_path(dig(described, "folder"))


def parent_folder(path: str) -> str:
    """For a path of any system."""
    return path[: max(path.rfind("/"), path.rfind("\\"), 1)]
