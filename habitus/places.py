"""Where other tools keep their files on this machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Places:
    """A home folder and the variables that move things out of it. Tests build one for any platform."""

    home: Path
    env: Mapping[str, str] = field(default_factory=dict)
    platform: str = sys.platform
    projects: tuple[Path, ...] = ()
    """The projects already known, for tools that keep their files inside one."""
    is_live: bool = False
    """These are the places of the running system, which may be asked about them."""

    @classmethod
    def current(cls, projects: tuple[Path, ...] = ()) -> Places:
        return cls(Path.home(), dict(os.environ), projects=projects, is_live=True)

    def folder(self, variable: str, default: str | Path) -> Path:
        """The folder that `variable` names, else `default` under the home folder."""
        value = self.env.get(variable)
        if not value:
            return self.home / default
        return self.home / value[2:] if value.startswith("~/") else Path(value)

    @property
    def config(self) -> Path:
        """`~/.config`, which many command-line tools use on every system."""
        return self.folder("XDG_CONFIG_HOME", ".config")

    @property
    def data(self) -> Path:
        """`~/.local/share`, which many command-line tools use on every system."""
        return self.folder("XDG_DATA_HOME", ".local/share")

    @property
    def documents(self) -> Path:
        """The Documents folder, which the person may have moved, or the system translated."""
        if not self.is_live:
            return self.home / "Documents"
        import platformdirs

        return platformdirs.user_documents_path()

    def app(self, name: str) -> Path:
        """A desktop application's own folder."""
        if self.platform == "darwin":
            return self.home / "Library/Application Support" / name
        if self.platform == "win32":
            return self.folder("APPDATA", "AppData/Roaming") / name
        return self.config / name
