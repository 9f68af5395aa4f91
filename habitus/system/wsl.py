"""Paths across Windows and Linux under WSL. Hooks import this, so it needs only the standard library."""

from __future__ import annotations

import os
import re

_DRIVE = re.compile(r"([A-Za-z]):(?:[\\/]|$)")
_SHARE = re.compile(r"(?i)[\\/]{2}wsl(?:\.localhost|\$)[\\/][^\\/]+")
_MOUNT = re.compile(r"/mnt/[a-z](?:/|$)")


def is_wsl() -> bool:
    return "WSL_DISTRO_NAME" in os.environ or (hasattr(os, "uname") and "microsoft" in os.uname().release.lower())


def linux_path(path: str) -> str:
    """A Windows path as WSL mounts it. Any other path is returned as it is."""
    if drive := _DRIVE.match(path):
        return f"/mnt/{drive[1].lower()}/{path[drive.end() :]}".replace("\\", "/").rstrip("/")
    if share := _SHARE.match(path):
        return path[share.end() :].replace("\\", "/") or "/"
    return path


def is_on_windows_drive(path: str) -> bool:
    """Whether this is where WSL mounts a Windows drive."""
    return _MOUNT.match(path) is not None
