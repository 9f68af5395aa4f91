"""What VS Code and its descendants have in common."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.sources.parsing.streams import neighbour_json
from habitus.sources.parsing.values import dig, local_path

EDITOR_VARIABLES = ("XDG_CONFIG_HOME", "APPDATA")
VS_CODE = ("Code", "Code - Insiders", "VSCodium")
_FORKS = ("Cursor", "Windsurf")


def workspace_project(storage: Path) -> str | None:
    """The project that a `workspaceStorage/<hash>` folder belongs to."""
    described = neighbour_json(storage / "workspace.json")
    if file := local_path(dig(described, "workspace")):
        return parent_folder(file)
    return local_path(dig(described, "folder"))


def parent_folder(path: str) -> str:
    """For a path of any system."""
    return path[: max(path.rfind("/"), path.rfind("\\"), 1)]


def extension_folders(places: Places, extension: str) -> list[Path]:
    """Where a VS Code extension keeps its files, in each editor that can run it."""
    return [places.app(editor) / "User/globalStorage" / extension for editor in (*VS_CODE, *_FORKS)]
