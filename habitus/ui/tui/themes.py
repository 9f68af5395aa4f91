"""The light and dark themes, and which one to start in."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from textual.theme import Theme

DARK = Theme(
    name="habitus-dark",
    primary="#7fb4ca",
    secondary="#a99bd6",
    accent="#e6c384",
    success="#98bb6c",
    warning="#ffa066",
    error="#e46876",
    foreground="#dcd7ca",
    background="#181a21",
    surface="#20232c",
    panel="#2b303c",
    variables={"footer-background": "#20232c", "footer-key-foreground": "#7fb4ca", "border-blurred": "#3d4454"},
)
LIGHT = Theme(
    name="habitus-light",
    primary="#1f6a8c",
    secondary="#6a4fa8",
    accent="#a86a00",
    success="#42751c",
    warning="#b4500a",
    error="#b8283c",
    foreground="#2a2a33",
    background="#fbf9f4",
    surface="#f0ece2",
    panel="#e2ddcf",
    dark=False,
    variables={"footer-background": "#f0ece2", "footer-key-foreground": "#1f6a8c", "border-blurred": "#c4bfb0"},
)
NO_COLOR = "ansi-dark"
"""It leaves the terminal's own background alone."""


def preferred(saved: Path) -> str:
    """The last one chosen, else the one that suits the background which some terminals announce."""
    with suppress(OSError, ValueError):
        return saved.read_text(encoding="utf-8").strip()
    return LIGHT.name if os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15") else DARK.name
