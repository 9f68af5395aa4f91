"""The catalogue of common preferences, called themes, each with a clean line in every language."""

from __future__ import annotations

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from habitus.memory import Kind


class Theme(NamedTuple):
    lines: dict[str, str]
    """By language code."""
    kind: Kind
    personal: bool
    family: str
    """Shared by two themes that rule each other out."""
    needs: str
    """A pattern that all its evidence must match."""


@cache
def themes() -> dict[str, Theme]:
    entries = tomllib.loads((files(__package__) / "data" / "catalogue.toml").read_text("utf-8"))
    return {
        name: Theme(
            {code: line for code, line in entry.items() if len(code) == 2},
            entry.get("kind", "preference"),
            entry.get("personal", False),
            entry.get("against", name),
            entry.get("needs", ""),
        )
        for name, entry in entries.items()
    }


def family_of(theme: str) -> list[str]:
    """The theme and its rival. One from a later release's catalogue stands alone."""
    known = themes().get(theme)
    return [name for name, other in themes().items() if other.family == known.family] if known else [theme]
