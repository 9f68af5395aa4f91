"""Recognises a custom command by its template, for tools that log the expanded text as if it had been typed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from habitus.sources.parsing.streams import neighbour_text

_TELLING_LENGTH = 15


def template_files(files: Iterable[Path]) -> dict[str, str]:
    """The template in each Markdown file, by the command's name."""
    bodies = {file.stem: neighbour_text(file) for file in files}
    return {name: body.split("---", 2)[-1] if body.startswith("---") else body for name, body in bodies.items()}


def command_behind(text: str, templates: Mapping[str, str]) -> str | None:
    """The command whose template starts with the same fixed words as `text`."""
    for name, template in templates.items():
        opening = re.split(r"\$ARGUMENTS|\$[\d@{]|!`", template, maxsplit=1)[0].strip().replace("\r\n", "\n")
        if len(opening) >= _TELLING_LENGTH and text.replace("\r\n", "\n").startswith(opening):
            return f"/{name}"
    return None
