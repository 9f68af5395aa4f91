"""How a tool's program is asked one question, with no tools, no hooks and an empty folder."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class OnePrompt:
    """The prompt goes to its stdin: it is too long for a command line, where other users could read it too."""

    arguments: tuple[str, ...]
    """What follows the program's name."""
    answer: Callable[[str], str] = str
    """Finds the model's text in what the program printed. It may raise if that has another shape."""
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    """Settings for the folder that it runs in, by relative path."""


def json_lines(output: str) -> list[Any]:
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]
