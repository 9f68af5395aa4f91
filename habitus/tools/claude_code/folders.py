"""How Claude Code names a project's folder among its logs."""

from __future__ import annotations

import re


def folder_name(project: str) -> str:
    """It cannot be turned back into the path."""
    return re.sub("[^a-zA-Z0-9]", "-", project)
