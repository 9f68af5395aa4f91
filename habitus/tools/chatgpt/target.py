"""ChatGPT: the person pastes the pack into a settings box."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit
from habitus.targets.wiring import Wiring


class ChatGpt(Target):
    name = "chatgpt"
    title = "ChatGPT"
    vendor = "OpenAI"
    has_rule_file = False
    max_chars = 1500

    def folders(self, places: Places) -> list[Path]:
        return []

    def edits(self, wiring: Wiring) -> list[Edit]:
        return []
